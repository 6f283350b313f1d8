"""The simple ways of playing that a rule can switch to. A plan's name spells out its code."""

import random
import re

import numpy as np

from openevolve_lite.ipd.game import OUTCOMES
from openevolve_lite.ipd.players.player import Moves

LONGEST_CYCLE = 12

_NICKNAMES = {
    "cycle_C": "cooperate",
    "cycle_D": "defect",
    "reply_CDCD": "tit_for_tat",
    "reply_DCDC": "anti_tit_for_tat",
    "reply_CDDC": "win_stay_lose_shift",
    "reply_CCCC": "cooperate",
    "reply_DDDD": "defect",
}
_FIXED = {
    "cooperate": ("Always cooperate.", "C"),
    "defect": ("Always defect.", "D"),
    "tit_for_tat": (
        "Return the opponent's last move.",
        "opponent.history[-1] if self.history else C",
    ),
    "anti_tit_for_tat": (
        "Do the opposite of the opponent's last move.",
        "C if opponent.history[-1:] == [D] else D",
    ),
    "win_stay_lose_shift": (
        "Cooperate if both made the same move.",
        "C if self.history[-1:] == opponent.history[-1:] else D",
    ),
}


def source(name: str) -> str | None:
    """The method, without indentation. None for a name that is not one of ours."""
    if name in _FIXED:
        purpose, body = _FIXED[name][0], [f"return {_FIXED[name][1]}"]
    elif found := re.fullmatch(r"(\w+?)_until_(\d+)_then_(\w+)", name):
        if not (source(found[1]) and source(found[3])):
            return None
        purpose = f"Change plan once the opponent has {found[2]} or more defections."
        body = [
            f"if opponent.defections < {found[2]}:",
            f"    return self.{found[1]}(opponent)",
            f"return self.{found[3]}(opponent)",
        ]
    elif found := re.fullmatch("cycle_([CD]{2,})", name):
        purpose = f"Repeat {found[1]}."
        body = [f"return ({', '.join(found[1])})[len(self.history) % {len(found[1])}]"]
    elif found := re.fullmatch("reply_([CD]{4})", name):
        pairs = [pair for pair, move in zip(OUTCOMES, found[1], strict=True) if move == "D"]
        purpose = f"Defect after {' or '.join(pairs)} (our move, then the opponent's)."
        body = [
            "last = self.history and (self.history[-1], opponent.history[-1])",
            f"return D if last in [{', '.join(f'({a[0]}, {a[1]})' for a in pairs)}] else C",
        ]
    elif found := re.fullmatch(r"punish_(\d)_in_(\d)", name):
        purpose = f"Defect if {found[1]} of the opponent's last {found[2]} moves were defections."
        body = [f"return D if opponent.history[-{found[2]}:].count(D) >= {found[1]} else C"]
    elif found := re.fullmatch(r"settle_(plus|minus)_(\d+)", name):
        margin = f"{'+' if found[1] == 'plus' else '-'} {found[2]}"
        purpose = "Return a defection only while the opponent is ahead in defections."
        body = [
            f"ahead = opponent.defections > self.defections {margin}".removesuffix(" + 0"),
            "return opponent.history[-1] if ahead and self.history else C",
        ]
    elif found := re.fullmatch(r"steal_every_(\d+)", name):
        purpose = f"Tit for tat, but defect after {found[1]} turns of our own cooperation."
        body = [
            f"due = D not in self.history[-{found[1]}:]",
            "return D if due or D in opponent.history[-1:] else C",
        ]
    else:
        return None
    lines = [f'"""{purpose}"""', *body]
    return f"def {name}(self, opponent):\n" + "".join(f"    {line}\n" for line in lines)


def until(first: str, defections: int, then: str) -> str:
    return first if first == then else f"{first}_until_{defections}_then_{then}"


def without_repeats(script: str, plan: str | None, turn: int) -> str:
    """The script without the moves at its end that the plan would make anyway."""
    fixed = {"cooperate": "C", "defect": "D"}.get(plan or "", (plan or "").removeprefix("cycle_"))
    if re.fullmatch("[CD]+", fixed):
        while script and script[-1] == fixed[(turn + len(script) - 1) % len(fixed)]:
            script = script[:-1]
    return script


def _named(name: str) -> str:
    return _NICKNAMES.get(name, name)


def _cycle(pattern: str, turn: int) -> str:
    """The plan that begins `pattern` on this turn."""
    pattern = pattern[: (pattern * 2).index(pattern, 1)]
    shift = -turn % len(pattern)
    return _named(f"cycle_{pattern[shift:]}{pattern[:shift]}")


def drawn(rng: random.Random, turn: int, wide: bool, cycles: float = 8) -> str:
    """Short descriptions are drawn more often. `cycles` weighs those against 9 for the rest."""
    size = rng.choice((1, 2, 2, 3, 3, 4, 5, 6) if wide else (1, 1, 1, 2, 2, 3))
    window = rng.randint(2, 5)
    margin = rng.randint(0, 4 if wide else 2)
    return rng.choices(
        [
            _cycle("".join(rng.choices("CD", k=size)), turn),
            "tit_for_tat",
            _named(f"reply_{''.join(rng.choices('CD', k=4))}"),
            f"punish_{rng.randint(1, window)}_in_{window}",
            f"settle_{rng.choice(('plus', 'minus')) if margin else 'plus'}_{margin}",
            f"steal_every_{rng.randint(1, 20 if wide else 6)}",
        ],
        weights=(cycles, 1, 3, 2, 2, 1),
    )[0]


def fitted(rest: Moves, turn: int) -> list[str]:
    """A cycle and a memory-one plan that, begun on `turn`, come close to these outcomes."""
    own = rest >> 1
    cycles = []
    for period in range(1, min(LONGEST_CYCLE, len(own)) + 1):
        table = own[: len(own) // period * period].reshape(-1, period)
        pattern = table.mean(0) > 0.5
        cycles.append(((table != pattern).mean() + 0.005 * period, pattern.tolist()))
    cycle = "".join("CD"[move] for move in min(cycles)[1])
    votes = np.bincount(2 * rest[:-1] + own[1:], minlength=8).reshape(4, 2).tolist()
    # Where the trace has no example, it returns the opponent's move.
    reply = "".join("CD"[d > c if c + d else at & 1] for at, (c, d) in enumerate(votes))
    return [_cycle(cycle, turn), _named(f"reply_{reply}")]
