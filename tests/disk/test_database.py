import dataclasses
import fcntl
import os
import sqlite3

import pytest

from openevolve_lite.disk.database import Format, opened
from openevolve_lite.errors import UsageError, WorkError


@pytest.fixture(params=[False, True], ids=["journal", "write_ahead"])
def first(request):
    return Format("ledger", ["CREATE TABLE t (a)"], mark=b"TEST", write_ahead=request.param)


@pytest.fixture
def second(first):
    migration = ["ALTER TABLE t ADD b", lambda database: database.execute("UPDATE t SET b = 2 * a")]
    return dataclasses.replace(first, tables=["CREATE TABLE t (a, b)"], migrations=[migration])


@pytest.fixture
def path(tmp_path, first):
    with opened(tmp_path / "t.db", first, "create") as database, database.writing():
        database.execute("INSERT INTO t VALUES (4)")
    return tmp_path / "t.db"


def test_a_reader_migrates_a_copy_and_a_writer_the_file(path, first, second):
    before = path.read_bytes()
    for access in ("read", "write", "read"):
        with opened(path, second, access) as database:
            assert database.execute("SELECT * FROM t").fetchall() == [(4, 8)]
        assert list(path.parent.iterdir()) == [path]
        assert (path.read_bytes() == before) == (access == "read")
        before = path.read_bytes()
    with pytest.raises(UsageError, match="newer"), opened(path, first):
        pass


def test_a_failed_migration_changes_nothing(path, first):
    broken = dataclasses.replace(first, migrations=[["DELETE FROM t", "NONSENSE"]])
    with pytest.raises(WorkError), opened(path, broken, "write"):
        pass
    with opened(path, first) as database:
        assert database.execute("SELECT * FROM t").fetchall() == [(4,)]


def test_only_a_writer_writes_and_only_in_a_transaction(path, first):
    with pytest.raises(WorkError, match="readonly"), opened(path, first, "write") as database:
        database.execute("DELETE FROM t")
    with pytest.raises(WorkError, match="readonly"), opened(path, first) as one, one.writing():
        one.execute("DELETE FROM t")


def test_no_commit_can_overlap_another_connections_folding_of_the_log(tmp_path):
    form = Format("ledger", ["CREATE TABLE t (a)"], write_ahead=True)
    handle, is_free = os.open(tmp_path, os.O_RDONLY), {}

    def try_lock(statement):
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.flock(handle, fcntl.LOCK_UN)
            is_free[statement] = True
        except BlockingIOError:
            is_free[statement] = False

    with opened(tmp_path / "t.db", form, "create") as database:
        database.set_trace_callback(try_lock)
        with database.writing():
            database.execute("INSERT INTO t VALUES (1)")
        database.execute("SELECT 1")
    os.close(handle)
    assert [is_free[each] for each in ("BEGIN IMMEDIATE", "COMMIT", "SELECT 1")] == [0, 0, 1]


def test_an_exclusive_store_has_one_user(tmp_path):
    form = Format("journal", ["CREATE TABLE t (a)"], exclusive=True)
    for _ in range(2):
        with (
            opened(tmp_path / "t.db", form, "create"),
            pytest.raises(UsageError, match="Another process"),
            opened(tmp_path / "t.db", form, "create"),
        ):
            pass


@pytest.mark.parametrize("access", ["read", "write", "create"])
def test_other_files_are_refused_and_left_alone(tmp_path, path, first, access):
    (tmp_path / "text").write_text("a user's own notes\n" * 20)
    (tmp_path / "cut").write_bytes(path.read_bytes()[:-100])
    other = sqlite3.connect(tmp_path / "other")
    other.execute("CREATE TABLE mine (a)")
    other.close()
    for name, message in (("text", "not a ledger"), ("cut", "damaged"), ("other", "other data")):
        before = (tmp_path / name).read_bytes()
        with (
            pytest.raises((UsageError, WorkError), match=message),
            opened(tmp_path / name, first, access),
        ):
            pass
        assert (tmp_path / name).read_bytes() == before
