"""`serve` and `invite`."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.cli.organise import ContestFolder, Yes, carry_out, open_contest, organise
from openevolve_lite.errors import UsageError

if TYPE_CHECKING:
    from openevolve_lite.ipd.game import Payoffs
    from openevolve_lite.server.contest.store import ContestStore

__all__ = ["COMMANDS", "organise"]


def serve(
    folder: Annotated[
        Path, Argument(metavar="DIR|RUN", help="A contest's folder, which may be new, or a run's.")
    ],
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    insecure: Annotated[
        bool, Option("--insecure", help="Let other machines connect without TLS.")
    ] = False,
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
    from openevolve_lite.search.store import FILE as RUN_FILE
    from openevolve_lite.server import serving
    from openevolve_lite.server.contest import folders, schema

    def listening(address: str) -> None:
        print(terminal.inert(f"Serving {folder} at {address}"), flush=True)

    is_contest = folders.holds(folder, schema.FILE)
    if not (is_contest or folders.holds(folder, RUN_FILE)):
        folders.require_free(folder, empty=True)
        folder = _meant(folder)
    is_exposed = not (insecure or serving.is_local(host))
    if folders.holds(folder, RUN_FILE):
        if is_exposed:
            raise UsageError(
                f"On {host}, anyone who can reach this machine could read the run's code, prompts "
                f"and replies. Leave out --host and use `ssh -L {port}:127.0.0.1:{port} HOST`, "
                "or add --insecure."
            )
        if any(flag is not None for flag in (preset, seed, workers, scheduler, config)):
            terminal.note(f"{folder} holds a run, so the flags of a contest do not apply.")
        serving.serve_run(folder, host, port, listening)
        return
    if is_exposed and not (is_contest and open_contest(folder).settings().url.startswith("https")):
        raise UsageError(
            f"On {host}, personal links would cross the network unencrypted. Put the site behind "
            "TLS and give that address to `organise set DIR --url https://...`, or add --insecure."
        )
    game, confinement = setting.read_sections(config, terminal.note)
    store = open_contest(folder, "create")
    if not store.entrants():
        terminal.note(f"{folder} is served as a contest. Nobody is invited yet.")
    _set_first_rules(store, preset, seed, game.payoffs)
    conditions = store.settings().conditions
    setting.note_unused(game, conditions, terminal.note)
    terminal.note(
        f"Each pair plays {conditions}.\n"
        f"Links for entrants:  openevolve-lite invite {quote(str(folder))} NAME ...\n"
        f"The organiser's own: openevolve-lite organise link {quote(str(folder))}"
    )
    serving.serve_contest(store, host, port, confinement, workers, scheduler, listening)


def _meant(folder: Path) -> Path:
    """A new name that is nearly a run's is more likely a slip than a contest."""
    from openevolve_lite.server.contest.folders import similar_run

    if os.path.exists(folder) or not (run := similar_run(folder)):  # noqa: PTH110 - long names
        return folder
    question = terminal.inert(f"There is no {folder}. Did you mean the run {run}?")
    if not sys.stdin.isatty():
        start = f"openevolve-lite organise set {quote(str(folder))}"
        raise UsageError(f"{question} To start a contest there, first run: {start}")
    return run if typer.confirm(question, default=True, err=True) else folder


def _set_first_rules(
    store: ContestStore, preset: str | None, seed: int | None, payoffs: Payoffs
) -> None:
    """The command that started a contest is often run again, and must not undo later changes."""
    from openevolve_lite.commands.arena.setting import RuleChoices
    from openevolve_lite.server.contest.changes import require_defined

    with store.writing():
        before = store.settings()
        changes: dict[str, object] = {} if seed is None else {"seed": seed}
        if preset and preset.lower() != before.choices.preset:
            changes["choices"] = RuleChoices(preset.lower())
        if payoffs != type(payoffs)():
            changes["payoffs"] = payoffs
        after = before.changed(**changes)
        if after.terms == before.terms:
            return
        has_uploads = any(store.uploads_of(each) for each in store.entrants() if not each.house)
        if has_uploads or before.rules_are_own or not before.is_open:
            terminal.note(
                "The stored rules stand: --preset, --seed and a config's payoffs are only for a "
                "contest that has not begun. `organise set` changes the rules."
            )
            return
        store.save_settings(after)
        require_defined(store)


def invite(
    folder: ContestFolder,
    names: Annotated[
        list[str] | None, Argument(help="The names that the standings will show.")
    ] = None,
    source: Annotated[
        Path | None, Option("--from", metavar="FILE", help="A list, or a spreadsheet's CSV.")
    ] = None,
    renew: Annotated[
        bool, Option("--renew", help="Replace the links of those named, or else everyone's.")
    ] = False,
    yes: Yes = False,
    as_json: options.Json = False,
) -> None:
    """Make a personal link for each entrant to a hosted tournament."""
    from openevolve_lite.server.contest import organiser
    from openevolve_lite.server.contest.changes import Effect
    from openevolve_lite.server.contest.records import new_token

    given = _names(names or [], source)
    if not (given or renew):
        raise UsageError("Give the entrants' names, or a file of them with --from.")
    store, secret = open_contest(folder, "create" if given else "write"), new_token()
    given = given or [each.name for each in store.entrants() if each.has_link]

    def job() -> Effect:
        effect = organiser.invite(store, given, secret, renew=renew)
        preview = f"These names will be public: {'; '.join(given)}. {effect.warning}"
        return effect._replace(warning=preview.strip()) if source else effect

    terminal.note(carry_out(store, job, yes))
    tokens, link = store.tokens(secret), store.settings().link
    known = [organiser.find(store, name).name for name in given]
    rows = [{"name": n, "token": tokens[n], "link": link(tokens[n])} for n in known if n in tokens]
    if as_json:
        terminal.say_json({"entrants": rows, "skipped": [n for n in known if n not in tokens]})
        return
    for row in rows:
        terminal.say(f"{row['name']}\t{row['link']}")
    terminal.note("Send each their own link. It cannot be shown again; --renew makes a new one.")
    if not store.settings().url:
        command = f"openevolve-lite organise set {quote(str(folder))} --url URL"
        terminal.note(f"If entrants use another address: {command}")


def _names(typed: list[str], source: Path | None) -> list[str]:
    from openevolve_lite.server.contest.names import MAX_LIST_BYTES, list_text, read_names

    for name in typed:
        is_file = os.path.isfile(name) and {".", "/"} & set(name)  # noqa: PTH113 - long names
        if is_file or name.lower().endswith((".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")):
            raise UsageError(f"{name} looks like a file. For the names in it: --from {quote(name)}")
    if not source:
        return typed
    try:
        with source.open("rb") as file:
            return typed + read_names(list_text(str(source), file.read(MAX_LIST_BYTES + 1)))
    except OSError as error:
        raise UsageError(f"Cannot read {source}: {error.strerror}.") from error


COMMANDS = [serve, invite]
