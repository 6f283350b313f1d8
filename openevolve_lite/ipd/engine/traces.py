"""Matches as text: a letter a turn, named after the payoff that the candidate got."""

import numpy as np

from openevolve_lite.ipd.players.player import Moves

LETTERS = "RSTP"
LEGEND = (
    "One letter a turn: R both cooperated, S only we cooperated, T only we defected, "
    "P both defected. (RT)x9 is RT nine times."
)
_TO_LETTERS = bytes.maketrans(bytes(range(5)), b"RSTP.")
_TO_OUTCOMES = bytes.maketrans(b"RSTP.", bytes(range(5)))


def encode(outcomes: Moves) -> list[str]:
    """For each opponent, its repetitions a line each."""
    opponents, repetitions, turns = outcomes.shape
    text = outcomes.tobytes().translate(_TO_LETTERS).decode()
    matches = [text[at : at + turns].rstrip(".") for at in range(0, len(text), turns)]
    if repetitions == 1:
        return matches
    return ["\n".join(matches[at * repetitions :][:repetitions]) for at in range(opponents)]


def decode(matches: list[str], turns: int) -> Moves:
    """The outcomes by match and turn, cut or padded with ENDED to `turns`."""
    text = "".join([match[:turns].ljust(turns, ".") for match in matches])
    return np.frombuffer(text.encode().translate(_TO_OUTCOMES), np.uint8).reshape(-1, turns)
