"""Where points remain in the matches with an early defection, grouped by the habit that pays."""

import random
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from openevolve_lite.ipd.briefing import wording
from openevolve_lite.ipd.briefing.what_ifs import ALWAYS_D, HABITS, Review, WhatIf
from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.players.player import ENDED

# The turns after the first defection in which a strategy could learn whom it has met.
_LEARNING_TURNS = 10
# A habit must raise a case's score by this share of the mean score.
_LEAST_GAIN = 0.02
_GROUPS_SHOWN = 5
_EXAMPLES_SHOWN = 14
# Of each group, so many come with the trace under the habit too.
_EXAMPLES_IN_FULL = 2
_TEMPTATION = 2


class _Group(NamedTuple):
    """The opponents for whom one habit is best."""

    title: str
    places: Ints
    # Of that habit, against all opponents with a conflict.
    result: WhatIf

    @property
    def gain(self) -> float:
        return float(self.result.points[self.places].sum())


def conflicts(review: Review, rng: random.Random) -> str:
    """Empty if no opponent's matches have an early defection."""
    learning = min(_LEARNING_TURNS, max(2, int(np.median(review.lengths)) // 4))
    start = review.peace + learning
    if not len(places := np.flatnonzero((start + learning < review.lengths).all(-1))):
        return ""
    groups = _groups(review, {habit: review.with_habit(habit, places, start) for habit in HABITS})
    total = sum(group.gain for group in groups)
    lines = [
        "# Where points remain",
        f"Against {wording.opponents(review, places)} someone defects early; our mean is "
        f"{wording.score(review, review.mean(places))}. What if, from {learning} turns after the "
        "first D, we kept to one habit? Each opponent is listed under its best; with hindsight "
        f"that adds {wording.gain(review, total)}. Examples give our score>the habit's, and our "
        "trace.",
    ]
    for group in groups[:_GROUPS_SHOWN]:
        lines += _described(review, group, max(1, round(_EXAMPLES_SHOWN * group.gain / total)), rng)
    if len(rest := np.setdiff1d(places, [at for group in groups for at in group.places])):
        who = wording.opponents(review, rest)
        lines.append(f"- No habit beats our play: {who}. {_signs(review, rest)}")
    return "\n".join(lines)


def _groups(review: Review, tried: dict[str, WhatIf]) -> list[_Group]:
    """The largest gain first. A habit must gain in both matches, so that luck seldom picks it."""
    surely = np.array([result.gains.min(-1) for result in tried.values()])
    members = defaultdict(list)
    for place in np.flatnonzero(surely.max(0) > _LEAST_GAIN * abs(review.scores.mean())):
        habit, remark = list(tried)[surely[:, place].argmax()], ""
        if habit == ALWAYS_D:
            # Exploiting and cutting losses take the same moves, but call for other rules.
            won = (tried[habit].outcomes[place] == _TEMPTATION).sum()
            gives_in = 3 * won > 2 * review.lengths[place].sum()
            remark = ", and they mostly play C" if gives_in else ", and they often play D too"
        members[habit, remark].append(place)
    groups = (_Group("".join(key), np.array(each), tried[key[0]]) for key, each in members.items())
    return sorted(groups, key=lambda group: -group.gain)


def _described(review: Review, group: _Group, examples: int, rng: random.Random) -> list[str]:
    alike, result = defaultdict(list), group.result
    for place in group.places.tolist():
        alike[review.outcomes[place, 0].tobytes()].append(place)
    # Drawn by gain: the widest gaps are nearly always shown, and the others take turns.
    drawn = sorted(alike.values(), key=lambda each: rng.expovariate(result.gains[each].sum() ** 2))
    shown = sorted(drawn[:examples], key=lambda each: -result.gains[each].sum())
    lines = [
        f"- {group.title}: {wording.gain(review, group.gain)} on "
        f"{wording.opponents(review, group.places)}, and "
        f"{wording.gain(review, result.net - group.gain)} on the others. "
        + _signs(review, group.places)
    ]
    for at, (place, *twins) in enumerate(shown):
        label = "habit" if at < _EXAMPLES_IN_FULL else ""
        text = wording.example(review, place, result, review.field.names[place], label)
        lines.append(f"{text} [{len(twins) + 1} alike]" if twins else text)
    return lines


def _signs(review: Review, places: Ints) -> str:
    """What the parent's own matches reveal: for the middle half, how they answer each move."""
    before, after = review.outcomes[places, :, :-1], review.outcomes[places, :, 1:]

    def cooperation(move: int) -> str:
        asked = (before >> 1 == move) & (after != ENDED)
        kind, count = (asked & (after & 1 == 0)).sum(-1), asked.sum(-1)
        if not count.any():
            return "?"
        middle = np.percentile(100 * kind[count > 0] / count[count > 0], [25, 75])
        return "-".join(dict.fromkeys(f"{each:.0f}" for each in middle))

    return f"Most play C {cooperation(0)}% after our C, {cooperation(1)}% after our D."
