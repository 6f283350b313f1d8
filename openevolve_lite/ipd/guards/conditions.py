"""What a guard rule can ask about a match: each test as Python text, and on traces as arrays."""

import functools
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from openevolve_lite.ipd.guards.matches import Indices, Mask, Matches, Numbers

# Takes the matches, the rows to look at and, for each, the number of turns played.
Measure = Callable[[Matches, Indices, Any], Numbers]
Test = Callable[[Matches, Indices, Any], Mask]

WINDOWS = (3, 5, 10, 20, 40)
LONGEST_ENDING = 4
_SIDES = {"opponent": "other", "self": "own"}

ANSWER_RATE = '''\
def answer_rate(self, opponent, move):
    """How often the opponent defected just after we played `move`."""
    answers = [it for ours, it in zip(self.history, opponent.history[1:]) if ours is move]
    return answers.count(D) / (len(answers) or 1)
'''


def _count(side: str, window: int | None = None) -> Measure:
    def measure(matches: Matches, rows: Indices, turn: Any) -> Numbers:
        counts = matches.running(side)
        before = counts[rows, np.maximum(0, turn - window)] if window else 0
        return np.asarray(counts[rows, turn] - before)

    return measure


def _debt(matches: Matches, rows: Indices, turn: Any) -> Numbers:
    return _count("other")(matches, rows, turn) - _count("own")(matches, rows, turn)


def _share(side: str) -> Measure:
    return lambda matches, rows, turn: _count(side)(matches, rows, turn) / (turn + 1)


def _answer_rate(move: str) -> Measure:
    def measure(matches: Matches, rows: Indices, turn: Any) -> Numbers:
        asked = np.maximum(0, turn - 1)
        defected = matches.running("own")[rows, asked]
        times = defected if move == "D" else asked - defected
        return np.asarray(matches.running(move)[rows, turn] / np.maximum(1, times))

    return measure


# In the order of preference, when several explain the same matches.
MEASURES: dict[str, Measure] = {
    **{f"{who}.defections": _count(side) for who, side in _SIDES.items()},
    "opponent.defections - self.defections": _debt,
    **{
        f"{who}.history[-{window}:].count(D)": _count(side, window)
        for window in WINDOWS
        for who, side in _SIDES.items()
    },
    **{f"{who}.defections / (turn + 1)": _share(side) for who, side in _SIDES.items()},
    **{f"self.answer_rate(opponent, {move})": _answer_rate(move) for move in "DC"},
}
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "==": operator.eq}
_THRESHOLD = re.compile(r"(.+) ([<>=]=) (-?\d{1,9}(?:\.\d+)?)")
_ENDING = re.compile(r"(opponent|self)\.history\[-(\d):\] == \[([CD](?:, [CD])*)\]")
_OPENING = re.compile(r'str\(opponent\.history\)\.startswith\("([CD]+)"\)')


def _letters(moves: Mask) -> str:
    return "".join(["D" if move else "C" for move in moves.tolist()])


def opening(matches: Matches, row: int, turns: int) -> str:
    return f'str(opponent.history).startswith("{_letters(matches.other[row, :turns])}")'


def endings(matches: Matches, row: int, turn: int) -> Iterator[str]:
    for size in range(1, min(turn, LONGEST_ENDING) + 1):
        for who, side in _SIDES.items():
            moves = _letters(getattr(matches, side)[row, turn - size : turn])
            yield f"{who}.history[-{size}:] == [{', '.join(moves)}]"


def thresholds(values: Numbers, most: int) -> list[float]:
    """Up to `most` cuts that split these values of a measure: each is the top of a lower part."""
    scaled = np.ceil(values * 20) / 20 if values.dtype.kind == "f" else values
    cuts = sorted(set(scaled.tolist()))[:-1]
    if len(cuts) > most:
        cuts = [cuts[round(at * (len(cuts) - 1) / (most - 1))] for at in range(most)]
    return cuts


@functools.lru_cache(maxsize=8192)
def test_of(text: str) -> Test | None:
    """None for a condition that was not written by the mutator."""
    if found := _ENDING.fullmatch(text):
        moves = found[3].split(", ")
        return (
            _pattern(_SIDES[found[1]], moves, at_end=True) if len(moves) == int(found[2]) else None
        )
    if found := _OPENING.fullmatch(text):
        return _pattern("other", list(found[1]), at_end=False)
    if (found := _THRESHOLD.fullmatch(text)) and found[1] in MEASURES:
        measure, compare, limit = MEASURES[found[1]], _COMPARISONS[found[2]], float(found[3])
        return lambda matches, rows, turn: compare(measure(matches, rows, turn), limit)
    return None


def _pattern(side: str, moves: list[str], at_end: bool) -> Test:
    wanted = np.array([move == "D" for move in moves])

    def test(matches: Matches, rows: Indices, turn: Any) -> Mask:
        played = getattr(matches, side)
        holds: Mask = np.broadcast_to(turn >= len(wanted), np.broadcast(rows, turn).shape)
        if not at_end:
            fits = len(wanted) <= played.shape[1]
            opens = np.asarray((played[:, : len(wanted)] == wanted).all(1))[rows] if fits else False
            return holds & opens
        for back, move in enumerate(wanted[::-1], 1):
            holds = holds & (played[rows, np.maximum(0, turn - back)] == move)
        return holds

    return test


def nudged(text: str, steps: int) -> str:
    """The condition with its threshold moved."""
    found = _THRESHOLD.fullmatch(text)
    if not found:
        return text
    limit = round(float(found[3]) + 0.05 * steps, 2) if "." in found[3] else int(found[3]) + steps
    return f"{found[1]} {found[2]} {limit}"


def merged(tests: tuple[str, ...]) -> list[str]:
    """With `x <= 3 and x >= 3` as `x == 3`, and nothing twice."""
    equal = {each for each in tests if " <= " in each and each.replace(" <= ", " >= ") in tests}
    rest = [each for each in tests if each.replace(" >= ", " <= ") not in equal]
    return list(dict.fromkeys(sorted(each.replace(" <= ", " == ") for each in equal) + rest))


def cost(text: str) -> int:
    """Ranks conditions by the time that Python takes over them."""
    return 2 * ("answer_rate" in text or "str(" in text) + (".count(" in text)
