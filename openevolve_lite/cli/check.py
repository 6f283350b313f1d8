"""The `check` command, which runs the `Expect` lines in players' files."""

from typing import Annotated

import typer

from openevolve_lite.cli import options, terminal


def check(
    paths: Annotated[list[str], typer.Argument(help="Players' files, or folders of them.")],
    config: options.ConfigFile = None,
) -> None:
    """Run the `Expect` lines in players' comments."""
    from openevolve_lite.commands.arena import setting
    from openevolve_lite.ipd.arena.entrants import gather
    from openevolve_lite.ipd.arena.expectations import check_all

    entrants = gather(paths, files_only=True)
    _, sandbox = setting.read_sections(config, terminal.note)
    setting.note_gaps(entrants.entries, sandbox, terminal.note)
    verdicts = []
    for verdict, detail in check_all(entrants, sandbox):
        verdicts.append(verdict)
        terminal.say(f"{verdict:4}  {detail}")
    terminal.say(f"{verdicts.count('ok')} passed, {verdicts.count('FAIL')} failed.")
    if "FAIL" in verdicts:
        raise typer.Exit(1)


COMMANDS = [check]
