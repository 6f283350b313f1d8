"""The comparison's page, whose figures can be saved as SVG or PDF for a paper."""

import base64
import io
import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from openevolve_lite.report.render import comparison, pages, wording
from openevolve_lite.report.render.comparison import MEASURES, RunGroup, Study

# Inches: a column of a journal's page, or a little more.
WIDTH, HEIGHT = 4.6, 3.1
CURVE_POINTS = 300
_STYLE: dict[Any, object] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    # Text stays text, for an editor to change, and a group's name is never read as a formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "",
    # TrueType, since many publishers refuse Type 3 fonts.
    "pdf.fonttype": 42,
}
# Colours that colour-blind readers tell apart; dashes and markers do that in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^v"
# Each with its media type, and its name for the date, which is left out so that a figure repeats.
_FORMATS = {"svg": ("image/svg+xml", "Date"), "pdf": ("application/pdf", "CreationDate")}


@dataclass(frozen=True)
class Plate:
    """One figure of the page."""

    file: str
    title: str
    caption: str
    # By format, the whole file as a data: address.
    addresses: dict[str, str]


def comparison_page(study: Study) -> str:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        # The viewer's fonts draw an SVG's text. Only the PDF lacks what matplotlib's font does.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        plates = list(_plates(study))
    return pages.render(
        "comparison.html",
        study=study,
        plates=plates,
        shown=comparison.shown,
        written=datetime.now().astimezone(),
    )


def _plates(study: Study) -> Iterator[Plate]:
    scores = [
        measure
        for measure in study.measures
        if measure.endswith("score") and any(group.mean(measure) for group in study.groups)
    ]
    for measure in scores:
        caption = "Small marks are runs. The large one is their mean, with its 95% interval."
        yield Plate(measure, MEASURES[measure], caption, _files(_scores(study, measure)))
    yield Plate(
        "size", "Score against size", "Each mark is a run.", _files(_sizes(study, scores[0]))
    )
    caption = "The leader's score in the search: the mean over runs, and their range."
    for axis, title in (("iteration", "iterations"), ("tokens", "tokens")):
        if axis == "iteration" or "tokens" in study.measures:
            yield Plate(
                title, f"Score against {title}", caption, _files(_curves(study, axis, title))
            )


def _scores(study: Study, measure: str) -> Axes:
    count = len(study.groups)
    axes = _axes(_label(study, measure), "", max(HEIGHT * 0.6, 0.8 + 0.35 * count))
    for at, group in enumerate(study.groups):
        if not (found := group.mean(measure)):
            continue
        values = [value for row in group.rows if (value := getattr(row, measure)) is not None]
        colour, marker = _COLOURS[at % len(_COLOURS)], _MARKERS[at % len(_MARKERS)]
        axes.plot(values, [at + 0.22] * len(values), marker, color=colour, ms=3, alpha=0.6)
        axes.errorbar(found.mean, at, xerr=found.margin, fmt=marker, color=colour, capsize=3)
    axes.set_yticks(range(count), [_name(group) for group in study.groups])
    axes.set_ylim(count - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.grid(axis="x", color="#e4e4e4")
    return axes


def _sizes(study: Study, measure: str) -> Axes:
    axes, lines = _axes("Lines", _label(study, measure)), []
    for at, group in enumerate(study.groups):
        rows = [row for row in group.rows if getattr(row, measure) is not None]
        points = [row.lines for row in rows], [getattr(row, measure) for row in rows]
        lines += axes.plot(
            *points, _MARKERS[at % len(_MARKERS)], color=_COLOURS[at % len(_COLOURS)]
        )
    return _counting(axes, lines, study.groups)


def _curves(study: Study, axis: str, title: str) -> Axes:
    axes, lines, drawn = _axes(title.capitalize(), _label(study, "search_score")), [], []
    curves = {
        run: np.array([(getattr(point, axis), point.search_score) for point in points]).T
        for run, points in itertools.groupby(study.curves, lambda point: point.run)
    }
    for at, group in enumerate(study.groups):
        runs = [curves[row.run] for row in group.rows]
        end = max(spent[-1] for spent, _ in runs)
        if axis == "tokens" and not end:
            continue
        grid = np.unique(np.linspace(0, end, CURVE_POINTS).round())
        # Each run holds its score until its next point, and its last one to the end.
        held = np.array(
            [score[(spent.searchsorted(grid, "right") - 1).clip(0)] for spent, score in runs]
        )
        colour, dashes = _COLOURS[at % len(_COLOURS)], _DASHES[at % len(_DASHES)]
        axes.fill_between(grid, held.min(0), held.max(0), step="post", fc=colour, alpha=0.15)
        lines += axes.step(grid, held.mean(0), dashes, where="post", color=colour)
        drawn.append(group)
    return _counting(axes, lines, drawn)


def _axes(across: str, up: str, height: float = HEIGHT) -> Axes:
    axes = Figure((WIDTH, height), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.set_axisbelow(True)
    return axes


def _counting(axes: Axes, lines: list[Line2D], groups: list[RunGroup]) -> Axes:
    """Finish a figure that has a count across, and a line or a marker for each group."""
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(axis="y", color="#e4e4e4")
    # Outside, where its marks cannot be taken for runs.
    axes.figure.legend(lines, list(map(_name, groups)), loc="outside upper right", ncols=2)
    return axes


def _label(study: Study, measure: str) -> str:
    return f"{MEASURES[measure]} ({study.score_name})" if study.score_name else MEASURES[measure]


def _name(group: RunGroup) -> str:
    name = " ".join(wording.visible(group.name).split())
    return name if len(name) <= 30 else f"{name[:14]}...{name[-13:]}"


def _files(axes: Axes) -> dict[str, str]:
    assert isinstance(axes.figure, Figure)
    addresses = {}
    for ending, (media_type, date) in _FORMATS.items():
        file = io.BytesIO()
        axes.figure.savefig(file, format=ending, metadata={date: None, "Creator": None})
        addresses[ending] = f"data:{media_type};base64,{base64.b64encode(file.getvalue()).decode()}"
    return addresses
