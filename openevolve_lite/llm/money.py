"""How a cost is written, so that every command and page shows the same figure."""

import math


def dollars(cost: float) -> str:
    """A cost in cents, or with two significant digits if cents would hide it."""
    places = 2 if cost >= 0.1 or cost <= 0 else max(4, 1 - math.floor(math.log10(cost)))
    return f"${cost:,.{places}f}"
