import os

import pytest

from openevolve_lite.disk import outputs
from openevolve_lite.errors import UsageError


def contents(folder):
    return {each.name: each.read_text() for each in folder.iterdir()}


def test_whatever_had_the_name_is_kept_and_named(tmp_path, caplog):
    for text in ("first", "second", "second", "third"):
        outputs.save(tmp_path / "book.py", text)
    expected = {"book.py": "third", "book.py.1.bak": "first", "book.py.2.bak": "second"}
    assert contents(tmp_path) == expected
    assert "book.py.2.bak" in caplog.text


def test_a_page_needs_no_copy_until_it_is_edited(tmp_path):
    page = tmp_path / "report.html"
    for text in ("<p>one", "<p>two"):
        outputs.save(page, outputs.sealed(text), outputs.is_sealed)
    assert list(contents(tmp_path)) == ["report.html"]
    page.write_text(edited := page.read_text().replace("two", "mine"))
    outputs.save(page, outputs.sealed("<p>three"), outputs.is_sealed)
    assert contents(tmp_path)["report.html.1.bak"] == edited


def test_only_an_expendable_file_is_discarded(tmp_path):
    for name in ("ours", "theirs"):
        (tmp_path / name).write_text(name)
        outputs.discard(tmp_path / name, lambda text: text == "ours")
    assert contents(tmp_path) == {"theirs": "theirs"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hawk.asm", "ends in .csv"),
        ("input.csv", "also uses"),
        ("link.csv", "also uses"),
        ("folder.csv", "not a file"),
        ("input.csv/out.csv", "Cannot make the folder"),
        ("x" * 300 + ".csv", "too long"),
    ],
)
def test_a_slip_is_refused(tmp_path, name, message):
    (tmp_path / "input.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to("input.csv")
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(UsageError, match=message):
        outputs.claim(tmp_path / name, ".csv", others=[None, tmp_path / "input.csv"])


@pytest.mark.skipif(os.getuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused(tmp_path):
    (tmp_path / "closed").mkdir(mode=0o500)
    with pytest.raises(UsageError, match="permissions"):
        outputs.claim(tmp_path / "closed" / "book.py", ".py")
