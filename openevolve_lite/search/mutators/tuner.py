"""Tunes a program's numbers with CMA-ES, so that a model is paid for structure only.

A comment such as `# tune 0.1..0.9` marks a number on its line, and gives its range. Marked numbers
come first: the others are tuned only in a program that has no mark.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from openevolve_lite.search.mutators import tokens
from openevolve_lite.search.mutators.tokens import Token
from openevolve_lite.seeding import derive_rng

GENERATION = 6
SAMPLES = 4 * GENERATION
DIMENSIONS = 6
# A mark's range is so many of the optimiser's first steps wide.
_STEPS_IN_RANGE = 5
_BOUND = r"-?\d{1,15}(?:\.\d{1,20})?(?:e-?\d{1,2})?"
_MARK = re.compile(r"\btune\b(.*)", re.IGNORECASE)
_RANGE = re.compile(rf"({_BOUND}) *(?:\.\.\.?|to) *({_BOUND})|[\[(]({_BOUND}), *({_BOUND})[\])]")
_ENDS_IN_SIGN = re.compile(r"(?:[-+*/=<>(\[,:#]|\breturn) *-$")


@dataclass(frozen=True)
class Knob:
    """A number to tune, with its range if it is marked."""

    token: Token
    bounds: tuple[float, float] | None = None
    whole: bool = False

    def turned(self, steps: float) -> str:
        if self.bounds is None:
            text = tokens.shifted(self.token, steps)
            # A count or a divisor must not become zero.
            return "1" if text == "0" != self.token.text else text
        low, high = self.bounds
        value = float(self.token.text) + steps * (high - low) / _STEPS_IN_RANGE
        value = min(max(round(value) if self.whole else float(f"{value:.4g}"), low), high)
        return str(int(value)) if self.whole else repr(float(value))


def has_marks(code: str, suffix: str) -> bool:
    return bool(_marked(code, suffix))


def generation(code: str, suffix: str, seed: int, scores: Sequence[float | None]) -> list[str]:
    """The next samples. The optimiser's state follows from the seed and the earlier scores."""
    from cmaes import CMA  # It imports SciPy, which takes a second.
    from numpy import zeros

    rng = derive_rng(seed, "tuned numbers")
    # Probabilities and thresholds repay tuning more than counts do.
    knobs = sorted(
        _marked(code, suffix) or map(Knob, tokens.tokens(code, suffix, "number")),
        key=lambda knob: (
            not knob.bounds and (knob.token.is_whole, knob.token.text in ("0", "1")),
            rng.random(),
        ),
    )[:DIMENSIONS]
    optimiser = CMA(zeros(max(2, len(knobs))), sigma=1, seed=seed, population_size=GENERATION)
    points = [optimiser.ask() for _ in range(GENERATION)]
    for done in range(0, len(scores), GENERATION):
        losses = [1e30 if score is None else -score for score in scores[done : done + GENERATION]]
        optimiser.tell(list(zip(points, losses, strict=True)))
        points = [optimiser.ask() for _ in range(GENERATION)]
    moves = (zip(knobs, point, strict=False) for point in points)
    return [tokens.substitute(code, ((it.token, it.turned(by)) for it, by in row)) for row in moves]


@functools.lru_cache(maxsize=64)
def _marked(code: str, suffix: str) -> tuple[Knob, ...]:
    knobs: list[Knob] = []
    numbers: list[Token] = []
    for found in tokens.editable(code, suffix):
        if found["number"]:
            numbers.append(Token(*found.span(), found[0]))
        elif found["comment"] and (mark := _MARK.search(found[0])):
            line = code.rfind("\n", 0, found.start())
            quantities = set(tokens.tokens(code, suffix, "number"))
            on_line = [each for each in numbers if each.start > line]
            on_line.sort(key=lambda each: each not in quantities)
            knobs += _matched([_with_sign(code, each) for each in on_line], mark[1])
    return tuple(knobs)


def _matched(numbers: list[Token], ranges: str) -> Iterator[Knob]:
    """Each range takes the first free number that lies in it, or else the line's only number."""
    only = numbers[0] if len(numbers) == 1 else None
    for found in _RANGE.finditer(ranges):
        texts = [each for each in found.groups() if each]
        low, high = sorted(map(float, texts))
        number = next((each for each in numbers if low <= float(each.text) <= high), only)
        if number in numbers and number and low < high:
            numbers.remove(number)
            whole = all(each.lstrip("-").isdigit() for each in (number.text, *texts))
            yield Knob(number, (low, high), whole)


def _with_sign(code: str, number: Token) -> Token:
    if _ENDS_IN_SIGN.search(code, max(0, number.start - 20), number.start):
        return Token(number.start - 1, number.end, f"-{number.text}")
    return number
