"""The engine, which alone plays matches: `played = play(player, matches)`.

Importing this package loads neither Numba nor axelrod. Playing does.
"""

from openevolve_lite.ipd.engine.matches import (
    FREE,
    Fault,
    Luck,
    Matches,
    Opponents,
    Played,
    pair_seeds,
)
from openevolve_lite.ipd.engine.playing import attempt, is_plain, plain_path, play

__all__ = [
    "FREE",
    "Fault",
    "Luck",
    "Matches",
    "Opponents",
    "Played",
    "attempt",
    "is_plain",
    "pair_seeds",
    "plain_path",
    "play",
]
