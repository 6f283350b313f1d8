import re
import subprocess
import sys

import pytest
from arena_support import COOPERATOR, DEFECTOR, EXAMPLES, MIRROR, run, write

ALTERNATOR = "LOAD R0, ROUND\nTEST R0, #1\nJEQ c\nPLAY DEFECT\nc: HALT"


@pytest.fixture(autouse=True)
def players(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, code in {"c": COOPERATOR, "d": DEFECTOR, "tft": MIRROR, "alt": ALTERNATOR}.items():
        write(tmp_path, f"{name}.asm", code)


def fields(result, *names):
    return [result.json[name] for name in names]


def test_two_asm_files_play_one_clean_game(capsys):
    result = run(capsys, "match", "tft.asm", "d.asm", "--rounds", 10, "--seed", 2**63, "--json")
    assert fields(result, "wins_a", "wins_b", "draws", "mean_a", "mean_b") == [0, 1, 0, 9, 14]


@pytest.mark.slow
def test_the_config_gives_the_payoffs_and_its_unused_keys_are_named(capsys, tmp_path):
    payoffs = "{reward: 4, sucker: -1, temptation: 7, punishment: 0}"
    write(tmp_path, "other.yaml", f"game: {{payoffs: {payoffs}, turns: 9, noise: 0.3}}")
    line = ["d.asm", "c.asm", "-c", "other.yaml", "--json"]
    match = run(capsys, "match", *line)
    assert fields(match, "mean_a", "mean_b") == [7 * 200, -1 * 200]
    tournament = run(capsys, "tournament", *line, "--workers", 1)
    assert [row["score"] for row in tournament.json["standings"]] == [7 * 200, -1 * 200]
    for notice in (match.err, tournament.err):
        assert "game.turns" in notice and "game.noise" in notice and "game.payoffs" not in notice


def test_the_drawn_seed_is_printed_and_repeats_the_match(capsys):
    command = ["match", EXAMPLES / "prison/sneak.asm", "tft.asm", "--games", 5, "--noise", 0.1]
    first = run(capsys, *command)
    seed = int(re.search(r"seed (\d+)", first.out)[1])
    assert run(capsys, *command, "--seed", seed).out == first.out
    assert run(capsys, *command, "--seed", seed + 1).out != first.out


def test_the_default_is_100_noisy_games_with_true_error_bars(capsys, tmp_path):
    write(tmp_path, "nice.py", "def strategy(mine, theirs):\n    return True")
    result = run(capsys, "match", "nice.py", "c.asm", "--seed", 1, "--json").json
    assert result["wins_a"] + result["wins_b"] + result["draws"] == 100
    # A round pays 3, 0, 5 and 1 with chances .9025, .0475, .0475 and .0025: variance 0.619.
    assert result["error_a"] == pytest.approx((0.619 * 200 / 100) ** 0.5, rel=0.2)
    assert result["mean_a"] == pytest.approx(200 * 2.9475, abs=3 * result["error_a"])


def test_the_bastille_preset_swaps_seats_and_draws_long_games(capsys, tmp_path):
    write(tmp_path, "seat.asm", "LOAD R0, OPPID\nCMPI R0, #1\nJEQ a\nHALT\na: PLAY DEFECT")
    command = ["match", "seat.asm", "c.asm", "--preset", "Bastille", "--seed", 1, "--json"]
    assert fields(run(capsys, *command, "--rounds", 2), "wins_a", "draws") == [100, 100]
    assert run(capsys, *command, "--prob-end", 1, "--games", 1).json["mean_a"] == 5 * 101
    command[1] = "c.asm"
    assert run(capsys, *command, "--games", 40).json["mean_a"] / 3 == pytest.approx(3433, rel=0.4)


def test_a_trace_folds_repeats_and_marks_flips(capsys):
    lines = run(capsys, "match", "tft.asm", "alt.asm", "--trace").out.splitlines()
    assert [" ".join(line.split()) for line in lines[2:6]] == [
        "1 C C 3 : 3 3 : 3",
        "2 C D 0 : 5 3 : 8",
        "3 D C 5 : 0 8 : 8",
        "4-200 ... ... 498 : 503 repeats the 2 rounds above",
    ]
    noisy = ["match", "c.asm", "d.asm", "--trace", "--noise", 1, "--rounds", 2]
    assert re.search(r"2 +D\* +C\* +5 : 0 +10 : 0", run(capsys, *noisy).out)
    assert run(capsys, *noisy, "--json").json["trace"][1]["flipped"] == [True, True]


def test_a_broken_player_ends_the_match_with_its_error(capsys, tmp_path):
    write(tmp_path, "bad.asm", "NOP\nPLAY NICE")
    result = run(capsys, "match", "c.asm", "bad.asm", "--record")
    assert (result.status, result.out) == (1, "")
    assert "bad.asm:2: PLAY cannot take 'NICE'" in result.err


@pytest.mark.slow
def test_an_entry_may_print_on_every_round(capsys, tmp_path):
    write(tmp_path, "loud.py", "def strategy(mine, theirs):\n    print('x' * 500)\n    return True")
    line = ["match", "loud.py", "c.asm", "--rounds", 500, "--games", 3, "--noise", 0, "--json"]
    assert fields(run(capsys, *line), "mean_a", "forfeits_a") == [1500, 0]


@pytest.mark.slow
def test_a_strategy_that_cheats_is_refused_with_the_reason(capsys):
    result = run(capsys, "match", "Darwin", "Defector")
    assert result.status == 2 and "reads its opponent's code" in result.err


def test_a_rare_fault_forfeits_only_its_game(capsys, tmp_path):
    code = "def strategy(mine, theirs):\n    assert mine[:1] != [False]\n    return True"
    write(tmp_path, "shaky.py", code)
    command = ["match", "shaky.py", "c.asm", "--games", 30, "--rounds", 2, "--json", "--seed"]
    results = (run(capsys, *command, seed) for seed in range(20))
    result = next(each for each in results if "Warning: shaky forfeited" in each.err)
    assert result.json["games"] == 30
    assert 1 <= result.json["forfeits_a"] <= min(2, result.json["wins_b"])


@pytest.mark.parametrize(
    "flags",
    [
        ("--games", 0),
        ("--rounds", 10**9),
        ("--noise", 5),
        ("--noise", "nan"),
        ("--prob-end", 0),
        ("--move-ms", -1),
        ("--timeout", 0),
        ("--payoffs", "chess"),
        ("--payoffs", "3,0,x,1"),
    ],
)
def test_a_bad_value_names_its_flag(capsys, flags):
    result = run(capsys, "match", "c.asm", "d.asm", *flags)
    assert result.status == 2
    assert f"{flags[0]} is " in result.err


@pytest.mark.slow
def test_asm_matches_and_ratings_do_not_import_axelrod():
    program = """
import contextlib, sys
from openevolve_lite.cli import main
for line in ("match c.asm d.asm --record", "leaderboard", "matrix", "suggest c", "check c.asm"):
    with contextlib.suppress(SystemExit):
        main(line.split())
sys.exit("axelrod" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0
    assert "Play c against d next" in done.stdout
