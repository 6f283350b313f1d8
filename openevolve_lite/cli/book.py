"""The `book` command."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import options, terminal
from openevolve_lite.disk import outputs

if TYPE_CHECKING:
    from openevolve_lite.commands.book import BookedPlayer


def book(
    subject: Annotated[str, Argument(metavar="RUN|PROGRAM", help="The core: a winner or a file.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="By default RUN/book.py, or PROGRAM_book.py in this folder."),
    ] = None,
    config: options.ConfigFile = None,
    max_minutes: Annotated[float | None, Option(help="Plan for this long.")] = None,
    matches: Annotated[
        int | None, Option(min=1, help="Simulate so many matches. A seed then gives the same book.")
    ] = None,
    refit: Annotated[
        int,
        Option(min=0, metavar="ROUNDS", help="Then fit the core's rules to what the book leaves."),
    ] = 0,
    seed: Annotated[int, Option(min=0)] = 0,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Put an opening book for the field in front of a strategy."""
    from openevolve_lite.commands import scoring
    from openevolve_lite.commands.book import make_book

    core = scoring.subject_of(subject, config, terminal.note)
    entry, loaded, run = core.entry, core.config, core.run
    path = output or (run / "book.py" if run else Path(f"{_stem(entry.name)}_book.py"))
    outputs.claim(path, ".py", others=[subject])
    with terminal.progress("Planning, in percent") as advance:
        found = make_book(
            entry,
            loaded,
            seed=seed,
            matches=matches,
            max_minutes=max_minutes,
            refit=refit,
            workers=workers,
            scheduler=scheduler,
            progress=advance,
            notify=terminal.note,
        )
    outputs.save(path, found.code)
    if not found.lines:
        noisy = " With noise, a match soon leaves every line." if loaded.game.noise else ""
        terminal.note(f"A book brings nothing here, so this one is empty.{noisy}")
    if as_json:
        figures = {key: value for key, value in dataclasses.asdict(found).items() if key != "code"}
        terminal.say_json(figures | {"file": str(path)})
    else:
        _show(found, path, "after refitting" if refit else "with the book")


def _stem(name: str) -> str:
    return "".join(each if each.isalnum() else "_" for each in name)


def _show(found: BookedPlayer, path: Path, label: str) -> None:
    ending = "until the time was up" if found.out_of_time else "in all"
    terminal.say(f"{found.lines:,} lines, from {found.matches:,} simulated matches {ending}.")
    terminal.say("\nPayoff per turn, on seeds that the planning never saw:")
    rows = [
        ["the core alone", f"{found.core_score:.4f}", f"{found.core_unseen_score:.4f}"],
        [label, f"{found.score:.4f}", f"{found.unseen_score:.4f}"],
        ["with identity known, at least", f"{found.identity_known:.4f}", ""],
    ]
    terminal.say_table(["player", ">the field", ">unseen opponents"], rows)
    terminal.say(f"\nPlayer: {path}")


COMMANDS = [book]
