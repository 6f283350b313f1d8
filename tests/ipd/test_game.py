import pytest

from openevolve_lite.ipd.game import Payoffs, Rules


@pytest.mark.parametrize(
    ("given", "points", "name"),
    [
        ({}, (3, 0, 5, 1), "Prisoner's Dilemma"),
        ("snowdrift", (3, 1, 5, 0), "Snowdrift game"),
        (" Stag Hunt", (5, 0, 3, 1), "Stag Hunt"),
        ({"benefit": 3, "cost": 1}, (2, -1, 3, 0), "Prisoner's Dilemma"),
    ],
)
def test_payoffs_by_name(given, points, name):
    payoffs = Payoffs.model_validate(given)
    assert (payoffs.by_outcome, payoffs.game_name) == (points, name)


@pytest.mark.parametrize("given", ["chess", {"benefit": 3}, {"benefit": 3, "cost": 1, "reward": 2}])
def test_other_payoffs_are_refused(given):
    with pytest.raises(ValueError, match=r"snowdrift|cost|reward"):
        Payoffs.model_validate(given)


def test_a_match_that_ends_by_chance_is_cut_only_where_turns_are_given():
    assert Rules(prob_end=0.01).turns is None
    assert Rules(prob_end=0.01, turns=200).turns == 200
    assert Rules.model_validate(Rules(prob_end=0.01).model_dump()).turns is None
