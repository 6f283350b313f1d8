"""The `check` command."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.errors import CandidateError

if TYPE_CHECKING:
    from openevolve_lite.ipd.players.sources import Entry
    from openevolve_lite.sandbox import SandboxSettings


def check(
    paths: Annotated[list[str], typer.Argument(help="Players' files, or folders of them.")],
    config: options.ConfigFile = None,
) -> None:
    """Run the `Expect` lines in players' comments."""
    from openevolve_lite.ipd.arena.entrants import gather

    entrants = gather(paths, files_only=True)
    sandbox = arena.sandbox_for(entrants.entries.values(), config)
    for reason in entrants.unreadable.values():
        terminal.say(f"FAIL  {reason}")
    verdicts = ["FAIL"] * len(entrants.unreadable)
    for path, entry in entrants.entries.items():
        for verdict, detail in _verdicts(path, entry, sandbox):
            verdicts.append(verdict)
            terminal.say(f"{verdict:4}  {detail}")
    terminal.say(f"{verdicts.count('ok')} passed, {verdicts.count('FAIL')} failed.")
    if "FAIL" in verdicts:
        raise typer.Exit(1)


def _verdicts(path: str, entry: Entry, sandbox: SandboxSettings) -> Iterator[tuple[str, str]]:
    from openevolve_lite.ipd.arena import expectations
    from openevolve_lite.ipd.players.sources import as_player

    try:
        player = as_player(entry, sandbox, expectations.SECONDS)
        tests = expectations.read_expectations(entry.content.decode(errors="replace"))
        if not tests:
            expectations.require_first_move(player)
            yield "none", f"{path} has no Expect lines"
    except CandidateError as error:
        yield "FAIL", f"{path}: {error}"
        return
    for test in tests:
        if difference := expectations.first_difference(player, test):
            yield "FAIL", f"{path}:{test.line}: {difference}"
        else:
            yield "ok", f"{path}:{test.line}"


COMMANDS = [check]
