"""Calls an evaluator in the worker itself, where it stays loaded."""

import ast
import functools
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.search.compat import stand_in
from openevolve_lite.search.evaluating import module, results
from openevolve_lite.search.evaluating.hooks import HOOKS


@functools.lru_cache(maxsize=8)
def confines_candidate(source: str) -> bool:
    """Whether the file says `CONFINES_CANDIDATE = True` at its top level. It is not run."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return False  # Loading it will give the reason.
    says = False
    for each in statements:
        if isinstance(each, ast.Assign | ast.AnnAssign):
            targets = each.targets if isinstance(each, ast.Assign) else [each.target]
            if "CONFINES_CANDIDATE" in map(ast.unparse, targets):
                says = isinstance(each.value, ast.Constant) and each.value.value is True
    return says


class TrustedEvaluator:
    def __init__(self, path: str, source: str) -> None:
        self._path = path
        if not stand_in.installed():
            sys.path.append(str(stand_in.FOLDER))
        with self._guarded():
            self._functions = module.functions(module.load(path, source), hooks_by_name=True)
        self.interface = module.interface(self._functions)

    def call(self, name: str, arguments: Sequence[object], named: Mapping[str, object]) -> Any:
        with self._guarded():
            returned = self._functions[name](*arguments, **named)
            return returned if name in HOOKS else results.normalise(returned)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (CandidateError, UsageError, WorkError):
            raise
        except Exception as error:
            trace = traceback.format_exc(limit=-3).strip()
            raise WorkError(f"The evaluator {self._path} failed.\n{trace}") from error


loaded = functools.lru_cache(maxsize=8)(TrustedEvaluator)
