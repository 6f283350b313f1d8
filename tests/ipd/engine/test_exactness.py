"""The evaluator against `axelrod.Tournament`."""

import pytest
from reference import MIXED, SEEDS, evaluate, figures, player_file, reference_figures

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


def test_the_whole_field(tmp_path):
    path = player_file(tmp_path, RESTLESS)
    assert figures(evaluate(path, 5)) == exactly(reference_figures(path, 5))


@pytest.mark.parametrize("name", GAMES)
def test_other_rules(name, tmp_path):
    game = {"opponents": MIXED, "turns": 40} | GAMES[name]
    path = player_file(tmp_path, RESTLESS)
    assert figures(evaluate(path, 3, **game)) == exactly(reference_figures(path, 3, **game))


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


def test_noise_is_marked_in_traces():
    traces = evaluate(SEEDS / "seed1.py", opponents=["Defector"], turns=3, noise=1).traces
    assert traces == {"Defector": "t't't'"}
