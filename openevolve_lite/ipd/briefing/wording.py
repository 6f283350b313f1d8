"""The short forms in which the advice shows matches, opponents and gains."""

import re

import numpy as np

from openevolve_lite.ipd.briefing.what_ifs import Review, WhatIf
from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.players.player import ENDED, Moves
from openevolve_lite.programs.folding import fold

RANDOM_LEGEND = "`random 90/50/10/0` is a random opponent, with its % of C after R/S/T/P."
_WIDTH, _WHAT_IF_WIDTH = 72, 55
# A random opponent's trace is mostly luck, so only its first turns from the first D are shown.
_RANDOM_TURNS = 16
# Fewer turns than this give no rate.
_FEWEST_TURNS = 4


def trace(
    review: Review, outcomes: Moves, place: int, turns: slice = slice(None), width: int = _WIDTH
) -> str:
    return fold("".join(re.findall(r"\w'?", review.letters(outcomes, place))[turns]), width)


def score(review: Review, value: float) -> str:
    """Probabilities need one more decimal than payoffs."""
    return f"{value:.{2 if np.abs(review.scores).max() > 1 else 3}f}"


def gain(review: Review, value: float) -> str:
    return f"{value:+.{3 if np.abs(review.scores).max() > 1 else 4}f}"


def opponents(review: Review, places: Ints) -> str:
    count, random = len(places), review.field.stochastic[places].sum()
    return f"{count} opponent{'s' * (count != 1)}" + (f" ({random} random)" if random else "")


def balance(review: Review, result: WhatIf) -> str:
    """As in `+0.012 (+0.030 on 9, -0.018 on 4)`, which counts opponents."""
    sides = (result.points[sign * result.points > 1e-9] for sign in (1, -1))
    parts = [f"{gain(review, it.sum())} on {len(it)}" for it in sides if abs(it.sum()) >= 0.0005]
    return gain(review, result.net) + (f" ({', '.join(parts)})" if parts[1:] else "")


def example(review: Review, place: int, result: WhatIf, name: str, label: str = "") -> str:
    """One opponent, as in `2.98>4.88 NAME: S (R)x199`: our score, the what-if's, and our trace.

    With a `label`, the what-if's trace follows under it, unless that rests on luck.
    """
    ours, other = review.outcomes[place], result.outcomes[place]
    who = [name] if name else []
    if review.field.stochastic[place] and (ours[0] != ours[1]).any():
        who.append(f"random {_rates(np.concatenate([ours, other]))}")
        opening = slice(review.peace[place, 0] + _RANDOM_TURNS)
        shown = f"{trace(review, review.outcomes, place, opening)} ..."
    else:
        shown = trace(review, review.outcomes, place)
        shown += (
            label and f"; {label} {trace(review, result.outcomes, place, width=_WHAT_IF_WIDTH)}"
        )
    before = review.scores[place].mean()
    scores = f"{score(review, before)}>{score(review, before + result.gains[place].mean())}"
    return f"  {scores} {', '.join(who)}: {shown}" if who else f"  {scores} {shown}"


def _rates(matches: Moves) -> str:
    """The opponent's percentage of C after each outcome."""
    before, after = matches[:, :-1], matches[:, 1:]
    answers = (after[(before == outcome) & (after != ENDED)] & 1 for outcome in range(4))
    return "/".join(
        f"{100 - 100 * each.mean():.0f}" if len(each) >= _FEWEST_TURNS else "?" for each in answers
    )
