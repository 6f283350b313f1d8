import pytest

from openevolve_lite.report.render import charts, diffs, reasons, wording
from openevolve_lite.report.render.charts import Chart, Point, Scale, Series
from openevolve_lite.report.render.run import ArchiveMap, Resident


def test_a_diff_shows_the_change_with_its_line_and_context():
    lines = [str(number) for number in range(1, 21)]
    found = diffs.diff("\n".join(lines), "\n".join([*lines[:9], "ten", "+", *lines[10:]]))
    expected = ["@@ line 7", " 7", " 8", " 9", "-10", "+ten", "++", " 11", " 12", " 13"]
    assert found == diffs.Diff("\n".join(expected), added=2, removed=1)
    assert diffs.diff("same\n", "same\n") == diffs.Diff("", 0, 0)


def test_a_vast_change_is_shown_as_a_replacement():
    found = diffs.diff("a\nb\n" * 2000, "b\na\n" * 2000)
    assert (found.added, found.removed) == (4000, 4000)


@pytest.mark.parametrize(
    ("scale", "labels"),
    [
        (Scale(2.62, 2.96), ["2.7", "2.8", "2.9"]),
        (Scale(0, 10_000), ["0", "2,000", "4,000", "6,000", "8,000", "10,000"]),
        (Scale(-0.012, 0.012), ["-0.010", "-0.005", "0.000", "0.005", "0.010"]),
        (Scale(1e9, 1.0004e9), ["1e+09", "1.0001e+09", "1.0002e+09", "1.0003e+09", "1.0004e+09"]),
    ],
)
def test_ticks_are_round(scale, labels):
    assert [label for _, label in scale.ticks()] == labels


def test_steps_hold_each_score_until_the_next():
    points = [Point(*each) for each in ((0, 0), (2, 0), (5, 1), (8, 0.5), (10, 0.5))]
    chart = Chart("", "", "", [Series("", "steps", points)])
    vars(chart).update(x=Scale(0, 10), y=Scale(0, 1))
    assert chart.path(chart.series[0]) == "M0 100L50 100L50 0L80 0L80 50L100 50"


def test_a_cell_shows_its_best_program():
    residents = [Resident(1, 5, 0, 0), Resident(2, 7, 0.1, 0.1), Resident(3, 1, 1, 1)]
    grid = charts.Grid.of(ArchiveMap(True, ("x", "y"), (2, 2), residents), winner=2)
    assert {cell: each.step for cell, each in grid.cells.items()} == {(0, 1): 2, (1, 0): 3}
    assert (grid.depth(7), grid.depth(1)) == (1, 0.15)


def test_rounding_hides_nothing():
    assert [wording.percent(each) for each in (0, 1e-5, 0.25, 0.99999, 1)] == (
        ["0%", "0.001%", "25%", "99.9%", "100%"]
    )
    assert [wording.signed(each) for each in (0, 0.5, 2e-6)] == ["0.0000", "+0.5000", "+2e\u221206"]
    costs = [wording.dollars(each) for each in (0, 0.0044, 0.00003, 12.345)]
    assert costs == ["$0.00", "$0.0044", "$0.000030", "$12.35"]


def test_a_move_s_reason_is_its_line_under_its_condition_and_their_comment():
    lines = [
        "def f():",
        "    # Hit back.",
        "    if (",
        "        hurt",
        "    ):",
        "        return D",
    ]
    lines += ["    # Else be kind.", "    return C"]
    assert reasons.reason(lines, 6) == "# Hit back.\nif (\n    hurt\n):\n    return D"
    assert reasons.reason(lines, 8) == "# Else be kind.\nreturn C"
