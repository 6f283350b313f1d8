"""The user's evaluator file, as the workers call it. See docs/reference/evaluators.md."""

import functools
import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Self

from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search.evaluating import cascade, confined, grants, results, trusted
from openevolve_lite.search.evaluating.grants import Grants
from openevolve_lite.search.evaluating.module import HOOKS, PLAIN, STAGES, Interface
from openevolve_lite.search.settings import SearchConfig

_Loaded = trusted.Trusted | confined.ConfinedEvaluator
# These hooks run a candidate, so a CandidateError from them is no fault of the evaluator's.
_RUN_CANDIDATES = ("mutate", "simplify", "advise", "fit")


@dataclass(frozen=True)
class Evaluator:
    """Carries the file's text, since a worker may be on another machine."""

    path: str
    source: str
    config_json: str
    # Of the programs that it scores.
    suffix: str = ".py"
    grants: Grants = field(default_factory=Grants)
    # Whether it takes no shortcut: by its `replay` hook, or within its task's `plain_path`.
    plain: bool = False

    @classmethod
    def of(
        cls, config: SearchConfig, source: str, suffix: str, notice: Callable[[str], None]
    ) -> Self:
        """Made where the keys are known, so that it can leave them all behind."""
        if trusted.confines_candidate(source):
            allowed = Grants(env=grants.variables(config, notice))
        else:
            allowed = grants.for_evaluator(config, notice)
        path = config.evaluator.file or ""
        grants.refuse_keys(config, path, source)
        return cls(path, source, config.model_dump_json(exclude={"llm"}), suffix, allowed)

    @property
    def config(self) -> SearchConfig:
        return _parse(self.config_json)[1]

    @property
    def hooks(self) -> frozenset[str]:
        return frozenset(_interface(self)).intersection(HOOKS)

    def takes(self, parameter: str) -> bool:
        """Whether a function that scores programs leaves this parameter to the search."""
        interface = _interface(self)
        if stages := self._stages(interface):
            return any(parameter in interface[name][1:] for name in stages)
        return parameter in interface["evaluate"][1:] and parameter not in self._arguments

    def call(self, hook: str, *arguments: object, **optional: object) -> Any:
        """Call one of the file's hooks, with those of `optional` that it names."""
        with self.opened() as loaded:
            try:
                return loaded.call(hook, arguments, self._wanted(loaded, hook, arguments, optional))
            except CandidateError as error:
                if hook in _RUN_CANDIDATES:
                    raise
                raise WorkError(f"The evaluator {self.path} failed in {hook}.\n{error}") from error

    def call_on(self, code: str, hook: str, *arguments: object, **optional: object) -> Any:
        """Call a hook whose first argument is the path of a program."""
        with self.opened() as loaded, loaded.holding(code, self.suffix) as path:
            given = [path, *arguments]
            return loaded.call(hook, given, self._wanted(loaded, hook, given, optional))

    def evaluate(
        self, code: str, seed: int, rivals: dict[str, str]
    ) -> tuple[float, EvaluationResult]:
        with self.opened() as loaded, loaded.holding(code, self.suffix) as path:

            def call(name: str) -> EvaluationResult:
                named = self._wanted(loaded, name, [path], {"seed": seed, "rivals": rivals})
                given = self._arguments if name == "evaluate" else {}
                result: EvaluationResult = loaded.call(name, [path], {**named, **given})
                return result

            stages = self._stages(loaded.interface) or ["evaluate"]
            if self.plain and "replay" in loaded.interface:
                stages = ["replay"]
            result = cascade.run(map(call, stages), self.config.evaluator.cascade_thresholds)
        return results.fitness(result, self.config.database.feature_dimensions), result

    def opened(self) -> AbstractContextManager[_Loaded]:
        if trusted.confines_candidate(self.source):
            return nullcontext(trusted.loaded(self.path, self.source))
        return confined.opened(self.path, self.source, self.config, self.grants)

    @property
    def _arguments(self) -> Mapping[str, object]:
        return self.config.evaluator.evaluator_args or {}

    def _stages(self, interface: Interface) -> list[str]:
        if "evaluate" not in interface:
            raise UsageError(f"{self.path} must define a function evaluate(program_path).")
        stages = STAGES if self.config.evaluator.cascade_evaluation else ()
        return list(itertools.takewhile(interface.__contains__, stages))

    def _wanted(
        self, loaded: _Loaded, name: str, given: Sequence[object], optional: Mapping[str, object]
    ) -> dict[str, object]:
        offered = {"config": _parse(self.config_json)[0], PLAIN: self.plain, **optional}
        return {key: offered[key] for key in loaded.interface[name][len(given) :] if key in offered}


@functools.lru_cache(maxsize=8)
def _parse(config_json: str) -> tuple[dict[str, Any], SearchConfig]:
    return json.loads(config_json), SearchConfig.model_validate_json(config_json)


@functools.lru_cache(maxsize=8)
def _interface(evaluator: Evaluator) -> Interface:
    with evaluator.opened() as loaded:
        return loaded.interface
