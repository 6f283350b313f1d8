"""Prints rules into a program of any format, and reads them back."""

import functools

from openevolve_lite.ipd.rules.formats import assembly, python
from openevolve_lite.ipd.rules.formats.layout import Layout
from openevolve_lite.ipd.rules.rule_list import RuleList


@functools.lru_cache(maxsize=64)
def layout_of(code: str, suffix: str) -> Layout | None:
    """None if the program's evolve-blocks do not allow rules in its place."""
    match suffix.lower():
        case ".py":
            return python.read(code)
        case ".asm":
            return assembly.read(code)
    return None


def exact_rules(code: str, suffix: str) -> RuleList | None:
    """The rules that a program is, if it does nothing else. Its inventions are still untrusted."""
    layout = layout_of(code, suffix) if "first rule that fits" in code else None
    return layout.rules if layout and layout.is_exact else None
