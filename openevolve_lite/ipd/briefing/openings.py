"""Groups of opponents that share an opening, and what other moves after it would be worth."""

from collections import defaultdict

import numpy as np

from openevolve_lite.ipd.briefing import wording
from openevolve_lite.ipd.briefing.what_ifs import HABITS, Review
from openevolve_lite.ipd.engine.matches import Ints

_GROUPS_SHOWN = 2
_LEAST_GAP = 0.001
_BURSTS = ("C", "D", "CCC", "DDD")
_TEMPTATION = 2


def openings(review: Review) -> str:
    """The two groups with the widest gaps. An opponent whose opening varies is in none."""
    groups, starts = defaultdict(list), review.lengths.copy()
    for place, (first, second) in enumerate(review.outcomes):
        peace = review.peace[place, 0]
        # After our own first defection, it is the answer that tells opponents apart.
        length = peace + (2 if _TEMPTATION in first[peace : peace + 1] else 1)
        if length + 10 < review.lengths[place].min() and (first == second)[:length].all():
            groups[first[:length].tobytes()].append(place)
            starts[place] = length
    tried = [review.with_habit(habit, review.everyone, starts).points for habit in HABITS]
    gaps = np.max(tried, 0).clip(min=0)
    shared = [each for each in groups.values() if each[1:] and gaps[each].sum() > _LEAST_GAP]
    lines = [
        _group(review, np.array(each), starts[each[0], 0], gaps[each].sum())
        for each in sorted(shared, key=lambda each: -gaps[each].sum())[:_GROUPS_SHOWN]
    ]
    heading = (
        "# Shared openings\nA change after an opening reaches its whole group, whose gap is "
        "what the best habit for each member would add. What if we made other moves next, and our "
        "code then carried on?"
    )
    return "\n".join([heading, *lines]) if lines else ""


def _group(review: Review, places: Ints, turn: int, gap: float) -> str:
    bursts = {burst: list(map("CD".index, burst)) for burst in _BURSTS}
    tried = {
        burst: review.steered(places, turn, moves)
        for burst, moves in bursts.items()
        if (review.moves[places, :, turn : turn + len(moves)] != moves).any()
    }
    first, line = places[0], wording.deciding_lines(review, places[0])[turn]
    best, *others = sorted(tried, key=lambda burst: -tried[burst].net)
    return (
        f"- {wording.trace(review, review.outcomes, first, slice(turn))}: "
        f"{wording.opponents(review, places)}, mean {wording.score(review, review.mean(places))}, "
        f"gap {wording.gain(review, gap)}. We play {'CD'[review.moves[first, 0, turn]]}"
        f"{line and f' by {line}'}. {best}: {wording.balance(review, tried[best])}"
        + "".join(f"; {each}: {wording.gain(review, tried[each].net)}" for each in others)
    )
