"""What defecting first is worth: the parent's own probes, other probes, and the last turns."""

import math
import random
from collections import defaultdict
from statistics import mode

import numpy as np

from openevolve_lite.ipd.briefing import wording
from openevolve_lite.ipd.briefing.what_ifs import ALWAYS_C, ALWAYS_D, COPY, Review
from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.game import DEFECT

# After a probe we cooperate for so many turns, and sort the opponents by their moves in them.
_WATCHED_TURNS = 2
_FOLLOW_UPS = (ALWAYS_C, ALWAYS_D, "repeat DC")
_ANSWERS_SHOWN = 4
_LATE_SHARE = 0.7


def defecting_first(review: Review, rng: random.Random) -> str:
    parts = list(filter(None, [_own_probes(review), _probe(review, rng), _ending(review)]))
    return "\n".join(["# Defecting first", *parts]) if parts else ""


def _own_probes(review: Review) -> str:
    """What the parent's own first defections are worth, apart from those that close a match."""
    is_first = (review.turns == review.peace[..., None]) & (review.moves == DEFECT)
    probes = is_first.any(-1) & (review.peace + 3 < review.lengths)
    if not len(places := np.flatnonzero(probes[:, 0])):
        return ""
    result = review.with_habit(COPY, places, np.where(probes, review.peace, review.lengths))
    turn = mode(review.peace[places, 0].tolist())
    return (
        f"We defect first against {wording.opponents(review, places)}, mostly on turn {turn + 1}. "
        f"Only copying their last move instead: {wording.balance(review, result)}."
    )


def _probe(review: Review, rng: random.Random) -> str:
    """Empty if the matches are short, or few of them begin with a long peace."""
    length, peace = int(np.median(review.lengths)), review.peace.min(-1)
    # Another turn in each prompt, so that a run sees many. A late probe risks the least.
    span = (0.9, 1) if rng.random() < _LATE_SHARE else (0.05, 0.9)
    turn = int(min(peace.max(), length - 5) * rng.uniform(*span))
    places = np.flatnonzero((peace >= turn) & (review.lengths.min(-1) > turn + 4))
    if length < 20 or peace.max() < 5 or len(places) < 2:
        return ""
    follow_ups = sorted(_follow_ups(review, places, turn), key=lambda each: -abs(each[0]))
    answers = (f"{text} {wording.gain(review, gain)}" for gain, text in follow_ups[:_ANSWERS_SHOWN])
    return (
        f"{wording.opponents(review, places)} keep the peace and look alike until we defect; our "
        f"mean is {wording.score(review, review.mean(places))}. What if we probed, with one D on "
        f"turn {turn + 1} after nothing but R? "
        f"{wording.balance(review, review.steered(places, turn, [DEFECT]))} if our code carries "
        f"on; {wording.gain(review, sum(gain for gain, _ in follow_ups))} with "
        f"{'C' * _WATCHED_TURNS} and then the best habit for each answer:\n  {'; '.join(answers)}"
    )


def _follow_ups(review: Review, places: Ints, turn: int) -> list[tuple[float, str]]:
    """For each answer to a probe, what the one habit gains that is best for all who give it."""
    known, probe = turn + 1 + _WATCHED_TURNS, np.zeros_like(review.moves)
    probe[..., turn] = DEFECT
    tried = {habit: review.with_habit(habit, places, known, probe) for habit in _FOLLOW_UPS}
    answers = defaultdict(list)
    for place in places.tolist():
        answer = wording.trace(review, tried[ALWAYS_C].outcomes, place, slice(turn, known))
        answers[answer].append(place)
    return [
        max(
            (float(result.points[group].sum()), f"{answer} by {len(group)}, then {habit}")
            for habit, result in tried.items()
        )
        for answer, group in answers.items()
    ]


def _ending(review: Review) -> str:
    """What more closing defections would be worth, if the end is known."""
    length, now = review.rules.announced_length, int(review.closing_defections.min())
    if math.isinf(length) or length < 10 or now > length // 2:
        return ""
    parts = []
    for count in (now + 1,) if now else (1, 2):
        result = review.with_habit(ALWAYS_D, review.everyone, int(length) - count)
        parts.append(f"{count} turn{'s' * (count > 1)} {result.net:+.4f}")
    return f"D against everyone on the last {'; '.join(parts)}."
