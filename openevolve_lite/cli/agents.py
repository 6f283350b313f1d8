"""`ask`, `try` and `tell`: a person or a coding agent as the mutator."""

import shlex
import sys
import time
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import options, terminal
from openevolve_lite.commands.blocking import wait_for
from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import UsageError
from openevolve_lite.programs.folding import fold
from openevolve_lite.search.running.observer import Observer, RunProgress

if TYPE_CHECKING:
    from openevolve_lite.search.mutators.llm.verdict import Verdict
    from openevolve_lite.search.running.external import Aftermath, Session

# One worker is ready soonest, and one reply gives little to do.
Workers = Annotated[int, Option(min=1, help="Processes. More help only a slow evaluator.")]
_CHANGES_SHOWN = 12


class _Progress:
    """Says now and then that the run is at work, so that a long tuning is not taken for a hang."""

    def __init__(self) -> None:
        self._first, self._due = 0, 0.0

    def __call__(self, progress: RunProgress) -> None:
        self._first = self._first or progress.steps
        steps = progress.steps - self._first + 1
        # A few steps follow every reply, and are not worth a line.
        if steps > 6 and time.monotonic() >= self._due:
            self._due = time.monotonic() + terminal.PLAIN_LINE_SECONDS
            terminal.note(f"Tuning and scoring: {steps} steps, best {progress.best_score:.4f}")


def ask(
    folder: options.Run,
    config: options.ConfigFile = None,
    seed: Annotated[int | None, Option(help="The seed of a new run.")] = None,
    workers: Workers = 1,
) -> None:
    """Print a run's next prompt, for `tell` to answer. Starts the run if it is new."""
    from openevolve_lite.search import store
    from openevolve_lite.search.running import run

    if not (folder / store.FILE).exists():
        settings = options.read_config(config).changed(random_seed=seed)
        run.create(folder, settings, written=settings.written)
    elif config or seed is not None:
        terminal.note(f"{folder} has begun, so it keeps its own config and seed.")
    with _session(folder, workers) as session:
        question = wait_for(session.ask())
    terminal.say(f"{question.system}\n\n{question.prompt}")


def try_(
    folder: options.Run,
    draft: Annotated[
        Path, Argument(metavar="FILE", help="A reply or a whole program; - for standard input.")
    ],
    case: Annotated[
        list[str] | None, Option(help="Show this case's trace. Give it again for more.")
    ] = None,
    workers: Workers = 1,
    as_json: options.Json = False,
) -> None:
    """Score a draft against the program in the run's prompt, and record nothing."""
    text = _read(draft)
    with _session(folder, workers, on_copy=True) as session:
        verdict, traces = wait_for(session.rehearse(text, draft.suffix, case or ()))
    if as_json:
        return terminal.say_json(asdict(verdict) | {"traces": [each._asdict() for each in traces]})
    _show(verdict, "Draft")
    for trace in traces:
        terminal.say(f"{trace.case}, on the latest seed:")
        terminal.say(f"  parent {trace.parent_score:.3f}: {fold(trace.parent, sys.maxsize)}")
        if trace.draft_score is not None:
            terminal.say(f"  draft  {trace.draft_score:.3f}: {fold(trace.draft, sys.maxsize)}")


def tell(
    folder: options.Run,
    reply: Annotated[
        Path,
        Argument(metavar="REPLY_FILE", help="The answer to the last `ask`; - for standard input."),
    ],
    author: Annotated[str, Option(help="Who replied, for the lineage.")] = "",
    workers: Workers = 1,
    as_json: options.Json = False,
) -> None:
    """Apply and score a reply to the last prompt, and say what it changed."""
    from openevolve_lite.commands import runs
    from openevolve_lite.llm.reply import storable_text

    said: list[Aftermath] = []

    def announce(verdict: "Verdict", aftermath: "Aftermath") -> None:
        said.append(aftermath)
        if as_json:
            terminal.say_json(asdict(verdict) | asdict(aftermath))
        else:
            _show(verdict, "Program")
            if aftermath.repair:
                terminal.say("The next prompt shows the fault, for one attempt to mend it.")
            terminal.say(f"The best so far is {_best(aftermath)}.")
            terminal.say(f"Iterations so far: {aftermath.iterations:,}.")
        sys.stdout.flush()

    # The reply is read before the run is locked, since `ask | agent | tell` starts both at once.
    text = _read(reply)
    with _session(folder, workers) as session:
        last = wait_for(session.tell(text, storable_text(author), announce))
    runs.refresh_report(folder)
    if last.best_program != said[0].best_program:
        terminal.note(f"After tuning and more seeds, the best is {_best(last)}.")
    if not as_json:
        terminal.say(f"Next: openevolve-lite ask {shlex.quote(str(folder))}")


def _session(
    folder: Path, workers: int, on_copy: bool = False
) -> "AbstractContextManager[Session]":
    from openevolve_lite.commands import runs
    from openevolve_lite.search.running.external import Session
    from openevolve_lite.search.running.start import Crew

    opened = Session.on_copy if on_copy else Session.on
    observer = Observer(terminal.note, _Progress())
    return opened(folder, runs.stored_config(folder), observer, Crew(workers))


def _read(path: Path) -> str:
    from openevolve_lite.llm.reply import MAX_REPLY_CHARACTERS, storable_text

    if path != Path("-"):
        text = read_text(path, MAX_REPLY_CHARACTERS)
    elif len(data := sys.stdin.buffer.read(MAX_REPLY_CHARACTERS + 1)) > MAX_REPLY_CHARACTERS:
        raise UsageError(f"The reply is larger than the limit of {MAX_REPLY_CHARACTERS:,} bytes.")
    else:
        try:
            text = data.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError as error:
            raise UsageError("Standard input is not UTF-8 text.") from error
    if not text.strip():
        where = "Standard input" if path == Path("-") else path
        raise UsageError(f"{where} is empty. Give your reply to the prompt there.")
    return storable_text(text)


def _show(verdict: "Verdict", noun: str) -> None:
    from openevolve_lite.search.mutators.llm.ideas import earnings

    if found := verdict.comparison:
        terminal.say(
            f"{noun} {verdict.step} scores {found.after:.4f}: "
            f"{_gain(found.gain, found.standard_error)} against its parent, "
            f"program {verdict.parent}, on the same seeds."
        )
        largest = sorted(found.changes, key=lambda each: -abs(each.by))[:_CHANGES_SHOWN]
        if rows := [
            [each.case, f"{each.before:.3f}", f"{each.after:.3f}", f"{each.by:+.3f}"]
            for each in found.changes
            if each in largest
        ]:
            terminal.say_table(["case", ">parent", ">child", ">change"], rows)
        if found.changes or found.unchanged:
            better = sum(each.by > 0 for each in found.changes)
            rest = " The table has the largest changes, and --json all of them."
            terminal.say(
                f"Better on {better}, worse on {len(found.changes) - better}, "
                f"the same on {found.unchanged}.{rest if len(found.changes) > len(rows) else ''}"
            )
    else:
        terminal.say(f"{noun} {verdict.step} failed. {verdict.error}")
    for child in verdict.children:
        if child.worths:
            terminal.say(f"Statistics of {noun.lower()} {child.step}: {earnings(child.worths)}.")
    if verdict.children[1:]:
        terminal.say("Each variant against the parent:")
        for child in verdict.children:
            failure = f"failed ({child.error})"
            result = failure if child.gain is None else _gain(child.gain, child.standard_error)
            terminal.say(f"  {noun} {child.step}, {result}: {child.idea}")


def _gain(gain: float, standard_error: float | None) -> str:
    return f"{gain:+.4f}" + ("" if standard_error is None else f" ± {standard_error:.4f}")


def _best(aftermath: "Aftermath") -> str:
    return f"program {aftermath.best_program}: {aftermath.best_score:.4f}"


try_.__name__ = "try"
COMMANDS = [ask, try_, tell]
