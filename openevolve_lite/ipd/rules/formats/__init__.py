"""Prints rules into a program of any format, and reads them back."""

import functools

from openevolve_lite.ipd.rules.formats import assembly, python
from openevolve_lite.ipd.rules.formats.layout import Layout


@functools.lru_cache(maxsize=256)
def layout_of(code: str, suffix: str) -> Layout | None:
    """None if the program has no place for rules."""
    match suffix:
        case ".py":
            return python.read(code)
        case ".asm":
            return assembly.read(code)
    return None
