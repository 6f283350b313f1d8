"""Matches as text: a letter a turn, named after the payoff that the candidate got."""

import re

import numpy as np

from openevolve_lite.ipd.player import Moves

LETTERS = "RSTP"
LEGEND = (
    "One letter a turn: R both cooperated, S only we cooperated, T only we defected, "
    "P both defected. (RT)x9 is RT nine times."
)
_TO_LETTERS = bytes.maketrans(bytes(range(5)), b"RSTP.")
_TO_OUTCOMES = bytes.maketrans(b"RSTP.", bytes(range(5)))
_REPEAT = re.compile(r"(.{1,8}?)\1{3,}")


def encode(outcomes: Moves) -> list[str]:
    """For each opponent, its repetitions with a space between them."""
    opponents, repetitions, turns = outcomes.shape
    text = outcomes.tobytes().translate(_TO_LETTERS).decode()
    matches = [text[at : at + turns].rstrip(".") for at in range(0, len(text), turns)]
    if repetitions == 1:
        return matches
    return [" ".join(matches[at * repetitions :][:repetitions]) for at in range(opponents)]


def decode(matches: list[str], turns: int) -> Moves:
    """The outcomes by match and turn, cut or padded with ENDED to `turns`."""
    text = "".join([match[:turns].ljust(turns, ".") for match in matches])
    return np.frombuffer(text.encode().translate(_TO_OUTCOMES), np.uint8).reshape(-1, turns)


def fold(trace: str, width: int = 110) -> str:
    """The first match of a trace, with its repeats folded and its middle cut to fit."""

    def repeat(found: re.Match[str]) -> str:
        short = f" ({found[1]})x{len(found[0]) // len(found[1])} "
        return short if len(short) <= len(found[0]) else found[0]

    text = " ".join(_REPEAT.sub(repeat, trace.partition(" ")[0]).split())
    return text if len(text) <= width else f"{text[: width - 25]} ... {text[-20:]}"
