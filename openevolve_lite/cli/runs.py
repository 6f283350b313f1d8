"""`status` and `export`, which also read a run that is still going."""

import dataclasses

from openevolve_lite.cli import options, terminal


def status(folder: options.Run, as_json: options.Json = False) -> None:
    """Show how far a run is."""
    from openevolve_lite.cli import summary
    from openevolve_lite.search import history, store

    with store.opened(folder) as database, database.snapshot():
        found = history.status(database)
    if as_json:
        terminal.say_json(dataclasses.asdict(found))
    else:
        summary.show_status(found)


def export(folder: options.Run) -> None:
    """Print every step of a run as JSON Lines."""
    from openevolve_lite.search import store

    with store.opened(folder) as database:
        for step in database.export():
            terminal.say_json(step)


COMMANDS = [status, export]
