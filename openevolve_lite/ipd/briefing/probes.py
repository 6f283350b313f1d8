"""What defecting first is worth: the parent's own probes, other probes, and the last turns."""

import math
import random
from collections import defaultdict
from statistics import mode
from typing import NamedTuple

from openevolve_lite.ipd.book.scripts import C, D, Script
from openevolve_lite.ipd.briefing import wording
from openevolve_lite.ipd.briefing.bench import WhatIf, WhatIfBench, first_defection
from openevolve_lite.ipd.briefing.habits import ALWAYS_D, COPY, with_habit

# After a probe we cooperate for so many turns, and sort the opponents by their moves in them.
_WATCHED_TURNS = 2
_FOLLOW_UPS = ("always C", ALWAYS_D, "repeat DC")
_ANSWERS_SHOWN = 4
_LATE_SHARE = 0.7


class _FollowUp(NamedTuple):
    answer: bytes
    matches: list[int]
    habit: str
    gain: float


def own_probes(bench: WhatIfBench) -> str:
    """What the parent's own first defections are worth, apart from those that close a match."""
    starts = {}
    for match, outcomes in enumerate(bench.outcomes):
        turn = first_defection(outcomes)
        if turn + 3 < len(outcomes) and bench.moves(match, outcomes)[turn]:
            starts[match] = turn
    if not starts:
        return ""
    result = with_habit(bench, COPY, {m: bench.outcomes[m][:turn] for m, turn in starts.items()})
    turn = mode(starts.values())
    line = bench.deciding_lines(next(m for m in starts if starts[m] == turn))[turn]
    return (
        f"We defect first against {wording.opponents(bench, list(starts))}, mostly on turn "
        f"{turn + 1}{f' by {line}' * bool(line)}. Only copying their last move instead: "
        f"{wording.balance(bench, result)}."
    )


def probes(bench: WhatIfBench, rng: random.Random) -> str:
    """Empty if the matches are short, or few of them begin with a long peace."""
    length = bench.usual_length
    peace = [first_defection(each) for each in bench.outcomes]
    longest = max(peace)
    peaceful = [
        match
        for match in range(len(peace))
        if all(peace[each] >= min(longest, length - 10) for each in bench.matches_of(match))
    ]
    if length < 20 or longest < 5 or len(peaceful) < 2:
        return ""
    # Another turn in each prompt, so that a run sees many. A late probe risks the least.
    span = (0.9, 1) if rng.random() < _LATE_SHARE else (0.05, 0.9)
    turn = int(min(longest, length - 5) * rng.uniform(*span))
    reached = [
        m for m, each in enumerate(peace) if turn <= each and turn + 4 < len(bench.outcomes[m])
    ]
    if not reached:
        return ""
    unprepared = bench.steered(reached, turn, D)
    follow_ups = sorted(_follow_ups(bench, reached, turn), key=lambda each: -abs(each.gain))
    answers = (
        f"{wording.letters(each.answer)} by {bench.headcount(each.matches)[0]}, "
        f"then {each.habit} {bench.gain_text(each.gain)}"
        for each in follow_ups[:_ANSWERS_SHOWN]
    )
    return (
        f"{wording.opponents(bench, peaceful)} keep the peace and look alike until we defect; our "
        f"mean is {bench.score_text(bench.mean(peaceful))}. What if we probed, with one D on turn "
        f"{turn + 1} after nothing but R? {wording.balance(bench, unprepared)} "
        f"if our code carries on; {bench.gain_text(sum(each.gain for each in follow_ups))} with "
        f"{'C' * _WATCHED_TURNS} and then the best habit for each answer:\n  {'; '.join(answers)}"
    )


def ending(bench: WhatIfBench) -> str:
    """What other numbers of closing defections would be worth, if the end is known."""
    if (
        math.isinf(bench.rules.announced_length)
        or (turns := int(bench.rules.announced_length)) < 10
    ):
        return ""
    moves = [bench.moves(match, each) for match, each in enumerate(bench.outcomes)]
    now = min(len(each) - len(each.rstrip(D)) for each in moves)
    if now > turns // 2:
        return ""
    parts = []
    for count in (now + 1,) if now else (1, 2):
        scripts = {
            m: Script(each[:-count] + D * count)
            for m, each in enumerate(moves)
            if C in each[-count:]
        }
        result = bench.what_if({m: bench.samples[m].play(each) for m, each in scripts.items()})
        parts.append(f"{count} turn{'s' * (count > 1)} {result.net:+.4f}")
    return f"D against everyone on the last {'; '.join(parts)}."


def _follow_ups(bench: WhatIfBench, matches: list[int], turn: int) -> list[_FollowUp]:
    """For each answer to a probe, the one habit that is best for all who give it."""
    known = turn + 1 + _WATCHED_TURNS
    probe = Script(C * turn + D)
    pasts = {match: bench.samples[match].play(probe)[:known] for match in matches}
    tried: dict[str, WhatIf] = {habit: with_habit(bench, habit, pasts) for habit in _FOLLOW_UPS}
    answers = defaultdict(list)
    for match, past in pasts.items():
        answers[past[turn:]].append(match)
    return [
        max(
            (
                _FollowUp(answer, group, habit, sum(result.gains[each] for each in group))
                for habit, result in tried.items()
            ),
            key=lambda each: each.gain,
        )
        for answer, group in answers.items()
    ]
