"""The API as someone who knows axelrod calls it."""

import runpy

import numpy as np
import pandas as pd
import pytest
from projects import SMALL_GAME, status

import openevolve_lite as oe
from openevolve_lite.ipd.axelrod_adapter import quick_import

axl = quick_import.core()
CONFIG = {"game": SMALL_GAME, "mutator": "builtin", "evaluator": {"fresh_seeds": 2}}
NOTEBOOK = """
import axelrod as axl

class Patient(axl.Player):
    name = "Patient"

    def __init__(self, patience=2):
        super().__init__()
        self.patience = patience

    def strategy(self, opponent):
        return axl.Action.D if opponent.defections >= self.patience else axl.Action.C
"""


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def patient(tmp_path):
    """A class whose source is in no module that could be imported."""
    (tmp_path / "cell.py").write_text(NOTEBOOK)
    return runpy.run_path("cell.py", run_name="__main__")["Patient"]


@pytest.fixture(scope="module")
def evolved(tmp_path_factory, plain_pages):
    updates, folder = [], tmp_path_factory.mktemp("api") / "run"
    settings = {"config": CONFIG, "iterations": np.int64(3), "workers": 1, "seed": 5}
    return oe.run_evolution(
        NOTEBOOK, output_dir=folder, progress=updates.append, **settings
    ), updates


@pytest.mark.slow
def test_every_form_of_a_strategy_gets_one_score_and_objects_are_called_unconfined(patient, caplog):
    confined = [oe.evaluate(each, config=CONFIG) for each in ("Grudger", "grudger")]
    confined.append(oe.evaluate(NOTEBOOK.replace("=2", "=1"), config=CONFIG))
    assert "unconfined" not in caplog.text
    objects = [
        oe.evaluate(each, config=CONFIG) for each in (axl.Grudger, axl.Grudger(), patient(1))
    ]
    assert caplog.text.count("runs unconfined") == 3
    assert [each.unconfined for each in confined + objects] == [False] * 3 + [True] * 3
    assert len({each.score for each in confined + objects}) == 1
    by_default = oe.evaluate(patient, config=CONFIG, turns=10).to_frame().set_index("case")
    assert by_default.score["Defector"] == 0.8


@pytest.mark.slow
def test_a_failing_object_is_a_result_of_evaluate_and_an_error_elsewhere(patient):
    assert "TypeError" in oe.evaluate(patient("two"), config=CONFIG).error
    with pytest.raises(oe.WorkError, match="TypeError"):
        oe.validate(patient("two"), CONFIG, workers=1)


@pytest.mark.slow
def test_a_match_and_a_tournament_agree_with_axelrod(patient):
    found = oe.match(patient, "Alternator", games=2, rounds=10, noise=0)
    theirs = axl.Match((patient(), axl.Alternator()), 10)
    assert [(row.move_a, row.move_b) for row in found.trace] == [
        (str(one), str(two)) for one, two in theirs.play()
    ]
    assert (found.mean_a, found.mean_b) == theirs.final_score()
    assert list(found.to_frame().points_a) == [found.mean_a] * 2

    updates, players = [], [patient(1), patient(5), axl.Defector(), axl.Alternator()]
    held = oe.tournament(players, games=1, rounds=10, workers=1, progress=updates.append)
    results = axl.Tournament(players, turns=10, repetitions=1).play(progress_bar=False)
    expected = {row.Name: pytest.approx(row.Median_score) for row in results.summarise()}
    assert dict(pd.DataFrame(held.standings)[["name", "score"]].values) == expected
    assert updates[-1].done == updates[-1].total


@pytest.mark.slow
def test_a_run_carries_its_closing_scores_and_gives_a_player(evolved, caplog):
    result, updates = evolved
    assert [(each.done, each.total) for each in updates] == [(0, 3), (1, 3), (2, 3), (3, 3)]
    printed = status(result.output_dir)
    assert result.fresh_score == printed["fresh_score"] > 0
    assert result.unseen_score == printed["unseen_score"] > 0
    assert result.front and len(result.to_frame()) == len(list(result.steps()))
    match = axl.Match((result.player(), axl.Alternator()), 30, seed=0)
    assert "in your process" in caplog.text
    match.play()
    score = oe.evaluate(result, config=CONFIG).cases["Alternator"]
    assert match.final_score_per_turn()[0] == pytest.approx(score)
    assert oe.compare([result]).to_frame().fresh_score[0] == result.fresh_score


@pytest.mark.slow
def test_a_result_can_be_validated_and_given_a_book(evolved, tmp_path):
    result, _ = evolved
    found = oe.validate(result, repetitions=1, robustness=False, workers=1)
    assert found.to_frame().set_index("rank").score[found.rank] == found.score
    assert found.against_itself.keys() == {0, 0.05} and found.invader_rank
    assert f"Rank {found.rank} of 7" in (result.output_dir / "report.html").read_text("utf-8")
    booked = oe.book(result, matches=300, output="booked.py", workers=1)
    assert booked.core_score <= booked.score <= booked.to_frame().identity_known[0]
    assert (tmp_path / "booked.py").read_text() == booked.code
    assert isinstance(booked.player(), axl.Player)


@pytest.mark.slow
def test_an_evaluator_of_one_s_own_takes_any_seed():
    evaluator = "def evaluate(path, seed):\n    return {'combined_score': seed}\n"
    assert oe.evaluate("x = 1\n", evaluator, seed=-7).score == -7


@pytest.mark.parametrize(
    ("function", "arguments", "keywords", "says"),
    [
        ("evaluate", [3], {}, "A player must be a library name"),
        ("evaluate", [None], {}, "A player must be"),
        ("evaluate", [dict], {}, "A player must be"),
        ("evaluate", ["Grudgr"], {}, "Grudger"),
        ("evaluate", ["Grudger"], {"seed": "one"}, "seed must be a whole number"),
        ("evaluate", ["Grudger"], {"seed": -1}, "seed must be"),
        ("evaluate", ["Grudger"], {"noise": 2}, "noise"),
        ("evaluate", ["Grudger"], {"turn": 5}, "It takes program, evaluator"),
        ("evaluate", [axl.Grudger, lambda path: 1], {}, "must be a path or code"),
        ("validate", ["Grudger"], {"repetitions": 0}, "repetitions must be"),
        ("validate", ["Grudger"], {"seed": 2**40}, "seed must be"),
        ("match", ["Grudger"], {}, "missing a required argument"),
        ("match", ["Grudger", "Defector"], {"games": 0}, "games"),
        ("match", ["Grudger", "Defector"], {"noise": float("nan")}, "noise must be a number"),
        ("tournament", [["Grudger"]], {}, "two players or more"),
        ("tournament", [5], {}, "a list of players"),
        ("book", ["Grudger"], {"max_minutes": -1}, "above 0"),
        ("book", ["Grudger"], {"output": "book.txt"}, "Cannot write"),
        ("compare", [], {}, "needs a run"),
        ("compare", [7], {}, "a folder or an EvolutionResult"),
        ("compare", ["a\0b"], {}, "a folder or an EvolutionResult"),
        ("compare", [b"runs"], {}, "a folder or an EvolutionResult"),
        ("run_evolution", [], {"iterations": 1.5}, "whole number"),
        ("run_evolution", [], {"progress": lambda: 0}, "a function of one argument"),
        ("resume", [None], {}, "must be a path"),
    ],
)
@pytest.mark.slow
def test_a_wrong_argument_is_a_usage_error(function, arguments, keywords, says, tmp_path):
    with pytest.raises(oe.UsageError, match=says):
        getattr(oe, function)(*arguments, **keywords)
    assert not list(tmp_path.iterdir())
