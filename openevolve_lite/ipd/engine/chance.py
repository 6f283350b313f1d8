"""A kernel's random numbers: the same, draw for draw, as `axelrod.RandomGenerator` gives.

That is NumPy's Mersenne Twister. Here its state is renewed a word at a time, as it is used.
"""

from openevolve_lite.ipd.engine.addresses import Seat
from openevolve_lite.ipd.engine.compiling import inlined

TWISTER_WORDS = 624
_SHIFT = 397
_WORD_MASK = 0xFFFFFFFF


@inlined
def word(me: Seat) -> int:
    """32 random bits."""
    state = me.twister
    if me.draws == 0:
        last = state[0] = me.seed
        for at in range(1, TWISTER_WORDS):
            last = state[at] = (1812433253 * (last ^ last >> 30) + at) & _WORD_MASK
    at = me.draws % TWISTER_WORDS
    me.draws += 1
    joined = state[at] & 0x80000000 | state[(at + 1) % TWISTER_WORDS] & 0x7FFFFFFF
    bits = state[(at + _SHIFT) % TWISTER_WORDS] ^ joined >> 1 ^ 0x9908B0DF * (joined & 1)
    state[at] = bits
    bits ^= bits >> 11
    bits ^= bits << 7 & 0x9D2C5680
    bits ^= bits << 15 & 0xEFC60000
    return bits ^ bits >> 18


@inlined
def random(me: Seat) -> float:
    """A number from 0 to below 1."""
    return ((word(me) >> 5) * 2**26 + (word(me) >> 6)) / 2**53


@inlined
def random_move(me: Seat, cooperation: float) -> int:
    """Cooperate with this chance. As in axelrod, a certain move uses up no draw."""
    if cooperation == 0 or cooperation == 1:
        return 1 - int(cooperation)
    return int(random(me) >= cooperation)


@inlined
def random_below(me: Seat, limit: int) -> int:
    """A whole number from 0 to below `limit`, as NumPy's `randint` draws it."""
    mask = 0
    while mask < limit - 1:
        mask = 2 * mask + 1
    while mask:
        drawn = word(me) & mask
        if drawn < limit:
            return drawn
    return 0


@inlined
def random_seed(me: Seat) -> int:
    """A seed for another generator."""
    while True:
        drawn = word(me)
        if drawn < _WORD_MASK:
            return drawn
