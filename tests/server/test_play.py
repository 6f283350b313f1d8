import json
import signal
import sqlite3
from contextlib import closing

import pytest
from arena_support import COOPERATOR, DEFECTOR, write
from dask_cluster import running_cluster
from hosting import TIT_FOR_TAT, Host, until
from projects import cli

from openevolve_lite.config import load_config
from openevolve_lite.server.contest.starters import STARTERS
from openevolve_lite.server.contest.store import ContestStore

pytestmark = pytest.mark.slow

RULES = ["--preset", "axelrod", "--games", 3, "--rounds", 12, "--noise", 0.1, "--seed", 7]


def rows_of(host, query):
    with closing(sqlite3.connect(host.folder / "contest.sqlite")) as connection:
        return connection.execute(query).fetchall()


def test_every_starter_plays_and_the_standings_are_the_tournament_s(host, tmp_path):
    for filename in STARTERS:
        code = host.http.get(f"/starters/{filename}").text.replace("\n", "\r\n")
        assert host.post(filename.partition(".")[0], code, filename.upper()).status_code == 202
    host.post("mean", DEFECTOR)
    standings = host.settled()
    assert len({host.verdict(name.partition(".")[0])["trial_score"] for name in STARTERS}) < 4
    assert len(standings) == 6

    host.organise("export", tmp_path / "out")
    played = cli("tournament", tmp_path / "out/entries", *RULES, "--workers", 1, "--json")
    finished = {"played": 5, "to_play": 0, "provisional": False}
    assert list(standings.values()) == [r | finished for r in json.loads(played.out)["standings"]]
    game = load_config(tmp_path / "out/config.yaml")[0].game
    assert (len(game.opponents), game.turns, game.noise) == (6, 12, 0.1)


def test_a_new_version_plays_one_row_and_a_broken_one_none(host):
    for name in "abcd":
        host.post(name)
    host.settled()
    query = "SELECT a, b, seconds FROM pairs WHERE a IN ('a', 'b', 'c') AND length(b) = 1"
    before = set(rows_of(host, query))
    host.post("b", DEFECTOR)
    standings = host.settled()
    replayed = set(rows_of(host, query)) - before
    assert sorted(a + b for a, b, _ in replayed) == ["ab", "bc", "bd"]

    file = {"file": ("b.py", b"def strategy(mine, theirs):\n    return 1 / 0")}
    broken = host.http.post("/api/entries?wait", files=file, headers=host.bearer("b")).json()
    assert "ZeroDivisionError" in broken["trial_error"] and "line 2" in broken["trial_error"]
    assert [each["playing"] for each in host.versions("b")] == [False, True, False]
    assert host.settled() == standings


def test_a_stored_game_is_read_turn_by_turn_from_either_side(host):
    host.post("dove", COOPERATOR), host.post("hawk", DEFECTOR)
    standings = host.settled()
    store = ContestStore(host.folder)
    played = store.pair(("dove", "hawk"))
    assert sum(game.points[0] for game in played.games) == standings["dove"]["points"]
    ids = [store.entrant_named(name).id for name in ("dove", "hawk")]
    for name, way in (("dove", 1), ("hawk", -1)):
        path = "/entrants/{}/against/{}?game=2".format(*ids[::way])
        turns = host.http.get(path, headers=host.bearer(name)).text.partition('id="turns"')[2]
        assert "{:g} : {:g}".format(*played.games[1].points[::way]) in turns.split("<tr")[-1]
        assert host.http.get(f"{path}9", headers=host.bearer(name)).status_code == 404


@pytest.mark.parametrize(
    ("filename", "code", "fault"),
    [
        ("hangs.py", "import time\ndef strategy(a, b):\n    time.sleep(60)", "timeout"),
        ("forks.py", "import os\ndef strategy(a, b):\n    return os.fork() > 0", "PermissionError"),
        ("forks.sh", "#!/bin/sh\nfor n in 1 2 3 4 5; do sleep 60 & done; wait", "timeout"),
        ("eats.py", "def strategy(a, b):\n    return bool(bytearray(1 << 30))", "memory"),
    ],
)
def test_an_unruly_entry_fails_and_the_others_play_on(host, filename, code, fault):
    host.post(filename, code, filename), host.post(f"{filename} 1"), host.post(f"{filename} 2")
    assert [row["rank"] is not None for row in host.settled().values()] == [True, True]
    assert fault in host.verdict(filename)["trial_error"]


def test_an_entry_that_hangs_only_after_its_trial_is_disqualified(host):
    """None of the trial's partners opens with two defections and then two cooperations."""
    hangs = (
        "import time\ndef strategy(a, b):\n    time.sleep(60 * (b == [0, 0, 1, 1]))\n    return 1"
    )
    host.organise("set", "--noise", 0)
    try:
        assert host.enter("sleeper", hangs, "sleeper.py")["state"] == "passed"
        host.post("opener", "def strategy(a, b):\n    return len(a) > 1", "opener.py")
        host.post("bystander")
        ranks = {name: row["rank"] for name, row in host.settled().items()}
    finally:
        host.organise("set", "--noise", 0.1)
    assert ranks.pop("sleeper") is None and None not in ranks.values() and len(ranks) == 2


def test_a_trial_gets_ahead_of_other_trials_and_of_pairs(tmp_path, whole_sandbox):
    folder = tmp_path / "contest"
    cli("organise", "set", folder, "--games", 5000, "--rounds", 2, "--first-move-ms", 100_000)
    with Host(folder) as host:
        for name in ("slow", "slower"):
            host.enter(name, "#!/bin/sh\nsleep 0.1; exec cat /dev/zero", "slow.sh")
        host.post("stuck", "#!/bin/sh\nexec sleep 100", "stuck.sh")
        assert host.enter("late")["state"] == "passed"
        answer = host.http.get("/api/standings").json()
        assert (answer["pending_entries"], answer["pending_pairs"]) == (1, 3)
        assert "Provisional" in host.http.get("/").text

        # An upload that was accepted outlives a kill, and play goes on.
        assert host.post("last", DEFECTOR).status_code == 202
        host.kill()
        for name in ("slow", "slower", "stuck"):
            host.organise("remove", name)
        host.organise("set", "--games", 1)
        host.organise("close")
        assert "Publishing waits" in host.organise("publish").out
        host.flags = ("--preset", "prison")  # Too late: the stored rules stand.
        host.start()
        assert [(name, row["score"]) for name, row in host.settled().items()] == [
            ("last", 3),
            ("late", 0.5),
        ]
        until(lambda: host.http.get("/api/standings").json()["seed"])
        assert "being served already" in cli("serve", folder, "--port", 0, expect=1).err
        host.process.send_signal(signal.SIGINT)
        assert host.process.wait() == 130
    assert "Traceback" not in host.log.read_text()


def test_a_cluster_plays_the_pairs(tmp_path, whole_sandbox):
    with (
        running_cluster(tmp_path, workers=1) as cluster,
        Host(tmp_path / "contest", "--scheduler", cluster.address, "--preset", "prison") as host,
    ):
        host.post("dove", "def strategy(a, b):\n    return True", "dove.py")
        host.post("hawk", DEFECTOR)
        assert [row["score"] for row in host.settled().values()] == [1000, 0]


def test_house_players_come_from_files_and_runs_and_may_share_a_name(host, tmp_path):
    write(tmp_path, "my-run/best_program.asm", TIT_FOR_TAT)
    host.organise("house", tmp_path / "my-run", write(tmp_path, "nasty.asm", DEFECTOR))
    assert set(host.settled()) == {"my-run", "nasty"}
    host.organise("remove", "NASTY")
    assert set(host.settled()) == {"my-run"}
    host.organise("house", write(tmp_path, "other/my-run.asm", DEFECTOR))
    assert "plays already" in host.organise("house", tmp_path / "my-run").out
    assert set(host.settled()) == {"my-run", "my-run (2)"}
