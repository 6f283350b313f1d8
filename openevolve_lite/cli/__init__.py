"""The command line: the only place that prints. `application` lists the commands."""

import sys


def main(arguments: list[str] | None = None) -> None:
    # Nothing slow is imported before this, so that Ctrl-C at the very start is caught too.
    try:
        from openevolve_lite.cli import application

        application.run(arguments)
    except BaseException as error:
        if isinstance(error, SystemExit) or not _is_interrupt(error):
            raise
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)


def _is_interrupt(error: BaseException | None) -> bool:
    """A library that is interrupted while it loads may raise an error of its own instead."""
    return bool(error) and (
        isinstance(error, KeyboardInterrupt) or _is_interrupt(error and error.__context__)
    )
