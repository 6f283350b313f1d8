"""A profile, or several side by side, as PNG, SVG and PDF."""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from openevolve_lite.disk import outputs
from openevolve_lite.ipd.profile.games import OPPONENTS, History
from openevolve_lite.ipd.profile.metrics import LABELS, measure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osD^vP"
_MOVES = {"Cooperates": "#9ecae9", "Defects": "#d55e00", "Unreadable": "#555555"}
_RATES = [metric for metric in LABELS if metric != "payoff"]
_LONGEST_NAME = 48
# With no date and no random ids, a figure that is drawn again is the same file, and needs no copy.
_STYLE: Any = {"text.parse_math": False, "svg.hashsalt": ""}
_METADATA: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw_profile(history: History, stem: Path) -> None:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(11, 4.6), layout="constrained")
        left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(2, 3))[0]
        _draw_metrics(left, {history.player: history})
        _draw_moves(right, history)
        design = history.design
        unreadable = f", {history.unreadable:,} unreadable" if history.unreadable else ""
        figure.suptitle(
            f"{_short(history.player)}: {design.games:,} \u00d7 {design.rounds:,} rounds against "
            f"each opponent{unreadable}"
        )
        _save(figure, stem)


def draw_comparison(histories: Mapping[str, History], stem: Path) -> None:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(8, min(3.5 + 0.75 * len(histories), 30)), layout="constrained")
        axes = _draw_metrics(figure, histories)
        names = list(map(_short, histories))
        keys: list[Any] = axes.containers
        figure.legend(keys, names, loc="outside lower center", ncols=2, frameon=False)
        _save(figure, stem)


def _draw_metrics(figure: Figure | SubFigure, histories: Mapping[str, History]) -> Axes:
    rates, payoff = figure.subplots(2, 1, height_ratios=(len(_RATES), 1))
    payoffs = [each for one in histories.values() for each in one.design.payoffs.by_outcome]
    estimates = [measure(history) for history in histories.values()]
    panels = ((rates, _RATES, 0, 1), (payoff, ["payoff"], min(payoffs), max(payoffs)))
    for axes, metrics, lowest, highest in panels:
        for index, profile in enumerate(estimates):
            colour = _COLOURS[index % len(_COLOURS)]
            rows = np.arange(len(metrics)) + 0.7 * ((index + 0.5) / len(estimates) - 0.5)
            value, low, high = np.array(
                [(profile[m].value, profile[m].low, profile[m].high) for m in metrics], float
            ).T
            spread = np.abs([value - low, high - value])
            marker = _MARKERS[index % len(_MARKERS)]
            axes.errorbar(value, rows, xerr=spread, fmt=marker, color=colour, markersize=5)
            for row in rows[np.isnan(value)]:
                axes.text(lowest, row, "nothing to count", va="center", size=7, color=colour)
        for row in range(0, len(metrics), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f3f3", zorder=0)
        room = 0.03 * (highest - lowest or 1)
        axes.set(xlim=(lowest - room, highest + room), ylim=(len(metrics) - 0.5, -0.5))
        axes.set_yticks(range(len(metrics)), [LABELS[metric] for metric in metrics])
        axes.tick_params(left=False)
        axes.grid(axis="x", color="#dddddd")
        axes.spines[["top", "right", "left"]].set_visible(False)
    rates.set_title("Rates, with 95% intervals", size=10)
    payoff.set_xlabel("Points per round")
    return rates  # type: ignore[no-any-return]


def _draw_moves(figure: SubFigure, history: History) -> None:
    palette = LinearSegmentedColormap.from_list("moves", list(_MOVES.values()), N=len(_MOVES))
    strips = figure.subplots(len(OPPONENTS), 1, sharex=True)
    for axes, name in zip(strips, OPPONENTS, strict=True):
        moves = [
            [each.move if each.readable else 2 for each in game.rounds]
            for game in history.against(name).games
        ]
        extent = (0.5, history.design.rounds + 0.5, 0, 1)
        axes.imshow(
            moves, palette, vmin=0, vmax=2, aspect="auto", extent=extent, interpolation="none"
        )
        axes.set_yticks([0.5], [name])
        axes.tick_params(left=False, bottom=axes is strips[-1])
        axes.spines[:].set_visible(False)
    strips[0].set_title("The player's moves, one line per game", size=10)
    strips[-1].set_xlabel("Round")
    strips[-1].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    keys = [Patch(color=colour, label=label) for label, colour in _MOVES.items()]
    shown = keys if history.unreadable else keys[:2]
    figure.legend(handles=shown, loc="outside lower center", ncols=3, frameon=False)


def _short(name: str) -> str:
    name = "".join(character if character.isprintable() else " " for character in name)
    return name if len(name) <= _LONGEST_NAME else f"\u2026{name[-_LONGEST_NAME:]}"


def _save(figure: Figure, stem: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for kind, metadata in _METADATA.items():
            figure.savefig(drawn := io.BytesIO(), format=kind, dpi=150, metadata=metadata)
            outputs.save(stem.with_suffix(f".{kind}"), drawn.getvalue())
            # The layout is the costly part, and it is the same for every format.
            figure.set_layout_engine("none")
