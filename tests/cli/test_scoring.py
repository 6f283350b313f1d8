import json

import pytest
import yaml
from arena_support import EXAMPLES, run, write
from reference import ARTIFACTS, SEEDS, evaluate, player_file

from openevolve_lite.ipd.explaining import curves, explain

GAME = {
    "opponents": ["Tit For Tat", "Defector", "Cooperator", "Random"],
    "turns": 20,
    "unseen_opponents": 8,
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"game": GAME}))


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_evaluate_prints_json_and_flags_beat_the_config(capsys):
    flags = ["--seed", 3, "--noise", 0.1, "--turns", 30, "--repetitions", 2]
    ran = run(capsys, "evaluate", SEEDS / "seed3.py", "--json", *flags)
    result = evaluate(SEEDS / "seed3.py", 3, **GAME | {"turns": 30, "noise": 0.1, "repetitions": 2})
    assert ran.status == 0
    assert strict(ran.out) == {
        "score": result.metrics["combined_score"],
        "error": None,
        "metrics": result.metrics,
        "artifacts": result.artifacts,
    }


@pytest.mark.parametrize(
    ("flags", "game"),
    [
        (["--payoffs", "Stag Hunt"], {"payoffs": "stag-hunt"}),
        (
            ["--payoffs", "3, -1, 4.5, 0"],
            {"payoffs": {"sucker": -1, "temptation": 4.5, "punishment": 0}},
        ),
        (["--payoffs", "3,1"], {"payoffs": {"benefit": 3, "cost": 1}}),
        (["--prob-end", 0.01], {"prob_end": 0.01, "turns": None}),
        (["--prob-end", 0.01, "--turns", 9], {"prob_end": 0.01, "turns": 9}),
    ],
)
def test_payoffs_and_a_chance_of_ending_mean_what_they_do_in_a_config(flags, game, capsys):
    ran = run(capsys, "evaluate", SEEDS / "seed3.py", "--json", *flags)
    assert ran.json["artifacts"] == evaluate(SEEDS / "seed3.py", **GAME | game).artifacts


def test_evaluate_shows_the_score_the_artifacts_and_the_worst_matches(capsys):
    ran = run(capsys, "evaluate", SEEDS / "seed1.py")
    assert "per turn against 4 opponents" in ran.out
    assert all(name in ran.out for name in ARTIFACTS)
    assert "Defector (0.95): S (P)x19" in ran.out


def test_evaluate_takes_a_name_or_any_format(capsys):
    players = ["tit for tat", SEEDS / "seed1.py", EXAMPLES / "prison/mirror.asm"]
    assert len({run(capsys, "evaluate", each, "--json").json["score"] for each in players}) == 1


@pytest.mark.slow
def test_a_failed_candidate_is_exit_1_with_a_null_score(capsys, tmp_path):
    path = player_file(tmp_path, "return 'C'")
    ran = run(capsys, "evaluate", path, "--json")
    assert (ran.status, strict(ran.out)["score"]) == (1, None)
    assert "must return Action.C" in ran.json["error"]
    for command in ("evaluate", "validate"):
        ran = run(capsys, command, path)
        assert (ran.status, ran.out) == (1, "")
        assert "must return Action.C" in ran.err


@pytest.mark.parametrize("command", ["evaluate", "validate"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.py"], "missing.py"),
        (["Defector", "--noise", 2], "noise"),
        (["Defector", "--noise", "nan"], "noise"),
        (["Defector", "--turns", 0], "turns"),
        (["Defector", "--prob-end", 0], "prob_end"),
        (["Defector", "--payoffs", "chess"], "snowdrift"),
        (["Defector", "--payoffs", "3,0,5"], "R, S, T and P"),
        (["Defector", "--payoffs", "3,0,5,x"], "punishment"),
        (["Defector", "--repetitions", 0], "repetitions"),
        (["Defector", "--seed", -1], "seed"),
        (["Defector", "-c", "absent.yaml"], "absent.yaml"),
    ],
)
def test_bad_usage_is_exit_2_and_names_the_cause(command, arguments, cause, capsys):
    ran = run(capsys, command, *arguments, "--json")
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err


@pytest.mark.slow
def test_validate_ranks_a_file_and_a_runs_winner(capsys, monkeypatch):
    monkeypatch.setattr(curves, "LENGTHS", (20, 50))
    monkeypatch.setattr(curves, "NOISES", ())
    monkeypatch.setattr(explain, "INTERPRETED", (400, 4000))
    quick = ["--workers", 1, "--repetitions", 2]
    found = strict(run(capsys, "validate", SEEDS / "seed3.py", "--json", *quick).out)
    assert found["standings"][found["rank"] - 1] == {"name": "seed3", "score": found["score"]}
    scores = [each["score"] for each in found["standings"]]
    assert len(scores) == 5
    assert scores == sorted(scores, reverse=True)

    assert run(capsys, "evolve", SEEDS / "seed3.py", "-i", 0, "-o", "run", *quick[:2]).status == 0
    shown = run(capsys, "validate", "run", *quick).out
    assert f"best_program ranks {found['rank']} of 5 with {found['score']:.4f}" in shown
    assert "unknown length" in shown
    assert len(found["checks"]) == 2 and all(each["title"] in shown for each in found["checks"])
    for words in ("the library's best", "initial program seed3", "copy of itself", "resister"):
        assert words in shown
    assert f"{found['unseen']['score']:.4f}" in shown
    closing = run(capsys, "status", "run", "--json").json
    assert closing["unseen_score"] == pytest.approx(found["unseen"]["score"])


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: f"# My notes\n{text}\n# More notes\n",
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("Scores a strategy", "Rates a player") + "import math\n",
    ],
)
def test_an_evaluator_that_was_edited_still_takes_a_library_name(edit, capsys, tmp_path):
    write(tmp_path, "evaluator.py", edit((SEEDS.parent / "evaluator.py").read_text()))
    edited = run(capsys, "evaluate", "Grudger", "evaluator.py", "--json")
    assert edited.json == run(capsys, "evaluate", "Grudger", "--json").json
