"""The `check` command."""

from typing import Annotated

import typer

from openevolve_lite.cli import options, terminal


def check(
    paths: Annotated[list[str], typer.Argument(help="Players' files, or folders of them.")],
    config: options.ConfigFile = None,
) -> None:
    """Run the `Expect` lines in players' comments."""
    from openevolve_lite.commands.arena.check import check_files

    verdicts = []
    for finding in check_files(paths, config, terminal.note):
        verdicts.append(finding.verdict)
        terminal.say(f"{finding.verdict:4}  {finding.detail}")
    terminal.say(f"{verdicts.count('ok')} passed, {verdicts.count('FAIL')} failed.")
    if "FAIL" in verdicts:
        raise typer.Exit(1)


COMMANDS = [check]
