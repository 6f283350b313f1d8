"""The tuner of the statistics' numbers, on scores whose best numbers are known."""

import math
import random

import pytest

from openevolve_lite.ipd.rules.climbing.tuning import tuned
from openevolve_lite.ipd.rules.rule_list import Condition, Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import STATISTICS

LEARNER = STATISTICS["planned_gain"]
RULES = RuleList((Rule((Condition("turn", True, 3), Condition("planned_gain", True, 0.4)), 1),))


def test_numbers_and_the_bounds_on_their_statistic_move_to_where_the_score_is_best():
    def score(rules):
        numbers, bound = rules.numbers(LEARNER), rules.rules[0].conditions[1].bound
        misses = math.log(numbers["doubt"] / 9), 5 * (numbers["recall"] - 0.6), 2 * (bound - 1)
        return -sum(miss**2 for miss in misses)

    found = tuned(RULES, [score] * 60, random.Random(0))
    clock, gain = found.rules[0].conditions
    assert found.numbers(LEARNER)["doubt"] == pytest.approx(9, rel=0.15)
    assert found.numbers(LEARNER)["recall"] == pytest.approx(0.6, abs=0.05)
    assert gain.bound == pytest.approx(1, abs=0.1) and clock == Condition("turn", True, 3)


def test_a_share_stays_a_share_however_hard_it_is_pushed():
    found = tuned(RULES, [lambda it: it.numbers(LEARNER)["recall"]] * 200, random.Random(0))
    assert 0.99 < found.numbers(LEARNER)["recall"] < 1


def test_numbers_that_make_no_difference_stay_as_they_are():
    assert tuned(RULES, [lambda _: 3] * 5, random.Random(0)) == RULES
