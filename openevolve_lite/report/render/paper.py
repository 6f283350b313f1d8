"""Saves a chart for a paper: as a PDF, or as an SVG whose text can be edited."""

import base64
import io
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from openevolve_lite.report.render.charts import Chart

# Inches: a column of a journal's page, or a little more.
SIZE = 4.6, 3.1
_STYLE: dict[Any, object] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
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
_DASHES, _MARKERS = ("-", "--", "-.", ":"), "osD^v"
# Each with its media type, and its name for the date, which is left out so that a figure repeats.
_FORMATS = {"svg": ("image/svg+xml", "Date"), "pdf": ("application/pdf", "CreationDate")}


def files(chart: Chart) -> dict[str, str]:
    """By format, the whole file as a data: address."""
    addresses = {}
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        # The viewer's fonts draw an SVG's text. Only the PDF lacks what matplotlib's font does.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _figure(chart)
        for ending, (media_type, date) in _FORMATS.items():
            file = io.BytesIO()
            figure.savefig(file, format=ending, metadata={date: None, "Creator": None})
            content = base64.b64encode(file.getvalue()).decode()
            addresses[ending] = f"data:{media_type};base64,{content}"
    return addresses


def _figure(chart: Chart) -> Figure:
    figure, legend = Figure(SIZE, layout="constrained"), {}
    axes = figure.add_subplot(xlabel=chart.across, ylabel=chart.up)
    for each in chart.series:
        xs, ys = [point.x for point in each.points], [point.y for point in each.points]
        spans = list(zip(*((it.x, *it.span) for it in each.points if it.span), strict=True))
        colour, dashes, marker = (it[each.colour % len(it)] for it in (_COLOURS, _DASHES, _MARKERS))
        if each.mark == "steps":
            [line] = axes.step(xs, ys, dashes, where="post", color=colour)
        else:
            style = marker + dashes * (each.mark == "line")
            [line] = axes.plot(xs, ys, style, color=colour, ms=3 if each.mark == "specks" else 6)
        if spans and each.mark == "steps":
            axes.fill_between(xs, spans[1], spans[2], step="post", fc=colour, alpha=0.15)
        elif spans:
            axes.vlines(*spans, color=colour)
        if each.name:
            legend[each.name] = line
    axes.set_xticks(*zip(*chart.x_ticks, strict=True))
    axes.set_xlim(chart.x.low, chart.x.high)
    axes.grid(axis="y", color="#e4e4e4")
    # Outside, where its marks cannot be taken for runs.
    figure.legend(legend.values(), legend.keys(), loc="outside upper right", ncols=2)
    return figure
