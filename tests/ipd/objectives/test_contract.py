"""What the search, the built-in mutator, the prompt and the report rely on in every objective."""

import json
import math

import numpy as np
import pytest
from reference import SEEDS

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd import task
from openevolve_lite.ipd.engine import plain_path, play
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.registry import OBJECTIVES, objective_of
from openevolve_lite.ipd.opponents.field import Opponents
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.ipd.settings import Setup, setup_with_rivals

GAME = {"opponents": ["Tit For Tat", "Defector", "Random", "Alternator"], "turns": 12}
RIVALS = {"mirror": (SEEDS / "seed1.py").read_text(), "gradual": (SEEDS / "seed3.py").read_text()}


@pytest.fixture(params=[*OBJECTIVES, "self-play"])
def objective(request):
    if request.param == "self-play":
        return objective_of(setup_with_rivals({"game": GAME}, RIVALS, "python"))
    return objective_of(Setup.of({"game": GAME | {"objective": request.param, "repetitions": 2}}))


def score(objective, name, seed=1):
    return scoring.score(library.find(name), objective.setup, seed)


def test_a_seed_fixes_the_result(objective):
    assert score(objective, "Random") == score(objective, "Random")
    assert score(objective, "Random").traces != score(objective, "Random", seed=2).traces


def test_the_plain_path_and_the_bare_score_agree_with_the_usual_result(objective):
    result = score(objective, "GTFT")
    with plain_path():
        assert score(objective, "GTFT") == result
    bare = scoring.bare_score(library.find("GTFT"), objective, 1)
    assert bare == result.metrics["combined_score"]


def test_a_result_has_a_trace_for_each_case_and_is_strict_json(objective):
    result = score(objective, "Grudger")
    assert result.cases.keys() == result.traces.keys() >= set(objective.opponents.names)
    assert json.dumps([result.metrics, result.cases, result.artifacts], allow_nan=False)


def test_the_worth_of_single_matches_ranks_players_as_the_score_does(objective):
    matches = next(iter(objective.matches(1).values()))
    everything, worths, scores = np.arange(len(matches)), [], []
    for player in map(library.find, ["Cooperator", "Defector", "Alternator"]):
        played, own = play(player, matches), objective.own_payoff(player, 1)
        each = objective.worth(matches)(everything, played.counts, own)
        assert objective.worth(matches)(everything[1:], played.counts[1:], own) == pytest.approx(
            each[1:]
        )
        worths.append(each.mean())
        scores.append(objective.mark(played, own).score)
    assert np.argsort(worths).tolist() == np.argsort(scores).tolist()


def test_exploiting_a_cooperator_is_better_on_other_opponents_too(objective):
    judge = objective.against(Opponents.equal([library.find("Cooperator")]))
    assert all(each.opponents.names == ["Cooperator"] for each in judge.matches(0).values())
    nice, nasty = (
        scoring.bare_score(library.find(name), judge, 0) for name in ("Cooperator", "Defector")
    )
    assert nasty > nice


def test_a_candidates_failure_is_raised(objective, tmp_path):
    (path := tmp_path / "broken.py").write_text(
        "def strategy(a, b):\n    return 1 / (3 - len(a)) > 0"
    )
    with pytest.raises(CandidateError, match="ZeroDivisionError"):
        scoring.score(as_player(read_file(path), objective.setup.sandbox), objective.setup, 0)


def test_it_says_what_it_scores(objective):
    assert objective.goal().startswith("The score is")
    assert all([objective.caption(), objective.score_name, objective.case_name])
    assert 0 < objective.stride < math.inf


@pytest.mark.parametrize("name", OBJECTIVES)
def test_the_prompt_states_the_goal(name):
    config = {"game": GAME | {"objective": name}}
    assert objective_of(Setup.of(config)).goal() in task.describe(config)


def test_an_unknown_objective_is_told_which_exist():
    with pytest.raises(ValueError, match=".*".join(OBJECTIVES)):
        Setup.of({"game": {"objective": "win"}})
