"""The front of score against size."""

import itertools
import random
from types import SimpleNamespace

from openevolve_lite.programs.size import size_of
from openevolve_lite.search import front


def shortlist(programs):
    """`programs` has the lines of each, and its scores by trial."""
    store = SimpleNamespace(
        scores=lambda: {at: scores for at, (_, scores) in enumerate(programs)},
        sizes=lambda: {at: lines for at, (lines, _) in enumerate(programs)},
        fact=lambda name: {"suffix": ".txt"},
        code=lambda at: "line\n" * programs[at][0],
    )
    return [each.program for each in front.shortlist(store)]


def test_the_staircase_holds_just_those_that_no_shorter_one_matches():
    rng = random.Random(0)
    points = [SimpleNamespace(lines=rng.randrange(30), score=rng.random()) for _ in range(200)]
    best = [
        point
        for point in points
        if not any(each.lines <= point.lines and each.score > point.score for each in points)
    ]
    assert front.staircase(points) == sorted(best, key=lambda each: each.lines)


def test_a_generous_trial_puts_no_one_on_the_front():
    assert shortlist([(5, {0: 2, 1: 3}), (9, {1: 2.9}), (12, {0: 2.1})]) == [0, 2]


def test_a_long_front_is_thinned_to_its_ends_and_its_large_steps():
    scores = itertools.accumulate(1 if at == 17 else 0.001 for at in range(40))
    kept = shortlist([(at + 1, {0: score}) for at, score in enumerate(scores)])
    assert len(kept) == front.MAX_SHORTLIST and {0, 17, 39} <= set(kept)


def test_comments_docstrings_and_layout_cost_nothing():
    dressed = 'def f(\n    a,\n):\n    """Says why."""\n\n    # A remark.\n    return a\n'
    assert size_of(dressed) == size_of("def f(a): return a") == (2, 22)
