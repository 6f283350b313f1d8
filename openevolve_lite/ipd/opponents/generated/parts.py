"""What the kernels of generated opponents share: a quick coin, and runs of moves as numbers."""

from openevolve_lite.ipd.engine.kernel import Seat, inlined

# Outcomes as the generated player sees them.
BOTH_COOPERATED, DUPED, EXPLOITED, BOTH_DEFECTED = range(4)

# A count that no match reaches.
NEVER = 10**9


@inlined
def happens(me: Seat, chance: float) -> bool:
    """True with this chance. A certain event uses up no draw.

    It scrambles the seed and the count of draws. axelrod's generator would take as long to seed as
    the rest of a match takes to play, and these opponents have no original to agree with.
    """
    if chance <= 0 or chance >= 1:
        return chance >= 1
    me.draws += 1
    bits = (me.seed + me.draws * 0x9E3779B9) & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x21F0AAAD & 0xFFFFFFFF
    bits = (bits ^ bits >> 15) * 0x735A2D97 & 0xFFFFFFFF
    return bits ^ bits >> 15 < chance * 2**32


def scripts(words: str) -> tuple[int, ...]:
    """Runs of moves such as "DCC CD", each as one number. A dash is a run of no moves."""
    runs = [word.strip("-") for word in words.split()]
    return tuple(
        len(run) + sum(64 << at for at, letter in enumerate(run) if letter == "D") for run in runs
    )


@inlined
def length_of(script: int) -> int:
    return script & 63


@inlined
def move_of(script: int, turn: int) -> int:
    """Past its end, a script starts again."""
    return script >> 6 + turn % length_of(script) & 1
