"""The user's evaluator file, as the workers load and call it. See docs/evaluators.md."""

import functools
import inspect
import json
import sys
import tempfile
import traceback
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.evaluation import EvaluationResult, Relative
from openevolve_lite.search import results
from openevolve_lite.search.settings import SearchConfig


@dataclass(frozen=True)
class Evaluator:
    """Carries the file's text, since a worker may be on another machine."""

    path: str
    source: str
    config_json: str
    # Of the programs that it scores.
    suffix: str = ".py"

    @property
    def config(self) -> SearchConfig:
        return _parse(self.config_json)[1]

    def offers(self, hook: str) -> bool:
        return callable(getattr(_load(self.path, self.source), hook, None))

    def takes(self, parameter: str) -> bool:
        return parameter in _parameters(_load(self.path, self.source).evaluate)

    def call(self, hook: str, *arguments: object, **optional: object) -> Any:
        """Call one of the file's functions, with those of `optional` that it names."""
        function = getattr(_load(self.path, self.source), hook)
        offered = {"config": _parse(self.config_json)[0], **optional}
        wanted = {name: value for name, value in offered.items() if name in _parameters(function)}
        try:
            return function(*arguments, **wanted)
        except (CandidateError, UsageError, WorkError):
            raise
        except Exception as error:
            raise _broken(self.path) from error

    def evaluate(
        self, code: str, seed: int, rivals: dict[str, str], relatives: Sequence[Relative] = ()
    ) -> tuple[float, EvaluationResult]:
        with tempfile.TemporaryDirectory(prefix="openevolve-lite-") as folder:
            path = Path(folder, f"program{self.suffix}")
            path.write_text(code, encoding="utf-8")
            result = results.normalise(self.call("evaluate", str(path), seed=seed, rivals=rivals, relatives=relatives))
        return results.fitness(result.metrics, self.config.database.feature_dimensions), result


@functools.lru_cache(maxsize=8)
def _parse(config_json: str) -> tuple[dict[str, Any], SearchConfig]:
    return json.loads(config_json), SearchConfig.model_validate_json(config_json)


@functools.lru_cache(maxsize=64)
def _parameters(function: Callable[..., Any]) -> frozenset[str]:
    return frozenset(inspect.signature(function).parameters)


@functools.lru_cache(maxsize=8)
def _load(path: str, source: str) -> types.ModuleType:
    module = sys.modules["evaluator"] = types.ModuleType("evaluator")
    module.__file__ = path
    sys.path.insert(0, str(Path(path).parent))
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise _broken(path) from error
    if not callable(getattr(module, "evaluate", None)):
        raise UsageError(f"{path} must define a function evaluate(program_path).")
    return module


def _broken(path: str) -> WorkError:
    return WorkError(f"The evaluator {path} failed.\n{traceback.format_exc(limit=-3).strip()}")
