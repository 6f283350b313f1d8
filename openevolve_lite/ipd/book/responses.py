"""Best responses: the most that we can find to earn against an opponent whose identity is known."""

import random
from collections.abc import Sequence
from statistics import fmean

from openevolve_lite.ipd.book import scripts
from openevolve_lite.ipd.book.samples import Sample, payoff
from openevolve_lite.ipd.book.scripts import C, D, Script


def best_response(sample: Sample, start: bytes, matches: int, rng: random.Random) -> bytes:
    """The outcomes of the best match found against a deterministic opponent.

    A hill-climb over our moves that plays about so many `matches`. `start` holds the outcomes of a
    match against this opponent, and the result is never worse.
    """

    def score(outcomes: bytes) -> float:
        return payoff(outcomes, sample.rules)

    turns = len(start)
    plain = [scripts.continued(C * (turns - 1) + D, 0, b"", each) for each in (C, D, D + C)]
    best = max([start, *map(sample.play, plain)], key=score)
    most = max(sample.rules.payoffs.by_outcome)
    for _ in range(matches - len(plain)):
        if score(best) >= most:
            break
        moves, turn = scripts.own_moves(best), scripts.drawn_turn(0, turns - 1, rng)
        if rng.random() < 0.1:
            turn = turns - 1 - turn
        best = max(best, sample.play(scripts.drawn_script(moves, turn, moves, rng)), key=score)
    return best


def seems_deterministic(samples: Sequence[Sample], rng: random.Random) -> bool:
    """Whether these samples of one opponent answer three unlike scripts all in the same way.

    A wrong guess makes a weaker book, but no wrong score: scores come from the real evaluator.
    """
    if samples[0].rules.noise or samples[0].rules.prob_end:
        return False
    turns = samples[0].luck.turns
    tests = (Script(bytes(rng.random() < share for _ in range(turns))) for share in (0, 0.05, 0.5))
    return all(len({each.play(script) for each in samples}) == 1 for script in tests)


def best_table(samples: Sequence[Sample]) -> Script:
    """The memory-one script that earns most against these samples of one random opponent."""
    tables = [Script(b"", scripts.memory_one(table)) for table in range(16)]
    return max(tables, key=lambda script: mean_payoff(script, samples))


def mean_payoff(script: Script, samples: Sequence[Sample]) -> float:
    return fmean(payoff(each.play(script), each.rules) for each in samples)
