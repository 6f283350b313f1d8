"""The simple ways of playing that a rule can switch to. A plan's name spells out its code."""

import random
import re

import numpy as np

from openevolve_lite.ipd.game import OUTCOMES
from openevolve_lite.ipd.player import Moves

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
        purpose, move = _FIXED[name]
    elif found := re.fullmatch("cycle_([CD]{2,})", name):
        purpose = f"Repeat {found[1]}."
        move = f"({', '.join(found[1])})[len(self.history) % {len(found[1])}]"
    elif found := re.fullmatch("reply_([CD]{4})", name):
        pairs = [pair for pair, move in zip(OUTCOMES, found[1], strict=True) if move == "D"]
        return (
            f"def {name}(self, opponent):\n"
            f'    """Defect after {" or ".join(pairs)} (our move, then the opponent\'s)."""\n'
            "    last = self.history and (self.history[-1], opponent.history[-1])\n"
            f"    return D if last in [{', '.join(f'({a}, {b})' for a, b in pairs)}] else C\n"
        )
    elif found := re.fullmatch(r"punish_(\d)_in_(\d)", name):
        purpose = f"Defect if {found[1]} of the opponent's last {found[2]} moves were defections."
        move = f"D if opponent.history[-{found[2]}:].count(D) >= {found[1]} else C"
    elif found := re.fullmatch(r"settle_(plus|minus)_(\d+)", name):
        margin = f"self.defections {'+' if found[1] == 'plus' else '-'} {found[2]}".removesuffix(
            " + 0"
        )
        purpose = "Return a defection only while the opponent is ahead in defections."
        move = f"opponent.history[-1] if self.history and opponent.defections > {margin} else C"
    elif found := re.fullmatch(r"steal_every_(\d+)", name):
        purpose = f"Tit for tat, but defect after {found[1]} turns of our own cooperation."
        move = f"D if D in opponent.history[-1:] or D not in self.history[-{found[1]}:] else C"
    else:
        return None
    return f'def {name}(self, opponent):\n    """{purpose}"""\n    return {move}\n'


def _named(name: str) -> str:
    return _NICKNAMES.get(name, name)


def _cycle(pattern: str, turn: int) -> str:
    """The plan that begins `pattern` on this turn."""
    pattern = pattern[: (pattern * 2).index(pattern, 1)]
    shift = -turn % len(pattern)
    return _named(f"cycle_{pattern[shift:]}{pattern[:shift]}")


def drawn(rng: random.Random, turn: int, wide: bool) -> str:
    """Short descriptions are drawn more often."""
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
        weights=(8, 1, 3, 2, 2, 1),
    )[0]


def fitted(outcomes: Moves, turn: int) -> list[str]:
    """A cycle and a memory-one plan that come close to how a trace goes on from `turn`."""
    rest = outcomes[min(turn, len(outcomes) - 1) :]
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
