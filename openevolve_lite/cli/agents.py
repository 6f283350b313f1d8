"""`ask` and `tell`: a person or a coding agent as the mutator."""

import dataclasses
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import options, terminal
from openevolve_lite.errors import UsageError
from openevolve_lite.files import read_text

if TYPE_CHECKING:
    from openevolve_lite.search.running.external import Verdict

# One worker is ready soonest, and one reply gives little to do.
Workers = Annotated[int, Option(min=1, help="Processes. More help only a slow evaluator.")]


def ask(
    folder: options.Run,
    config: options.ConfigFile = None,
    seed: Annotated[int | None, Option(help="The seed of a new run.")] = None,
    workers: Workers = 1,
) -> None:
    """Print a run's next prompt, for `tell` to answer. Starts the run if it is new."""
    from openevolve_lite.cli.progress import Notices
    from openevolve_lite.commands import runs
    from openevolve_lite.search import store

    if not (folder / store.FILE).exists():
        runs.begin_asking(folder, options.read_config(config).changed(random_seed=seed))
    elif config or seed is not None:
        terminal.note(f"{folder} has begun, so it keeps its own config and seed.")
    question = runs.ask(folder, Notices(), workers)
    terminal.say(f"{question.system}\n\n{question.prompt}")


def tell(
    folder: options.Run,
    reply: Annotated[Path, Argument(metavar="REPLY_FILE", help="The answer to the last `ask`.")],
    author: Annotated[str, Option(help="Who replied, for the lineage.")] = "",
    workers: Workers = 1,
    as_json: options.Json = False,
) -> None:
    """Apply and score a reply to the last prompt, and say what it changed."""
    from openevolve_lite.cli.progress import Notices
    from openevolve_lite.commands import runs
    from openevolve_lite.llm.reply import MAX_REPLY_CHARACTERS, storable_text

    runs.stored_config(folder)
    text = storable_text(read_text(reply, MAX_REPLY_CHARACTERS))
    if not text.strip():
        raise UsageError(f"{reply} is empty. Write your reply to the prompt there.")
    verdict = runs.tell(folder, text, storable_text(author), Notices(), workers)
    if as_json:
        terminal.say_json(dataclasses.asdict(verdict))
    else:
        _show(verdict)
        terminal.say(f"Next: openevolve-lite ask {shlex.quote(str(folder))}")


def _show(verdict: "Verdict") -> None:
    if found := verdict.comparison:
        terminal.say(
            f"Program {verdict.step} scores {found.after:.4f}: {found.after - found.before:+.4f} "
            f"against its parent, program {verdict.parent}."
        )
        if found.changes:
            rows = [
                [each.case, f"{each.before:.3f}", f"{each.after:.3f}", f"{each.by:+.3f}"]
                for each in found.changes
            ]
            terminal.say_table(["case", ">parent", ">child", ">change"], rows)
        if found.changes or found.unchanged:
            better = sum(each.by > 0 for each in found.changes)
            terminal.say(
                f"Better on {better}, worse on {len(found.changes) - better}, "
                f"the same on {found.unchanged}."
            )
    else:
        terminal.say(f"Step {verdict.step} failed. {verdict.error}")
    if verdict.children[1:]:
        terminal.say("Each variant against the parent:")
        for child in verdict.children:
            result = f"failed ({child.error})" if child.gain is None else f"{child.gain:+.4f}"
            terminal.say(f"  Program {child.step}, {result}: {child.idea}")
    if verdict.repair:
        terminal.say("The next prompt shows the failed program, for one attempt to mend it.")
    terminal.say(f"The best so far is program {verdict.best_program}: {verdict.best_score:.4f}.")
    terminal.say(f"Iterations so far: {verdict.iterations:,}.")


COMMANDS = [ask, tell]
