"""Numbers and untrusted text, as a page shows them."""

import math
import re

# Control characters, those that reorder text on screen, and those that UTF-8 cannot hold.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
NOTHING = "\N{EN DASH}"


def visible(text: str) -> str:
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def first_line(text: str) -> str:
    return text.partition("\n")[0]


def shortened(name: str, most: int) -> str:
    """On one line. The middle goes, since names of one family differ at their ends."""
    name = " ".join(visible(name).split())
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-((most - 1) // 2) :]}"


def figure(value: float | None, places: int = 4, sign: str = "") -> str:
    if value is None:
        return NOTHING
    spec = ".7g" if abs(value) >= 1e3 else ".2g" if 0 < abs(value) < 10**-places else f".{places}f"
    text = format(value, (sign if value else "") + spec)
    return text.replace("-", "\N{MINUS SIGN}")


def signed(value: float | None, places: int = 4) -> str:
    return figure(value, places, "+")


def whole(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float | None) -> str:
    """A share is called 0% or 100% only if it is."""
    if share is None:
        return NOTHING
    if 0 < share < 0.01:
        return f"{max(100 * share, 0.001):.2g}%"
    return f"{share if share == 1 else min(share, 0.999):.1%}".replace(".0%", "%")


def counted(number: float, noun: str) -> str:
    plural = {"match": "matches", "reply": "replies"}.get(noun, f"{noun}s")
    return f"{whole(number)} {noun if number == 1 else plural}"


def dollars(cost: float) -> str:
    """A cost in cents, or with two significant digits if cents would hide it."""
    places = 2 if cost >= 0.1 or cost <= 0 else max(4, 1 - math.floor(math.log10(cost)))
    return f"${cost:,.{places}f}"
