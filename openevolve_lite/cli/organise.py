"""`organise`: the commands of a hosted contest's organiser. They work while it is served too."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.cli.tournament import say_standings
from openevolve_lite.errors import UsageError

if TYPE_CHECKING:
    from openevolve_lite.server.contest.store import ContestStore

organise = Typer(help="Set up, close and export a hosted tournament.", no_args_is_help=True)

ContestFolder = Annotated[Path, Argument(metavar="DIR", help="The contest's folder.")]
Name = Annotated[str, Argument(help="An entrant's or a house player's name.")]


@organise.command("set")
def set_up(
    folder: ContestFolder,
    title: Annotated[str | None, Option(help="Shown on every page.")] = None,
    about: Annotated[str | None, Option(help="Your own words for the rules page.")] = None,
    deadline: Annotated[str | None, Option(help="Such as '2030-05-31 18:00', or none.")] = None,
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
) -> None:
    """Set the title, rules, deadline and limits. --preset drops earlier changes to the rules."""
    from openevolve_lite.commands.arena.setting import RuleChoices
    from openevolve_lite.ipd.game import Payoffs
    from openevolve_lite.server.contest import organiser
    from openevolve_lite.server.contest.settings import read_deadline

    store = _open(folder, create=True)
    typed = RuleChoices(None, games, rounds, prob_end, noise, timeout, first_move_ms, move_ms)
    choices = RuleChoices(preset.lower()) if preset else store.settings().choices
    if rounds is not None or prob_end is not None:
        choices = replace(choices, rounds=None, prob_end=None)
    given = {
        "title": title,
        "about": about,
        "choices": replace(choices, **{k: v for k, v in vars(typed).items() if v is not None}),
        "payoffs": payoffs and dict(zip(Payoffs.model_fields, payoffs, strict=True)),
        "seed": seed,
        "max_kb": max_kb,
        "uploads_per_hour": uploads_per_hour,
        "max_entrants": max_entrants,
        "url": url,
    }
    changes: dict[str, object] = {key: value for key, value in given.items() if value is not None}
    if deadline is not None:
        changes["deadline"] = read_deadline(deadline)
    organiser.configure(store, **changes)
    _say_settings(store)


@organise.command()
def show(folder: ContestFolder, as_json: options.Json = False) -> None:
    """Show the settings, the standings and each entrant's last upload."""
    from openevolve_lite.server.contest.board import present_board

    store = _open(folder)
    board, settings = present_board(store), store.settings()
    entrants = [
        {
            "name": each.name,
            "link": "house" if each.house else "works" if each.has_link else "revoked",
            "last_upload": next((u.state for u in reversed(store.uploads_of(each))), "none"),
        }
        for each in store.entrants()
    ]
    pending = board.missing_pairs + store.revision().waiting_uploads
    if as_json:
        places = [asdict(place) for place in board.places]
        results = {"standings": places, "entrants": entrants, "pending": pending}
        terminal.say_json(settings.model_dump(mode="json") | results)
        return
    _say_settings(store)
    terminal.say(f"Seed {settings.seed}. {pending:,} trials and pairs are still to play.\n")
    say_standings(board.places, settings.conditions.rank_by_total)
    terminal.say()
    terminal.say_table(["Entrant", "Link", "Last upload"], [[*row.values()] for row in entrants])


@organise.command()
def link(folder: ContestFolder) -> None:
    """Make a link to the organiser's page. The one before stops working."""
    from openevolve_lite.server.contest import organiser

    store = _open(folder)
    terminal.say(store.settings().link(organiser.new_organiser_token(store)))


@organise.command()
def house(
    folder: ContestFolder,
    players: Annotated[list[str], Argument(help="axelrod names, files, or runs' folders.")],
    name: Annotated[str | None, Option(help="A name for one file or run.")] = None,
) -> None:
    """Add house players. A run's folder stands for its winner."""
    from openevolve_lite.server.contest import organiser

    if name and len(players) > 1:
        raise UsageError("--name is for one player. Add the others apart.")
    store, entries = _open(folder), [organiser.read_house_player(spec) for spec in players]
    with store.transaction():
        names = [organiser.add_house_player(store, entry, name) for entry in entries]
    terminal.say(f"Added {', '.join(names)}.")


@organise.command()
def revoke(folder: ContestFolder, name: Name) -> None:
    """End an entrant's link. Their entry plays on, and `invite` makes a new link."""
    from openevolve_lite.server.contest import organiser

    organiser.revoke(_open(folder), name)
    terminal.say(f"Revoked the link of {name}.")


@organise.command()
def remove(folder: ContestFolder, name: Name) -> None:
    """Take an entry out of the standings. With a link, its entrant may upload again."""
    from openevolve_lite.server.contest import organiser

    organiser.remove(_open(folder), name)
    terminal.say(f"Removed the entry of {name}.")


@organise.command()
def close(folder: ContestFolder) -> None:
    """Take no more uploads. What was accepted is still played."""
    from openevolve_lite.server.contest import organiser

    organiser.close(_open(folder))
    terminal.say("The contest is closed.")


@organise.command()
def reopen(folder: ContestFolder) -> None:
    """Take uploads again, unless the code is published."""
    from openevolve_lite.server.contest import organiser

    organiser.reopen(_open(folder))
    terminal.say("The contest is open.")


@organise.command()
def publish(folder: ContestFolder) -> None:
    """Show everyone a closed contest's code, games and errors. This cannot be undone."""
    from openevolve_lite.server.contest import organiser

    organiser.publish(_open(folder))
    terminal.say("The code is published.")


@organise.command()
def export(
    folder: ContestFolder,
    output: Annotated[Path, Argument(metavar="OUT", help="A new folder.")],
) -> None:
    """Write standings.csv, the entries, and a config that makes them the field of `evolve`."""
    from openevolve_lite.server.contest.board import present_board
    from openevolve_lite.server.contest.exports import write_export

    store = _open(folder)
    write_export(store, output)
    if pending := present_board(store).missing_pairs + store.revision().waiting_uploads:
        terminal.note(f"Not final: {pending:,} trials and pairs are still to play.")
    terminal.say(f"Wrote {output / 'standings.csv'} and {output / 'entries'}.")
    config = quote(str(output / "config.yaml"))
    terminal.say(f"To evolve against them: openevolve-lite evolve -c {config}")


def _open(folder: Path, *, create: bool = False) -> ContestStore:
    from openevolve_lite.server.contest.store import ContestStore

    return ContestStore(folder, create=create)


def _say_settings(store: ContestStore) -> None:
    from openevolve_lite.server.contest.settings import local_time

    settings = store.settings()
    state = "published" if settings.published else "open" if settings.is_open else "closed"
    until = f", deadline {local_time(settings.deadline)}" if settings.deadline else ""
    terminal.say(f"{settings.title}: {state}{until}. Each pair plays {settings.conditions}.")
