"""Where points remain in the matches with an early defection, grouped by the habit that pays."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from openevolve_lite.ipd.book.responses import best_response
from openevolve_lite.ipd.briefing import wording
from openevolve_lite.ipd.briefing.bench import WhatIf, WhatIfBench, first_defection
from openevolve_lite.ipd.briefing.habits import ALWAYS_D, HABITS, by_best_habit, with_habit

# The turns after the first defection in which a strategy could learn whom it has met.
_LEARNING_TURNS = 10
# A habit must raise a case's score by this share of the mean score.
_LEAST_GAIN = 0.02
_KINDS_SHOWN = 5
_EXAMPLES_SHOWN = 14
# Of each kind, so many come with the trace under the habit too.
_EXAMPLES_IN_FULL = 2
_RESPONSES_TRIED = 5
_RESPONSES_SHOWN = 2
_MATCHES_A_RESPONSE = 50


class _Kind(NamedTuple):
    """The matches against the opponents for whom one habit is best."""

    title: str
    matches: list[int]
    # Of that habit, in all matches with a conflict.
    result: WhatIf

    @property
    def gain(self) -> float:
        return sum(self.result.gains[each] for each in self.matches)


def conflicts(bench: WhatIfBench, rng: random.Random) -> str:
    """Empty if no match has an early defection."""
    learning, pasts = min(_LEARNING_TURNS, max(2, bench.usual_length // 4)), {}
    for match, outcomes in enumerate(bench.outcomes):
        known = first_defection(outcomes) + learning
        if known + learning < len(outcomes):
            pasts[match] = outcomes[:known]
    # A random opponent counts only if all its matches have one.
    pasts = {m: past for m, past in pasts.items() if pasts.keys() >= set(bench.matches_of(m))}
    if not pasts:
        return ""
    kinds = _kinds(bench, pasts)
    total = sum(kind.gain for kind in kinds)
    lines = [
        "# Where points remain",
        f"Against {wording.opponents(bench, list(pasts))} someone defects early; our mean is "
        f"{bench.score_text(bench.mean(list(pasts)))}. What if, from {learning} turns after the "
        "first D, we kept to one habit? Each opponent is listed under its best; with hindsight "
        f"that adds {bench.gain_text(total)}. Examples give our score>the habit's, and our trace.",
    ]
    for kind in kinds[:_KINDS_SHOWN]:
        lines += _described(bench, kind, max(1, round(_EXAMPLES_SHOWN * kind.gain / total)), rng)
    placed = {match for kind in kinds for match in kind.matches}
    if rest := [match for match in pasts if match not in placed]:
        lines.append(
            f"- No habit beats our play: {wording.opponents(bench, rest)}. {_signs(bench, rest)}"
        )
        lines += _responses(bench, rest, rng)
    return "\n".join(lines)


def _kinds(bench: WhatIfBench, pasts: dict[int, bytes]) -> list[_Kind]:
    """The largest gain first."""
    tried = {habit: with_habit(bench, habit, pasts) for habit in HABITS}
    best = by_best_habit(bench, tried, _LEAST_GAIN * abs(float(bench.scores.mean())))
    groups = defaultdict(list)
    for habit, matches in best.items():
        for match in matches:
            remark = ""
            if habit == ALWAYS_D:
                # Exploiting and cutting losses take the same moves, but call for other rules.
                played = tried[habit].outcomes[bench.matches_of(match)[0]]
                gives_in = 3 * played.count(2) > 2 * len(played)
                remark = ", and they mostly play C" if gives_in else ", and they often play D too"
            groups[habit, remark].append(match)
    kinds = (_Kind(habit + remark, each, tried[habit]) for (habit, remark), each in groups.items())
    return sorted(kinds, key=lambda kind: -kind.gain)


def _described(bench: WhatIfBench, kind: _Kind, examples: int, rng: random.Random) -> list[str]:
    alike = defaultdict(list)
    for match in kind.matches:
        if match == bench.matches_of(match)[0]:
            alike[bench.outcomes[match]].append(match)
    # Drawn by gain: the widest gaps are nearly always shown, and the others take turns.
    gains = {
        each[0]: sum(kind.result.gains[m] / bench.shares[m] for m in each)
        for each in alike.values()
    }
    drawn = sorted(gains, key=lambda each: rng.expovariate(1) / max(gains[each], 1e-9) ** 2)
    shown = sorted(drawn[:examples], key=lambda each: -gains[each])
    culprit = _culprit(bench, kind.result, shown)
    gain, elsewhere = map(bench.gain_text, (kind.gain, kind.result.net - kind.gain))
    source = f" Our other moves come from {culprit}." if culprit else ""
    lines = [
        f"- {kind.title}: {gain} on {wording.opponents(bench, kind.matches)}, and {elsewhere} on "
        f"the others. {_signs(bench, kind.matches)}{source}"
    ]
    for at, match in enumerate(shown):
        twins = len(alike[bench.outcomes[match]])
        text = wording.example(bench, match, kind.result, "habit" * (at < _EXAMPLES_IN_FULL))
        lines.append(f"  {text}" + f" [{twins} alike]" * (twins > 1))
    return lines


def _culprit(bench: WhatIfBench, result: WhatIf, matches: Sequence[int]) -> str:
    """The line of code that most often makes another move than the habit, in these matches."""
    lines: Counter[str] = Counter()
    for match in matches[:3]:
        ours, habit = (
            bench.moves(match, each[match]) for each in (bench.outcomes, result.outcomes)
        )
        moves = zip(ours, habit, bench.deciding_lines(match), strict=False)
        lines.update(line for move, other, line in moves if move != other)
    return max(lines, key=lines.__getitem__, default="")


def _responses(bench: WhatIfBench, matches: list[int], rng: random.Random) -> list[str]:
    """Best responses to a few deterministic opponents. Hopeless ones are left out."""
    fixed = sorted((each for each in matches if not bench.is_random(each)), key=bench.scores.item)
    poor = fixed[: len(fixed) // 2 + 1]
    found = bench.what_if(
        {
            each: best_response(bench.samples[each], bench.outcomes[each], _MATCHES_A_RESPONSE, rng)
            for each in rng.sample(poor, min(len(poor), _RESPONSES_TRIED))
        }
    )
    best = sorted(found.gains, key=lambda each: -found.gains[each])[:_RESPONSES_SHOWN]
    return [
        f"  {wording.example(bench, each, found, 'best response, with hindsight')}"
        for each in best
        if found.gains[each] / bench.shares[each] > 3 * _LEAST_GAIN * abs(bench.scores.mean())
    ]


def _signs(bench: WhatIfBench, matches: Sequence[int]) -> str:
    """What the parent's own matches reveal: for the middle half, how they answer each move."""
    answers: tuple[list[float], list[float]] = [], []
    for match in matches:
        outcomes = np.frombuffer(bench.outcomes[match], np.uint8)
        for move, rates in enumerate(answers):
            if len(after := outcomes[1:][outcomes[:-1] >> 1 == move]):
                rates.append(100 - 100 * float((after & 1).mean()))
    after_c, after_d = (
        "-".join(dict.fromkeys(f"{each:.0f}" for each in np.percentile(rates, [25, 75])))
        if rates
        else "?"
        for rates in answers
    )
    return f"Most play C {after_c}% after our C, {after_d}% after our D."
