"""`organise`: the commands of a hosted contest's organiser. They work while it is served too."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option, Typer

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.cli.tournament import say_standings
from openevolve_lite.errors import UsageError

if TYPE_CHECKING:
    from openevolve_lite.disk.database import Access
    from openevolve_lite.server.contest.changes import Effect
    from openevolve_lite.server.contest.store import ContestStore

organise = Typer(help="Set up, close and export a hosted tournament.", no_args_is_help=True)

ContestFolder = Annotated[Path, Argument(metavar="DIR", help="The contest's folder.")]
Name = Annotated[str, Argument(help="An entrant's or a house player's name.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]


@organise.command("set")
def set_up(
    folder: ContestFolder,
    title: Annotated[str | None, Option(help="Shown on every page.")] = None,
    about: Annotated[str | None, Option(help="Your own words for the rules page.")] = None,
    deadline: Annotated[str | None, Option(help="Such as '2030-05-31 18:00', or none.")] = None,
    time_zone: Annotated[
        str | None, Option(help="For the deadline and all times shown, such as Europe/Berlin.")
    ] = None,
    preset: arena.Preset = None,
    games: arena.Games = None,
    rounds: arena.Rounds = None,
    prob_end: arena.ProbEnd = None,
    noise: arena.Noise = None,
    timeout: arena.Timeout = None,
    first_move_ms: arena.FirstMoveMs = None,
    move_ms: arena.MoveMs = None,
    payoffs: Annotated[tuple[float, float, float, float] | None, Option(metavar="R S T P")] = None,
    seed: Annotated[int | None, Option(min=0, help="Kept from entrants until publishing.")] = None,
    max_kb: Annotated[int | None, Option(help="The largest upload (1024).")] = None,
    uploads_per_hour: Annotated[int | None, Option(help="For each entrant (20).")] = None,
    max_entrants: Annotated[int | None, Option(help="House players aside (500).")] = None,
    url: Annotated[str | None, Option(help="The public address, for links.")] = None,
    yes: Yes = False,
) -> None:
    """Set the title, rules, deadline and limits. --preset drops earlier changes to the rules."""
    from openevolve_lite.commands.arena.setting import RuleChoices
    from openevolve_lite.ipd.game import Payoffs
    from openevolve_lite.server.contest import organiser

    store = open_contest(folder, "create")
    typed = RuleChoices(None, games, rounds, prob_end, noise, timeout, first_move_ms, move_ms)
    choices = RuleChoices(preset.lower()) if preset else store.settings().choices
    if rounds is not None or prob_end is not None:
        choices = replace(choices, rounds=None, prob_end=None)
    given = {
        "title": title,
        "about": about,
        "deadline": deadline,
        "time_zone": time_zone,
        "choices": replace(choices, **{k: v for k, v in vars(typed).items() if v is not None}),
        "payoffs": payoffs and dict(zip(Payoffs.model_fields, payoffs, strict=True)),
        "seed": seed,
        "max_kb": max_kb,
        "uploads_per_hour": uploads_per_hour,
        "max_entrants": max_entrants,
        "url": url,
    }
    changes = {key: value for key, value in given.items() if value is not None}
    carry_out(store, lambda: organiser.configure(store, **changes), yes)
    _say_settings(store)


@organise.command()
def show(folder: ContestFolder, as_json: options.Json = False) -> None:
    """Show the settings, the standings, each entrant's last upload and the last changes."""
    from openevolve_lite.server.contest.board import present_board

    store = open_contest(folder, "read")
    board, settings = present_board(store), store.settings()
    rows = board.rows(with_errors=True)
    last = {entrant: upload.state for entrant, upload in store.last_uploads().items()}
    entrants = [
        {
            "name": each.name,
            "link": "house" if each.house else "works" if each.has_link else "revoked",
            "last_upload": last.get(each.id, "none"),
        }
        for each in store.entrants()
    ]
    if as_json:
        results = {"standings": [asdict(row) for row in rows], "entrants": entrants}
        terminal.say_json(settings.model_dump(mode="json") | results | {"pending": board.pending})
        return
    _say_settings(store)
    terminal.say(f"Seed {settings.seed}. {_progress(board.pending)}\n")
    say_standings(rows, settings.conditions.rank_by_total)
    terminal.say()
    terminal.say_table(["Entrant", "Link", "Last upload"], [[*row.values()] for row in entrants])
    terminal.say()
    changes = [[str(c.id), settings.local_time(c.time), c.done] for c in store.changes()[:10]]
    terminal.say_table([">Change", "Time", "Done"], changes)


@organise.command()
def link(folder: ContestFolder) -> None:
    """Make a link to the organiser's page. The one before stops working."""
    store = open_contest(folder)
    terminal.say(store.settings().link(store.new_organiser_token()))


@organise.command()
def house(
    folder: ContestFolder,
    players: Annotated[list[str], Argument(help="axelrod names, files, or runs' folders.")],
    name: Annotated[str | None, Option(help="A name for one file or run.")] = None,
    config: options.ConfigFile = None,
) -> None:
    """Add house players, after a trial. A run's folder stands for its winner."""
    from openevolve_lite.commands.arena.setting import read_sections
    from openevolve_lite.server.contest import organiser
    from openevolve_lite.server.contest.play import try_entry

    store, entries = open_contest(folder), [organiser.read_house_player(spec) for spec in players]
    if name:
        if len(entries) > 1 or entries[0].kind == "axelrod":
            raise UsageError("--name is for one file or run. A library strategy keeps its own.")
        entries = [replace(entries[0], name=name)]
    terms = (store.settings().conditions, read_sections(config, terminal.note)[1])
    tried = [(entry, try_entry(entry, *terms)) for entry in entries]
    terminal.say(carry_out(store, lambda: organiser.add_house_players(store, tried)))


@organise.command()
def revoke(folder: ContestFolder, name: Name, yes: Yes = False) -> None:
    """End an entrant's link. Their entry plays on, and `invite` makes a new link."""
    from openevolve_lite.server.contest.organiser import find, revoke

    _do(folder, lambda store: revoke(store, find(store, name)), yes)


@organise.command()
def remove(folder: ContestFolder, name: Name, yes: Yes = False) -> None:
    """Take an entry out of the standings. With a link, its entrant may upload again."""
    from openevolve_lite.server.contest.organiser import find, remove

    _do(folder, lambda store: remove(store, find(store, name)), yes)


@organise.command()
def rename(folder: ContestFolder, name: Name, new_name: str, yes: Yes = False) -> None:
    """Give an entrant another name. Their link and their versions stay."""
    from openevolve_lite.server.contest.organiser import find, rename

    _do(folder, lambda store: rename(store, find(store, name), new_name), yes)


@organise.command()
def delete(folder: ContestFolder, name: Name, yes: Yes = False) -> None:
    """Take an entrant out of the contest, with their link and their versions."""
    from openevolve_lite.server.contest.organiser import delete, find

    _do(folder, lambda store: delete(store, find(store, name)), yes)


@organise.command()
def undo(
    folder: ContestFolder,
    change: Annotated[int | None, Argument(help="Its number in `show`; else the last.")] = None,
    yes: Yes = False,
) -> None:
    """Undo a change, such as a removal, a revoked link or new rules."""
    from openevolve_lite.server.contest.changes import undo

    _do(folder, lambda store: undo(store, change), yes)


@organise.command()
def close(folder: ContestFolder) -> None:
    """Take no more uploads. What was accepted is still played."""
    from openevolve_lite.server.contest.organiser import close

    _do(folder, close)


@organise.command()
def reopen(folder: ContestFolder, yes: Yes = False) -> None:
    """Take uploads again, unless the code is published. A deadline that has passed is dropped."""
    from openevolve_lite.server.contest.organiser import reopen

    _do(folder, reopen, yes)


@organise.command()
def publish(folder: ContestFolder, yes: Yes = False) -> None:
    """Once all is played, show everyone a closed contest's code, games and errors, for good."""
    from openevolve_lite.server.contest.organiser import publish

    _do(folder, publish, yes)


@organise.command()
def export(
    folder: ContestFolder,
    output: Annotated[Path, Argument(metavar="OUT", help="A new folder.")],
) -> None:
    """Write standings.csv, the entries, and a config that makes them the field of `evolve`."""
    from openevolve_lite.server.contest.board import present_board
    from openevolve_lite.server.contest.exports import write_export

    store = open_contest(folder, "read")
    with store.snapshot():
        write_export(store, output)
        terminal.note(_progress(present_board(store).pending))
    terminal.say(f"Wrote {output / 'standings.csv'} and {output / 'entries'}.")
    config = quote(str(output / "config.yaml"))
    terminal.say(f"To evolve against them: openevolve-lite evolve -c {config}")


def open_contest(folder: Path, access: Access = "write") -> ContestStore:
    from openevolve_lite.server.contest.store import ContestStore

    return ContestStore(folder, access)


def carry_out(store: ContestStore, job: Callable[[], Effect], yes: bool = False) -> str:
    """Says what will follow, and at a terminal asks whether to go on. Gives what was done."""
    from openevolve_lite.server.contest import changes

    agreement = ""
    while True:
        try:
            change = changes.carry_out(store, job, agreement)
        except changes.Unconfirmed as question:
            terminal.note(question.warning)
            if not yes and sys.stdin.isatty() and not typer.confirm("Go on?", err=True):
                raise UsageError("Nothing was changed.") from None
            agreement = question.agreement
            continue
        if agreement and change.can_be_undone:
            command = f"openevolve-lite organise undo {quote(str(store.folder))} {change.id}"
            terminal.note(f"To undo it: {command}")
        return change.done


def _do(folder: Path, job: Callable[[ContestStore], Effect], yes: bool = False) -> None:
    store = open_contest(folder)
    terminal.say(carry_out(store, lambda: job(store), yes))


def _progress(pending: int) -> str:
    if pending:
        return f"The standings are provisional, with trials and pairs still to play: {pending:,}."
    return "Nothing is left to play."


def _say_settings(store: ContestStore) -> None:
    settings = store.settings()
    state = "published" if settings.published else "open" if settings.is_open else "closed"
    until = f", deadline {settings.local_time(settings.deadline)}" if settings.deadline else ""
    terminal.say(f"{settings.title}: {state}{until}. Each pair plays {settings.conditions}.")
