"""Matches as text: a letter a turn, named after the payoff that the candidate got."""

import numpy as np

from openevolve_lite.ipd.engine.matches import STEERED, Played
from openevolve_lite.ipd.players.player import Moves

LETTERS = "RSTP"
LEGEND = (
    "One letter a turn: R both cooperated, S only we cooperated, T only we defected, "
    "P both defected. (RT)x9 is RT nine times."
)
NOISE_LEGEND = "A small letter means that noise flipped our move, and a ' after it, theirs."
# By flip and outcome.
_MARKED = [form.format(it, it.lower()) for form in ("{0}", "{0}'", "{1}", "{1}'") for it in LETTERS]
_TO_LETTERS = bytes.maketrans(bytes(range(5)), b"RSTP.")
_TO_OUTCOMES = bytes.maketrans(b"RSTP.", bytes(range(5)))


def letters(played: Played, match: int) -> str:
    outcomes = played.trace(match)
    if not played.matches.rules.noise:
        return outcomes.translate(_TO_LETTERS).decode()
    # A move that was made for us is not marked.
    flips = played.matches.luck.flips[match].tolist()
    marks = (flip & 1 if flip >= STEERED else flip for flip in flips)
    return "".join([_MARKED[4 * flip + it] for flip, it in zip(marks, outcomes, strict=False)])


def encode(played: Played) -> list[str]:
    """For each opponent, its repetitions a line each."""
    if played.matches.rules.noise or played.matches.rules.prob_end:
        texts = [letters(played, match) for match in range(len(played.matches))]
    else:
        text, turns = played.outcomes.tobytes().translate(_TO_LETTERS), played.outcomes.shape[1]
        texts = [text[at : at + turns].decode() for at in range(0, len(text), turns)]
    each = played.matches.repetitions
    return ["\n".join(texts[at : at + each]) for at in range(0, len(texts), each)]


def decode(matches: list[str], turns: int) -> Moves:
    """The outcomes by match and turn, cut or padded with ENDED to `turns`."""
    text = "".join([match.upper().replace("'", "")[:turns].ljust(turns, ".") for match in matches])
    return np.frombuffer(text.encode().translate(_TO_OUTCOMES), np.uint8).reshape(-1, turns)
