"""The evaluator against `axelrod.Tournament`."""

import pytest
from reference import MIXED, SEEDS, evaluate, figures, player_file, reference_figures

from openevolve_lite.ipd.engine import field_side, referee
from openevolve_lite.ipd.engine.reply_tree import ReplyTree

pytestmark = pytest.mark.slow
# It probes, exploits and uses the length, so that every outcome and every artifact comes up.
RESTLESS = """
turn = len(self.history)
if turn in (3, 11) or turn >= self.match_attributes["length"] - 2:
    return D
if turn > 12 and opponent.defections == 0:
    return D if turn % 2 else C
return opponent.history[-1] if turn % 7 else C
"""
GAMES = {
    "plain": {},
    "one turn": {"turns": 1},
    "noise": {"noise": 0.1},
    "certain noise": {"noise": 1},
    "repetitions": {"repetitions": 4},
    "noise and repetitions": {"noise": 0.05, "repetitions": 3},
    "random length": {"turns": None, "prob_end": 0.05, "repetitions": 3},
    "capped random length": {"turns": 20, "prob_end": 0.05, "repetitions": 3, "noise": 0.1},
    "certain end": {"prob_end": 1},
    "hidden length": {"hide_length": True},
    "other payoffs": {"payoffs": {"reward": 4, "sucker": -1, "temptation": 6.5, "punishment": 0}},
}


def exactly(expected):
    return pytest.approx(expected, abs=1e-9, rel=0)


@pytest.fixture
def tree(monkeypatch):
    def plant(**size):
        planted = ReplyTree(**size)
        monkeypatch.setattr(field_side, "_tree", lambda: planted)
        # A remembered match would never reach the tree.
        monkeypatch.setattr(referee, "_matches_of", lambda candidate: {})
        return planted

    return plant


def test_the_whole_field(tmp_path):
    path = player_file(tmp_path, RESTLESS)
    evaluate(SEEDS / "seed4.py", 5)
    assert figures(evaluate(path, 5)) == exactly(reference_figures(path, 5))


@pytest.mark.parametrize("name", GAMES)
def test_other_rules_on_a_cold_and_a_warm_tree(name, tmp_path, tree):
    game = {"opponents": MIXED, "turns": 40} | GAMES[name]
    path = player_file(tmp_path, RESTLESS)
    expected = exactly(reference_figures(path, 3, **game))
    tree()
    assert figures(evaluate(path, 3, **game)) == expected
    assert figures(evaluate(path, 3, **game)) == expected
    tree()
    for other, seed in (("seed1", 3), ("seed3", 3), ("seed4", 4)):
        evaluate(SEEDS / f"{other}.py", seed, **game)
    assert figures(evaluate(path, 3, **game)) == expected


@pytest.mark.parametrize("name", ["plain", "repetitions", "noise", "random length"])
@pytest.mark.parametrize("chance", ["", " and self._random.random() < 0.5"])
def test_matches_remembered_from_another_seed_change_nothing(name, chance, tmp_path):
    game = {"opponents": MIXED, "turns": 40} | GAMES[name]
    path = player_file(tmp_path, RESTLESS.replace("defections == 0", f"defections < 3{chance}"))
    in_a_row = [evaluate(path, seed, **game) for seed in (1, 2, 2)]
    referee._matches_of.cache_clear()
    assert in_a_row[1] == in_a_row[2] == evaluate(path, 2, **game) != in_a_row[0]


@pytest.mark.parametrize("capacity", [2, 300, 700])
def test_a_tree_that_overflows_changes_nothing(capacity, tmp_path, tree):
    game = {"opponents": MIXED, "turns": 40, "noise": 0.05}
    paths = [player_file(tmp_path, RESTLESS), SEEDS / "seed3.py", SEEDS / "seed1.py"]
    tree()
    expected = [evaluate(path, **game) for path in paths]
    small = tree(capacity=capacity)
    assert [evaluate(path, **game) for path in paths * 2] == expected * 2
    assert len(small.replies) == capacity


def test_cases_and_traces_show_each_match():
    result = evaluate(SEEDS / "seed1.py", opponents=["Defector", "Alternator"], turns=4)
    assert result.traces == {"Defector": "SPPP", "Alternator": "RSTS"}
    assert (
        result.cases == result.artifacts["opponent_scores"] == {"Defector": 0.75, "Alternator": 2}
    )
    assert result.artifacts["worst_matches"].startswith("Defector (0.75): SPPP")


def test_the_robust_objective_is_the_mean_of_three_conditions():
    game, path = {"opponents": MIXED, "turns": 40}, SEEDS / "seed3.py"
    changes = ({}, {"noise": 0.05}, {"turns": None, "prob_end": 1 / 40})
    parts = [reference_figures(path, 2, **game | each)["score"] for each in changes]
    result = evaluate(path, 2, objective="robust", **game)
    names = ("combined_score", "score_configured", "score_noise", "score_unknown_length")
    assert [result.metrics[name] for name in names] == exactly([sum(parts) / 3, *parts])
    assert len(result.cases) == len(result.traces) == 3 * len(MIXED)
