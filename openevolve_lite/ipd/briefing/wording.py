"""The short forms in which the advice shows matches, opponents and gains."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from openevolve_lite.folding import fold
from openevolve_lite.ipd.briefing.bench import WhatIf, WhatIfBench, first_defection
from openevolve_lite.ipd.engine.traces import LETTERS

NOISE_LEGEND = (
    "A small letter marks a turn on which noise flipped our move; a ' follows if it flipped theirs."
)
RANDOM_LEGEND = "`random 90/50/10/0` is a random opponent, with its % of C after R/S/T/P."
_WIDTH = 72
# A random opponent's trace is mostly luck, so only its first turns from the first D are shown.
_RANDOM_TURNS = 16
_BETTER_WIDTH = 55
# Fewer turns than this give no rate.
_FEWEST_TURNS = 4


def letters(outcomes: bytes) -> str:
    return fold("".join(LETTERS[each] for each in outcomes), _WIDTH)


def trace(bench: WhatIfBench, match: int, outcomes: bytes, width: int = _WIDTH) -> str:
    """The match with the flips of noise marked."""
    turns = zip(outcomes, bench.samples[match].luck.flips, strict=False)
    marked = (
        (LETTERS[each].lower() if flip & 2 else LETTERS[each]) + "'" * (flip & 1)
        for each, flip in turns
    )
    return fold("".join(marked), width)


def moves(played: bytes) -> str:
    return "".join("CD"[each] for each in played)


def opponents(bench: WhatIfBench, matches: Sequence[int]) -> str:
    count, random = bench.headcount(matches)
    return f"{count} opponent{'s' * (count != 1)}" + f" ({random} random)" * bool(random)


def example(bench: WhatIfBench, match: int, result: WhatIf, better: str = "") -> str:
    """One opponent, as in `2.98>4.88 S (R)x199`: our score, the what-if's, and our trace.

    With `better`, the what-if's trace follows under that label, unless it rests on luck.
    """
    both, opponent = bench.matches_of(match), bench.samples[match].opponent
    before = bench.mean(both)
    after = before + sum(result.gains[each] for each in both) / bench.shares[both].sum()
    who, outcomes = [opponent.name] * bench.with_names, bench.outcomes[match]
    if opponent.stochastic and len({bench.outcomes[each] for each in both}) > 1:
        played = [side[each] for side in (bench.outcomes, result.outcomes) for each in both]
        who.append(f"random {_rates(played)}")
        shown = f"{trace(bench, match, outcomes[: first_defection(outcomes) + _RANDOM_TURNS])} ..."
    else:
        shown = trace(bench, match, outcomes)
        if better:
            shown += f"; {better} {trace(bench, match, result.outcomes[match], _BETTER_WIDTH)}"
    label = f"{', '.join(who)}: " * bool(who)
    return f"{bench.score_text(before)}>{bench.score_text(after)} {label}{shown}"


def _rates(matches: Sequence[bytes]) -> str:
    """The opponent's percentage of C after each outcome."""
    before, after = (
        np.frombuffer(b"".join(each[part] for each in matches), np.uint8)
        for part in (slice(-1), slice(1, None))
    )
    answers = (after[before == outcome] & 1 for outcome in range(4))
    return "/".join(
        f"{100 - 100 * each.mean():.0f}" if len(each) >= _FEWEST_TURNS else "?" for each in answers
    )


def balance(bench: WhatIfBench, result: WhatIf) -> str:
    """As in `+0.012 (+0.030 on 9, -0.018 on 4)`, which counts opponents."""
    gains: dict[int, float] = defaultdict(float)
    for match, gain in result.gains.items():
        gains[bench.opponent_of[match]] += gain
    parts = []
    for sign in (1, -1):
        moved = [each for each in gains.values() if sign * each > 1e-9]
        if abs(sum(moved)) >= 0.0005:
            parts.append(f"{bench.gain_text(sum(moved))} on {len(moved)}")
    return f"{bench.gain_text(result.net)}" + (f" ({', '.join(parts)})" if parts[1:] else "")
