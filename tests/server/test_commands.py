import gc
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from arena_support import DAMAGE, write
from hosting import Host, until
from projects import cli, guessing

from openevolve_lite.cli import serve
from openevolve_lite.errors import UsageError
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.server.contest.play import require_confinement


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names():
    shown = json.loads(cli("organise", "show", "c", "--json").out)
    return [row["name"] for row in shown["entrants"]]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["bob", "ADA"], "has a link already"),
        (["bob", " Bob "], "given twice"),
        (["bob", "x\x1b[2J"], "visible characters"),
        (["bob", "x" * 61], "1 to 60"),
        (["bob", "cy"], "limit is 2 entrants"),
    ],
)
def test_a_refused_invitation_invites_nobody(more, message):
    cli("organise", "set", "c", "--max-entrants", 2, "--url", "https://ipd.example")
    assert cli("invite", "c", "Ada").out.startswith("Ada\thttps://ipd.example/enter#")
    assert message in cli("invite", "c", *more, expect=2).err
    assert names() == ["Ada"]


@pytest.mark.parametrize(
    "line",
    ["set c --noise 2", "set c --deadline soon", "set c --url x", "publish c", "revoke c bob"],
)
def test_a_wrong_job_changes_nothing(line):
    cli("invite", "c", "ada")
    before = cli("organise", "show", "c").out
    cli("organise", *line.split(), expect=2)
    assert cli("organise", "show", "c").out == before


def test_a_published_contest_stays_closed():
    for job in ("set", "close", "publish"):
        cli("organise", job, "c")
    assert "published" in cli("organise", "reopen", "c", expect=2).err


def test_a_newer_format_is_refused():
    cli("invite", "c", "ada")
    with closing(sqlite3.connect("c/contest.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "newer" in cli("invite", "c", "bob", expect=2).err


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_contest_is_refused_and_left_alone(damage):
    cli("invite", "c", "ada")
    gc.collect()  # Closes the command's connection, which moves its log into the file.
    path = Path("c/contest.sqlite")
    path.write_bytes(content := damage(path.read_bytes()))
    assert "is damaged" in cli("organise", "show", "c", expect=1).err
    assert "is damaged" in cli("invite", "c", "bob", expect=1).err
    assert path.read_bytes() == content


def test_reading_starts_no_contest(tmp_path):
    path = write(tmp_path, "c/contest.sqlite", "")
    assert "no contest" in cli("organise", "show", "c", expect=2).err
    assert path.read_bytes() == b""


@pytest.mark.parametrize("line", ["invite run ada", "organise set run"])
def test_no_contest_starts_in_a_run(tmp_path, line):
    path = write(tmp_path, "run/run.sqlite", "")
    assert "holds a run" in cli(*line.split(), expect=2).err
    assert list(path.parent.iterdir()) == [path]


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(serve, "find_spec", lambda name: None)
    assert "[server]" in cli("serve", "c", expect=2).err


@pytest.mark.slow
def test_it_does_not_start_without_the_whole_sandbox(tmp_path):
    write(tmp_path, "config.yaml", "sandbox: {enabled: false}")
    assert "whole sandbox" in cli("serve", "c", "--port", 0, expect=2).err


@pytest.mark.slow
def test_a_file_that_entries_can_read_is_no_place_for_a_contest(whole_sandbox):
    with pytest.raises(UsageError, match="Entries could read"):
        require_confinement(Path(serve.__file__), SandboxSettings())


@pytest.mark.slow
def test_a_run_is_shown_as_it_grows_and_is_only_read(tmp_path):
    run = tmp_path / "run"
    cli("evolve", "-c", guessing(tmp_path), "-i", 2, "-o", run, "--workers", 1)
    before = {path: path.read_bytes() for path in run.iterdir() if path.is_file()}
    with Host(run) as host:
        assert "2 iterations" in host.http.get("/").text
        assert host.http.get("/", headers={"Host": "other.test"}).status_code == 400
        assert {path: path.read_bytes() for path in before} == before
        cli("resume", run, "-i", 5, "--workers", 1)
        until(lambda: "5 iterations" in host.http.get("/").text, 40)
    assert not (run / "contest.sqlite").exists()
