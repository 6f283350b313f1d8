"""Calls an evaluator in a sandbox of its own. A candidate runs there too, so nothing is trusted."""

import functools
import os
import pickle
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.sandbox import Access, Child, Zygote
from openevolve_lite.search.compat import stand_in
from openevolve_lite.search.evaluating import denials, libraries, results
from openevolve_lite.search.evaluating.grants import Grants
from openevolve_lite.search.evaluating.hooks import HOOKS
from openevolve_lite.search.settings import SearchConfig

MAX_ANSWER_BYTES = 8 << 20
# Large libraries take long to import, and that is no candidate's fault.
_IMPORT_SECONDS = 120
_LAST_WORDS = 400
_GUEST = "openevolve_lite.search.evaluating.guest"

_zygote = functools.cache(Zygote)
_INTERFACE = TypeAdapter(dict[str, list[str]])
_STRICT = ConfigDict(val_json_bytes="base64", allow_inf_nan=False)


@functools.cache
def _answer_of(name: str) -> TypeAdapter[Any]:
    """In a tuple, since a bare dataclass takes no config."""
    kind = HOOKS[name].returns | None if name in HOOKS else EvaluationResult
    return TypeAdapter(tuple[kind], config=_STRICT)  # type: ignore[valid-type]


class ConfinedEvaluator:
    """An evaluator, loaded in a child. It serves one evaluation, or one call of a hook."""

    def __init__(self, child: Child, home: Path, config: SearchConfig, grants: Grants) -> None:
        self._child, self._home, self._config, self._grants = child, home, config, grants
        self.interface: Mapping[str, list[str]] = {}

    def load(self, path: str, source: str, import_path: list[str]) -> None:
        try:
            self.interface = _INTERFACE.validate_json(self._ask(path, source, import_path))
        except CandidateError as error:
            raise WorkError(f"The evaluator {path} cannot be imported.\n{error.message}") from error

    def call(self, name: str, arguments: Sequence[object], named: Mapping[str, object]) -> Any:
        self._child.allow(self._config.evaluator.timeout)
        answer = self._ask(name, arguments, named)
        try:
            [returned] = _answer_of(name).validate_json(b"[%b]" % answer)
        except ValidationError as error:
            problem = error.errors()[0]["msg"]
            raise CandidateError("protocol", f"{name} gave a wrong value: {problem}") from error
        if not isinstance(returned, EvaluationResult):
            return returned
        result = results.normalise(returned)
        # Most evaluators catch every exception, and report or print it beside a low score.
        said = "\n".join(map(str, [*result.metrics.values(), *result.artifacts.values()]))
        if advice := denials.advice(f"{said}\n{self._printed}", self._config, self._grants):
            result.artifacts[results.DENIAL] = advice
        return result

    @property
    def _printed(self) -> str:
        return self._steady(self._child.output)

    def _steady(self, text: str) -> str:
        """The folder's random name would make a run's prompts differ each time."""
        return text.replace(str(self._home), "<scratch>")

    def _ask(self, *request: object) -> bytes:
        try:
            answer = self._child.ask(pickle.dumps(request))
        except CandidateError as error:
            raise CandidateError(error.kind, self._explained(error)) from error
        if len(answer) > MAX_ANSWER_BYTES:
            raise CandidateError("output", f"Its result has over {MAX_ANSWER_BYTES >> 20} MB.")
        return self._steady(answer.decode(errors="replace")).encode()

    def _explained(self, error: CandidateError) -> str:
        message = self._steady(error.message)
        if error.kind in ("exit", "crash") and (printed := self._printed.strip()):
            message += f" It printed: {printed[-_LAST_WORDS:]}"
        if limit := {"timeout": "evaluator.timeout", "memory": "sandbox.memory_mb"}.get(error.kind):
            return f"{message} The limit is {limit}."
        advice = denials.advice(f"{message}\n{self._printed}", self._config, self._grants)
        return f"{message}\n{advice}".strip()


@contextmanager
def opened(
    path: str, source: str, config: SearchConfig, grants: Grants, home: Path
) -> Iterator[ConfinedEvaluator]:
    """`home` is its scratch folder. Leaving the context ends all that the evaluator started."""
    with ExitStack() as stack:
        real = stand_in.installed()
        access = Access(
            read=[*grants.read, *([real] if real else [])],
            browse=[*grants.browse, *([real.parent] if real else [])],
            write=[home, *config.sandbox.write],
            env=_environment(home, grants, [] if real else [str(stand_in.FOLDER)]),
            network=config.sandbox.network,
            subprocesses=True,
            cwd=_working_folder(Path(path).parent, home, config.sandbox.write),
            keeps_output=True,
        )
        zygote = _zygote(_GUEST, libraries.to_preload(path, source, grants.env))
        child = stack.enter_context(zygote.spawn("serve", config.sandbox, _IMPORT_SECONDS, access))
        if config.log_level == "debug":
            stack.callback(lambda: sys.stderr.write(child.output))
        evaluator = ConfinedEvaluator(child, home, config, grants)
        evaluator.load(path, source, [str(real.parent if real else stand_in.FOLDER)])
        yield evaluator


def _environment(home: Path, grants: Grants, import_path: list[str]) -> dict[str, str]:
    granted = {name: os.environ[name] for name in grants.env if name in os.environ}
    if import_path := [*filter(None, [granted.get("PYTHONPATH")]), *import_path]:
        granted["PYTHONPATH"] = os.pathsep.join(import_path)
    return {"HOME": str(home), "TMPDIR": str(home)} | granted


def _working_folder(project: Path, home: Path, writable: Sequence[str]) -> Path:
    """Links to the project's files, so that a relative path can both read those and write anew."""
    if any(project.resolve().is_relative_to(Path(each).resolve()) for each in writable):
        return project
    folder = home / "project"
    folder.mkdir()
    for entry in project.glob("*"):
        (folder / entry.name).symlink_to(entry)
    return folder
