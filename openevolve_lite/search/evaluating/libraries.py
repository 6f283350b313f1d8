"""Slow imports that are done once, in the process from which each evaluation is forked."""

import ast
import functools
import sys
from pathlib import Path

from openevolve_lite.search.compat import stand_in

# That process is not confined, so no file of the user's may load there. These also survive a
# fork, which libraries with a GPU or a thread pool of their own do not.
_KNOWN = ("axelrod", "numpy", "openevolve", "pandas", "scipy")


@functools.lru_cache(maxsize=8)
def to_preload(path: str, source: str, variables: tuple[str, ...]) -> tuple[str, ...]:
    """Those that the evaluator imports at its top level."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return ()
    # NumPy reads its number of threads when it is imported.
    if any("_THREADS" in each for each in (source, *variables)):
        return ()
    names = []
    for each in statements:
        if isinstance(each, ast.Import):
            names += [alias.name for alias in each.names]
        elif isinstance(each, ast.ImportFrom) and each.module and not each.level:
            names.append(each.module)
    own = {each.stem for each in Path(path).parent.glob("*")}
    wanted = set(_KNOWN) - own - (set() if stand_in.installed() else {"openevolve"})
    return tuple(name for name in names if name.partition(".")[0] in wanted)


def reseed() -> None:
    """Else every fork would draw the same numbers, as no fresh import does."""
    if generator := sys.modules.get("numpy.random"):
        generator.seed()
    if axelrod := sys.modules.get("axelrod"):
        for each in vars(axelrod).values():
            if isinstance(each, axelrod.RandomGenerator):
                each.seed(None)
