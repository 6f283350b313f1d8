"""The two attributes by which axelrod tells players apart and sorts them."""

import hashlib
import re
from collections.abc import Iterable


def name_line(stem: str, content: str) -> str:
    """A Moran process takes players of one name for one kind, so the name follows the content."""
    return f'name = "{stem} {hashlib.blake2b(content.encode(), digest_size=3).hexdigest()}"'


def stem_of(name: str) -> str:
    """A name without the digest that `name_line` gave it."""
    return re.sub(r" [0-9a-f]{6}$", "", name)


def classifier_lines(stochastic: bool, uses: Iterable[str]) -> list[str]:
    """`uses` names the match attributes that the player reads. It may read its whole history."""
    names = ", ".join(f'"{name}"' for name in sorted(uses))
    return [
        "classifier = {",
        '    "memory_depth": float("inf"),',
        f'    "stochastic": {stochastic},',
        f'    "makes_use_of": {f"{{{names}}}" if names else "set()"},',
        '    "long_run_time": False,',
        '    "inspects_source": False,',
        '    "manipulates_source": False,',
        '    "manipulates_state": False,',
        "}",
    ]
