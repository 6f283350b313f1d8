import gc
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from arena_support import DAMAGE, DEFECTOR, write
from hosting import Host, until
from projects import cli, guessing

from openevolve_lite.cli import serve
from openevolve_lite.errors import UsageError
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.server.contest.play import require_confinement
from openevolve_lite.server.contest.store import ContestStore


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names():
    shown = json.loads(cli("organise", "show", "c", "--json").out)
    return [row["name"] for row in shown["entrants"]]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["bob", "names.csv"], "--from names.csv"),
        (["bob", "Cy <cy@example.org>"], "e-mail address"),
        (["bob", " Bob "], "given twice"),
        (["bob", "x\x1b[2J"], "visible characters"),
        (["bob", "x\udcff"], "visible characters"),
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
    [
        *("set c --noise 2", "set c --deadline soon", "set c --url x", "set c --time-zone Mars"),
        *("publish c", "revoke c bob", "rename c ada a@example.org", "undo c"),
    ],
)
def test_a_wrong_job_changes_nothing(line):
    cli("invite", "c", "ada")
    before = cli("organise", "show", "c").out
    cli("organise", *line.split(), expect=2)
    assert cli("organise", "show", "c").out == before


def test_a_list_is_invited_once_and_all_links_can_be_renewed(tmp_path):
    first = json.loads(cli("invite", "c", "Ada", "--json").out)["entrants"]
    sheet = "\ufeffE-mail;Name\r\nb@example.org;Bob Müller\r\n;\r\na@example.org;ADA\r\n"
    (tmp_path / "class.csv").write_bytes(sheet.encode())
    answer = json.loads(cli("invite", "c", "--from", "class.csv", "--json").out)
    assert ([row["name"] for row in answer["entrants"]], answer["skipped"]) == (
        ["Bob Müller"],
        ["Ada"],
    )
    store = ContestStore(Path("c"))
    assert store.entrant_with(first[0]["token"])
    renewed = json.loads(cli("invite", "c", "--renew", "--json").out)["entrants"]
    assert [store.entrant_with(row["token"]).name for row in renewed] == names()
    assert not store.entrant_with(first[0]["token"])


def test_entrants_are_renamed_and_deleted_and_both_can_be_undone():
    cli("invite", "c", "ada", "bob")
    cli("organise", "rename", "c", "ada", "Ada L.")
    cli("organise", "delete", "c", "bob")
    assert names() == ["Ada L."]
    cli("invite", "c", "Bob")
    assert "changed since" in cli("organise", "undo", "c", 3, expect=2).err
    cli("organise", "rename", "c", "Bob", "Rob")
    cli("organise", "undo", "c", 3), cli("organise", "undo", "c", 2)
    assert names() == ["ada", "bob", "Rob"]


def test_a_terminal_is_asked_first(monkeypatch):
    cli("invite", "c", "ada")
    monkeypatch.setattr("sys.stdin", keyboard := io.StringIO("n\n"))
    keyboard.isatty = lambda: True
    assert "closes at once" in cli("organise", "set", "c", "--deadline", "2001-01-01", expect=2).err
    assert ContestStore(Path("c")).settings().is_open


def test_a_deadline_is_read_in_the_contest_s_zone_and_reopening_says_that_it_goes():
    zoned = ("--time-zone", "america/new york", "--deadline", "2001-07-01 18:00")
    assert "closed, deadline 2001-07-01 18:00 EDT" in cli("organise", "set", "c", *zoned).out
    assert ContestStore(Path("c")).settings().deadline.isoformat() == "2001-07-01T22:00:00+00:00"
    assert "18:00 EDT is dropped" in cli("organise", "reopen", "c").err


def test_published_results_stand(tmp_path):
    cli("organise", "set", "c")
    cli("organise", "house", "c", write(tmp_path, "hawk.asm", DEFECTOR))
    cli("organise", "close", "c"), cli("organise", "publish", "c")
    for line in ("reopen c", "remove c hawk", "delete c hawk", "rename c hawk x", "set c --seed 1"):
        assert "results stand" in cli("organise", *line.split(), expect=2).err


@pytest.mark.slow
def test_a_house_player_that_cannot_play_is_refused_by_name(tmp_path):
    cli("organise", "set", "c", "--rounds", 5)
    broken = write(tmp_path, "typo.asm", "PLAY NICELY")
    assert "typo failed its trial" in cli("organise", "house", "c", "Grudger", broken, expect=2).err
    cli("organise", "house", "c", "ZD-Extort-2")
    payoffs = ("organise", "set", "c", "--payoffs", 3, 0, 10, 1)
    assert "ZD-Extort-2" in cli(*payoffs, expect=2).err
    [extorter] = names()
    cli("organise", "remove", "c", extorter), cli(*payoffs)
    assert "ZD-Extort-2" in cli("organise", "house", "c", "ZD-Extort-2", expect=2).err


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


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("invite study/a/seed-1 ada", "holds a run"),
        ("organise set study", "holds an experiment"),
        ("serve study", "such as study/a/seed-1"),
        ("serve .", "holds other files"),
        ("serve checkpoints/wintre", "Did you mean the run checkpoints/winter?"),
        ("serve checkponts/winter", "Did you mean the run checkpoints/winter?"),
        ("serve Winter", "Did you mean the run checkpoints/winter?"),
        ("serve checkpoints/winter --host 0.0.0.0", "--insecure"),
        ("serve club --host 0.0.0.0", "--insecure"),
        ("serve club --host ::", "--insecure"),
    ],
)
def test_a_slip_starts_nothing(tmp_path, monkeypatch, line, message):
    monkeypatch.delattr("openevolve_lite.server.serving._listen")
    for name in (
        "study/experiment.json",
        "study/a/seed-1/run.sqlite",
        "checkpoints/winter/run.sqlite",
    ):
        write(tmp_path, name, "")
    before = set(tmp_path.rglob("*"))
    assert message in cli(*line.split(), expect=2).err
    assert set(tmp_path.rglob("*")) == before


@pytest.fixture
def hosts_served(monkeypatch):
    """`serve` stops where it would begin to listen."""
    hosts = []
    serving = "openevolve_lite.server.serving.serve_contest"
    monkeypatch.setattr(serving, lambda store, host, *_: hosts.append(host))
    return hosts


def test_other_machines_get_in_by_tls_or_by_the_user_s_word(hosts_served):
    cli("serve", "c", "--host", "0.0.0.0", "--insecure")
    cli("serve", "c", "--host", "0.0.0.0", expect=2)
    cli("organise", "set", "c", "--url", "https://ipd.example")
    cli("serve", "c", "--host", "0.0.0.0")
    assert hosts_served == ["0.0.0.0"] * 2


def test_a_restart_with_the_first_flags_keeps_the_organiser_s_rules(hosts_served):
    cli("invite", "c", "ada")
    assert "1 game of" in cli("serve", "c", "--preset", "prison").err
    ContestStore(Path("c")).save_board("", 0, 0)
    cli("organise", "set", "c", "--preset", "autoevolve")
    said = cli("serve", "c", "--preset", "prison").err
    assert "stored rules stand" in said and "100 games of" in said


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
        assert "<dt>Iterations</dt><dd>2<" in host.http.get("/").text
        assert host.http.get("/", headers={"Host": "other.test"}).status_code == 400
        assert {path: path.read_bytes() for path in before} == before
        cli("resume", run, "-i", 5, "--workers", 1)
        until(lambda: "<dt>Iterations</dt><dd>5<" in host.http.get("/").text, 40)
    assert not (run / "contest.sqlite").exists()
