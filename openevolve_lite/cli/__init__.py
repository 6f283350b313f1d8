"""The command line: the only place that prints. `application` lists the commands."""

import sys


def main(arguments: list[str] | None = None) -> None:
    # Nothing slow is imported before this, so that Ctrl-C at the very start is caught too.
    try:
        from openevolve_lite.cli import application

        application.run(arguments)
    except BaseException as error:
        if not (interrupt := _interrupt_behind(error)):
            raise
        print("Interrupted.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        sys.exit(130)


def _interrupt_behind(error: BaseException | None) -> KeyboardInterrupt | None:
    """Typer turns Ctrl-C into a silent exit, and a library that is loading into an error."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error if isinstance(error, KeyboardInterrupt) else None
