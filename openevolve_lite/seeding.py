"""Every random choice derives from a seed, a purpose and a position, so that runs repeat."""

import hashlib
import random


def derive_seed(*parts: int | str) -> int:
    """A 32-bit seed, the size that axelrod takes."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=4).digest())


def derive_rng(*parts: int | str) -> random.Random:
    return random.Random(repr(parts))
