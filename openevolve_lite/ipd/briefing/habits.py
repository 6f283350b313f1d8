"""Habits: simple ways to play the rest of a match, which show what pays against an opponent."""

import math
from collections import defaultdict
from collections.abc import Mapping

from openevolve_lite.ipd.book.scripts import C, D, Script, memory_one
from openevolve_lite.ipd.briefing.bench import WhatIf, WhatIfBench

ALWAYS_D, COPY = "always D", "copy their last move"
# A habit repeats some moves, or replies to the last outcome as a memory-one table does.
HABITS: dict[str, bytes | int] = {
    "always C": C,
    ALWAYS_D: D,
    "repeat DC": D + C,
    "repeat DDC": D + D + C,
    "repeat DCC": D + C + C,
    "repeat DCCCCC": D + C * 5,
    COPY: 0b1010,
}
_LONGEST_FINISH = 2


def with_habit(bench: WhatIfBench, habit: str, pasts: Mapping[int, bytes]) -> WhatIf:
    """Each match goes as its past says, and from there on by the habit."""
    rule, outcomes = HABITS[habit], {}
    for match, past in pasts.items():
        sample, moves = bench.samples[match], bench.moves(match, past)
        turns = sample.luck.turns
        if isinstance(rule, int):
            moves = bench.moves(match, sample.play(Script(moves, memory_one(rule))))
        else:
            moves = (moves + rule * turns)[:turns]
        # The parent's closing defections stay, so that their worth is not held against the habit.
        own = bench.moves(match, bench.outcomes[match])
        finish = min(len(own) - len(own.rstrip(D)), _LONGEST_FINISH)
        if math.isinf(bench.rules.announced_length):
            finish = 0
        moves = moves[: turns - finish] + D * finish
        outcomes[match] = bench.outcomes[match] if moves == own else sample.play(Script(moves))
    return bench.what_if(outcomes)


def by_best_habit(
    bench: WhatIfBench, tried: Mapping[str, WhatIf], least: float
) -> dict[str, list[int]]:
    """The matches against the opponents for whom each habit is best, by `least` of a case's score.

    A habit must gain in every match against a random opponent, so that luck seldom picks it.
    """
    matches_of = defaultdict(list)
    for match in next(iter(tried.values())).gains:
        matches_of[bench.opponent_of[match]].append(match)
    kinds: dict[str, list[int]] = defaultdict(list)
    for matches in matches_of.values():
        surely = {
            habit: min(result.gains[each] / bench.shares[each] for each in matches)
            for habit, result in tried.items()
        }
        best = max(surely, key=surely.__getitem__)
        if surely[best] > least:
            kinds[best] += matches
    return kinds
