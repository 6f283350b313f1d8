"""The charts of the pages, as data."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from openevolve_lite.ipd.explaining.findings import Circumstance
from openevolve_lite.report.render.charts import COLUMNS, Chart, Point, Series
from openevolve_lite.report.render.comparison import MEASURES, Study
from openevolve_lite.report.render.run import RunPage, Winner
from openevolve_lite.report.render.wording import counted, figure, percent, shortened, whole

if TYPE_CHECKING:
    from openevolve_lite.ipd.arena.leaderboard import RatedPlayer

# A run


def front(winner: Winner) -> Chart:
    points = [
        Point(
            each.lines,
            each.score,
            note=f"{counted(each.lines, 'line')}: {figure(each.score)}",
            link=f"#front-{each.program}-{each.lines}",
        )
        for each in winner.front
    ]
    heights = itertools.accumulate((each.y for each in points), max)
    chosen = [it for it, each in zip(points, winner.front, strict=True) if each.code == winner.code]
    series = [
        Series("", "steps", [Point(each.x, y) for each, y in zip(points, heights, strict=True)]),
        Series("", "dots", [each for each in points if each not in chosen]),
        Series(winner.title, "star", chosen, 1),
    ]
    return Chart("Score against size", "lines", "score", [*series, *_best_known(winner)])


def islands(run: RunPage, winner: Winner) -> Chart:
    series = []
    for island, scores in run.islands.items():
        points = [Point(*each) for each in (*scores, (run.iterations, scores[-1][1]))]
        series.append(Series(f"Island {island}" * (island < 8), "steps", points, island))
    births = [Point(each.iteration, 0) for each in winner.lineage.ancestors]
    series += [*_best_known(winner), Series("Winner's ancestors", "rug", births)]
    caption = "Scores in the search. A line can dip when its leader plays new random seeds"
    caption += ", against new champions." if winner.game and winner.game.self_play else "."
    return Chart("Best score by island", "iteration", "score", series, caption)


def curves(conditions: Sequence[Circumstance], title: str) -> Iterator[Chart]:
    """Over lengths, and over noise. The first condition is the one that both share."""
    usual = conditions[0]
    lengths = sorted((it for it in conditions if it.noise == usual.noise), key=lambda it: it.turns)
    noises = sorted((it for it in conditions if it.turns == usual.turns), key=lambda it: it.noise)
    for heading, across, some, labels in (
        ("By length", "turns", lengths, [whole(each.turns) for each in lengths]),
        ("By noise", "chance that a move is flipped", noises, [percent(it.noise) for it in noises]),
    ):
        ours = [
            Point.within(at, it.score, it.standard_error, f"{it.label}: {figure(it.score)}")
            for at, it in enumerate(some)
            if it.score is not None
        ]
        best = [
            Point(at, it.library_best, note=f"{it.library_best_name}: {figure(it.library_best)}")
            for at, it in enumerate(some)
        ]
        series = [Series("The library's best there", "line", best, 1), Series(title, "line", ours)]
        yield Chart(heading, across, "payoff per turn", series, categories=labels)


def _best_known(winner: Winner) -> Iterator[Series]:
    if (best := winner.scoreboard.best("baseline")) and best.mean is not None:
        yield Series("Field's best", "level", [Point(0, best.mean)])


# The arena


def versions(name: str, rows: Sequence["RatedPlayer"]) -> Chart:
    """A line joins only versions whose ratings compare."""
    series = [
        Series(
            "",
            "line",
            [
                Point.within(at, row.elo, row.interval, f"{shortened(row.name, 60)}: {row.elo:.0f}")
                for at, row in linked
                if row.interval is not None
            ],
        )
        for _, linked in itertools.groupby(enumerate(rows), lambda each: each[1].group)
    ]
    labels = [shortened(row.name.removeprefix(name), 9) for row in rows]
    return Chart(shortened(name, 60), "version", "Elo", series, categories=labels)


# A comparison


def comparison(study: Study) -> dict[str, Chart]:
    """By the name under which each can be saved."""
    scores = [
        measure
        for measure in study.measures
        if measure.endswith("score") and any(group.mean(measure) for group in study.groups)
    ]
    charts = {measure: _scores(study, measure) for measure in scores}
    charts |= {"size": _sizes(study, scores[0]), "iterations": _curves(study, "iteration")}
    return charts | ({"tokens": _curves(study, "tokens")} if "tokens" in study.measures else {})


def _scores(study: Study, measure: str) -> Chart:
    series = []
    for at, group in enumerate(study.groups):
        if found := group.mean(measure):
            mean = Point.within(at, found.mean, found.margin, group.cell(measure))
            runs = [Point(at + 0.15, value) for value in group.values(measure).values()]
            series += [Series(group.label, "dots", [mean], at), Series("", "specks", runs, at)]
    caption = "Small marks are runs. The large one is their mean, with its 95% interval."
    names = [shortened(group.label, max(4, 36 // len(study.groups))) for group in study.groups]
    return Chart(MEASURES[measure], "", _axis(study, measure), series, caption, names)


def _sizes(study: Study, measure: str) -> Chart:
    series = []
    for at, group in enumerate(study.groups):
        points = [Point(row.lines, score) for row, score in group.values(measure).items()]
        series.append(Series(group.label, "dots", points, at))
    up = _axis(study, measure)
    return Chart("Score against size", "Lines", up, series, "Each mark is a run.")


def _curves(study: Study, axis: str) -> Chart:
    curves = {
        run: np.array([(getattr(point, axis), point.search_score) for point in points]).T
        for run, points in itertools.groupby(study.curves, lambda point: point.run)
    }
    series = []
    for at, group in enumerate(study.groups):
        runs = [curves[row.run] for row in group.rows]
        end = max(spent[-1] for spent, _ in runs)
        if axis == "tokens" and not end:
            continue
        grid = np.unique(np.linspace(0, end, COLUMNS).round())
        # Each run holds its score until its next point, and its last one to the end.
        held = np.array(
            [score[(spent.searchsorted(grid, "right") - 1).clip(0)] for spent, score in runs]
        )
        table = np.array([grid, held.mean(0), held.min(0), held.max(0)]).T.tolist()
        points = [Point(x, mean, (low, high)) for x, mean, low, high in table]
        series.append(Series(group.label, "steps", points, at))
    across = "Tokens" if axis == "tokens" else "Iterations"
    caption = "The leader's score in the search: the mean over runs, and their range."
    up = _axis(study, "search_score")
    return Chart(f"Score against {across.lower()}", across, up, series, caption)


def _axis(study: Study, measure: str) -> str:
    return f"{MEASURES[measure]} ({study.score_name})" if study.score_name else MEASURES[measure]
