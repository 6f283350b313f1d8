from dataclasses import replace

import pytest
from scipy import stats

from openevolve_lite.report.render.comparison import RunGroup, RunRow, Study


def study(*groups):
    """Each group is its fresh scores, by seed."""

    def row(name, seed, score):
        return RunRow(name, "", seed, None, True, 1, score, None, None, 0, 1, 1, 0, None)

    rows = [
        RunGroup(name, [row(name, *each) for each in scores.items()])
        for name, scores in zip("ab", groups, strict=True)
    ]
    return Study(rows, [], {}, [], "")


def test_runs_of_one_seed_are_paired():
    before, after = {1: 2.0, 2: 2.5, 3: 3.0}, {3: 3.11, 2: 2.6, 1: 2.09}
    [found] = study(before, after).verdicts
    low, high = stats.ttest_rel([2.09, 2.6, 3.11], [2, 2.5, 3]).confidence_interval()
    assert (found.mean - found.margin, found.mean + found.margin) == pytest.approx((low, high))
    assert found.sentence.startswith("Fresh score: b is 0.1000 ahead of a, which is a clear")
    assert replace(study(before, after), comparable=False).verdicts == []


@pytest.mark.parametrize(
    ("after", "said"),
    [({3: 2.1, 4: 2.2}, "too close to call"), ({1: 1.0}, "1.2500 behind a, but one run cannot")],
)
def test_luck_is_not_called_a_difference(after, said):
    assert said in study({1: 2.0, 2: 2.5}, after).verdicts[0].sentence
