"""`serve` and `invite`."""

from importlib.util import find_spec
from pathlib import Path
from shlex import quote
from typing import Annotated

from typer import Argument, Option

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.cli.organise import ContestFolder, organise
from openevolve_lite.errors import UsageError

__all__ = ["COMMANDS", "organise"]


def serve(
    folder: Annotated[
        Path, Argument(metavar="DIR|RUN", help="A contest's folder, which may be new, or a run's.")
    ],
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    preset: arena.Preset = None,
    seed: Annotated[int | None, Option(min=0, help="The contest's seed; else it is drawn.")] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    config: options.ConfigFile = None,
) -> None:
    """Host a tournament that takes uploads, or show a run's report as the search goes on."""
    if not all(map(find_spec, ("starlette", "uvicorn", "python_multipart"))):
        raise UsageError("`serve` needs the server extra. In the checkout: pip install '.[server]'")
    from openevolve_lite.commands.arena import setting
    from openevolve_lite.ipd.game import Payoffs
    from openevolve_lite.server import serving
    from openevolve_lite.server.contest import organiser, schema
    from openevolve_lite.server.contest.store import ContestStore

    def listening(address: str) -> None:
        print(terminal.inert(f"Serving {folder} at {address}"), flush=True)

    if schema.holds_run(folder):
        if any(flag is not None for flag in (preset, seed, workers, scheduler, config)):
            terminal.note(f"{folder} holds a run, so only --host and --port apply.")
        serving.serve_run(folder, host, port, listening)
        return
    game, confinement = setting.read_sections(config, terminal.note)
    store = ContestStore(folder, create=True)
    if not store.entrants():
        terminal.note(
            f"{folder} holds no run, so it is served as a contest. Nobody is invited yet."
        )
    changes: dict[str, object] = {} if seed is None else {"seed": seed}
    if preset and preset.lower() != store.settings().choices.preset:
        changes["choices"] = setting.RuleChoices(preset.lower())
    if game.payoffs != Payoffs():
        changes["payoffs"] = game.payoffs
    conditions = organiser.configure(store, **changes).conditions
    setting.note_unused(game, conditions, terminal.note)
    terminal.note(
        f"Each pair plays {conditions}.\n"
        f"Links for entrants:  openevolve-lite invite {quote(str(folder))} NAME ...\n"
        f"The organiser's own: openevolve-lite organise link {quote(str(folder))}"
    )
    serving.serve_contest(store, host, port, confinement, workers, scheduler, listening)


def invite(
    folder: ContestFolder,
    names: Annotated[list[str], Argument(help="The names that the standings will show.")],
    renew: Annotated[bool, Option("--renew", help="Replace links that exist.")] = False,
    as_json: options.Json = False,
) -> None:
    """Make a personal link for each entrant to a hosted tournament."""
    from openevolve_lite.server.contest import organiser
    from openevolve_lite.server.contest.store import ContestStore

    store = ContestStore(folder, create=True)
    tokens, link = organiser.invite(store, names, renew=renew), store.settings().link
    if as_json:
        rows = [{"name": name, "token": each, "link": link(each)} for name, each in tokens.items()]
        terminal.say_json({"entrants": rows})
        return
    for name, token in tokens.items():
        terminal.say(f"{name}\t{link(token)}")
    terminal.note("Send each their own link. It cannot be shown again; --renew makes a new one.")
    if not store.settings().url:
        command = f"openevolve-lite organise set {quote(str(folder))} --url URL"
        terminal.note(f"If entrants use another address: {command}")


COMMANDS = [serve, invite]
