"""Groups of opponents that share an opening, and what other moves after it would be worth."""

from collections import defaultdict
from collections.abc import Sequence

from openevolve_lite.ipd.book.scripts import C, D
from openevolve_lite.ipd.briefing import wording
from openevolve_lite.ipd.briefing.bench import WhatIfBench, first_defection

_GROUPS_SHOWN = 2
_LEAST_GAP = 0.001
_BURSTS = (C, D, C * 3, D * 3)


def openings(bench: WhatIfBench) -> str:
    """The groups with the widest gaps. It reads the gaps that earlier what-ifs have found."""
    groups = defaultdict(list)
    for match, outcomes in enumerate(bench.outcomes):
        start = first_defection(outcomes)
        # After our own first defection, it is the answer that tells opponents apart.
        length = start + (1 if outcomes[start : start + 1] != b"\2" else 2)
        if length + 10 < len(outcomes):
            groups[outcomes[:length]].append(match)
    widest = sorted(groups, key=lambda opening: -bench.gaps[groups[opening]].sum())
    lines = [
        _group(bench, opening, groups[opening])
        for opening in widest[:_GROUPS_SHOWN]
        if bench.gaps[groups[opening]].sum() > _LEAST_GAP
        and bench.headcount(groups[opening])[0] > 1
    ]
    heading = (
        "# Shared openings\nA change after an opening reaches its whole group, whose gap is "
        "what the best habit for each member would add. What if we made "
        "other moves next, and our code then carried on?"
    )
    return "\n".join([heading, *lines]) if lines else ""


def _group(bench: WhatIfBench, opening: bytes, matches: Sequence[int]) -> str:
    turn, first = len(opening), matches[0]
    usual = {bench.moves(match, bench.outcomes[match])[turn : turn + 3] for match in matches}
    tried = {
        burst: bench.steered(matches, turn, burst)
        for burst in _BURSTS
        if not all(moves.startswith(burst) for moves in usual)
    }
    ours = wording.moves(bench.moves(first, bench.outcomes[first])[turn:][:1])
    line = bench.deciding_lines(first)[turn]
    gap = bench.gain_text(bench.gaps[matches].sum())
    best, *others = sorted(tried, key=lambda burst: -tried[burst].net)
    return (
        f"- {wording.letters(opening)}: {wording.opponents(bench, matches)}, mean "
        f"{bench.score_text(bench.mean(matches))}, gap {gap}. We play {ours}"
        + f" by {line}" * bool(line)
        + f". {wording.moves(best)}: {wording.balance(bench, tried[best])}"
        + "".join(f"; {wording.moves(each)}: {bench.gain_text(tried[each].net)}" for each in others)
    )
