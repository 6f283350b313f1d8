"""The user's evaluator file, as the workers call it. See docs/reference/evaluators.md."""

import functools
import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

from openevolve_lite.disk import scratch
from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search.evaluating import cascade, confined, grants, results, trusted
from openevolve_lite.search.evaluating.grants import Grants
from openevolve_lite.search.evaluating.hooks import HOOKS
from openevolve_lite.search.evaluating.module import PLAIN, STAGES, Interface
from openevolve_lite.search.settings import SearchConfig

_Loaded = trusted.TrustedEvaluator | confined.ConfinedEvaluator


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
        return frozenset(_interface(self)).intersection([*HOOKS, "replay"])

    def takes(self, parameter: str) -> bool:
        """Whether a function that scores programs leaves this parameter to the search."""
        interface = _interface(self)
        if stages := self._stages(interface):
            return any(parameter in interface[name][1:] for name in stages)
        return parameter in interface["evaluate"][1:] and parameter not in self._arguments

    def call(self, hook: str, *arguments: object, program: str | None = None, **named: Any) -> Any:
        """The answer of a hook, which gets those of `named` that it names. None if there is none.

        With a `program`, its first argument is the path of a file with that code.
        """
        if hook not in self.hooks:
            return None
        with self.loaded(program) as (loaded, path):
            given = arguments if program is None else (path, *arguments)
            try:
                return loaded.call(hook, given, self._wanted(loaded, hook, given, named))
            except CandidateError as error:
                if HOOKS[hook].runs_programs:
                    raise
                raise WorkError(f"The evaluator {self.path} failed in {hook}.\n{error}") from error

    def evaluate(
        self, code: str, seed: int, rivals: dict[str, str]
    ) -> tuple[float, EvaluationResult]:
        with self.loaded(code) as (loaded, path):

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

    @contextmanager
    def loaded(self, program: str | None = None) -> Iterator[tuple[_Loaded, str]]:
        """The file, ready to be called, and the path of a file with the program."""
        with scratch.folder() as home:
            path = home / f"program{self.suffix}"
            path.write_text(program or "", encoding="utf-8")
            if trusted.confines_candidate(self.source):
                yield trusted.loaded(self.path, self.source), str(path)
            else:
                with confined.opened(self.path, self.source, self.config, self.grants, home) as it:
                    yield it, str(path)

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
    with evaluator.loaded() as (loaded, _):
        return loaded.interface
