"""The `leaderboard`, `matrix` and `suggest` commands."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openevolve_lite.cli import options, terminal
from openevolve_lite.cli.arena import DEFAULT_DATABASE, figure
from openevolve_lite.errors import UsageError

if TYPE_CHECKING:
    from openevolve_lite.ipd.arena.records import Records

Database = Annotated[
    Path | None,
    typer.Option(help="A match database or a matches.json (matches.db, else matches.json)."),
]
_SUGGESTIONS_SHOWN = 5


def leaderboard(db: Database = None, as_json: options.Json = False) -> None:
    """Rate the recorded players."""
    from openevolve_lite.ipd.arena import leaderboard

    records = _read(db)
    rows = leaderboard.leaderboard(records.tallies, records.names)
    if (groups := len({row.group for row in rows})) > 1:
        terminal.note(
            f"Warning: no won game links these {groups} groups of players, so ratings compare "
            "only within a group. `suggest NAME` names a match to play."
        )
    if as_json:
        terminal.say_json({"standings": [asdict(row) for row in rows]})
        return
    headings = [">Group", "Player", ">Elo ± 95%", ">Win rate", ">Margin", ">Games", ">Opponents"]
    table = [
        [
            str(row.group),
            row.name,
            "unrated" if row.interval is None else figure(row.elo, ".0f", row.interval),
            figure(row.win_rate, ".1%"),
            figure(row.margin, "+.2f"),
            f"{row.games:,}",
            str(row.opponents),
            "yes" if row.pareto else "",
        ]
        for row in rows
    ]
    first = 0 if groups > 1 else 1
    terminal.say_table([*headings[first:], "Pareto front"], [line[first:] for line in table])


def matrix(db: Database = None, as_json: options.Json = False) -> None:
    """Show the recorded players' results against each other."""
    from openevolve_lite.ipd.arena.leaderboard import Form, head_to_head, leaderboard

    records = _read(db)
    names = [row.name for row in leaderboard(records.tallies, records.names)]
    forms = head_to_head(records.tallies)
    met = {name: forms.get(name, {}) for name in names}
    if as_json:
        cells = {name: {by: asdict(form) for by, form in met[name].items()} for name in names}
        terminal.say_json({"players": names, "matrix": cells})
        return

    def cell(form: Form | None) -> str:
        return f"{form.wins}-{form.draws}-{form.losses}" if form else "."

    terminal.say("Wins-draws-losses of each row against each column.")
    terminal.say_table(
        [">", "Player", *(f">{number}" for number in range(1, len(names) + 1))],
        [
            [str(number), name, *(cell(met[name].get(other)) for other in names)]
            for number, name in enumerate(names, 1)
        ],
    )


def suggest(
    name: Annotated[str, typer.Argument(help="A recorded player; NAME@2 is its second version.")],
    db: Database = None,
    as_json: options.Json = False,
) -> None:
    """Name the opponent that would teach most about a player's rating.

    That has the highest p(1 - p) / sqrt(games together + 1), where p is the chance to win.
    """
    from openevolve_lite.ipd.arena import leaderboard

    records = _read(db)
    player = records.find(name)
    if not (choices := leaderboard.suggest(player, records.tallies, records.names)):
        raise UsageError(f"{player} is the only recorded player. Record a match with another.")
    if as_json:
        ranked = [asdict(choice) for choice in choices]
        terminal.say_json({"player": player, "opponent": choices[0].name, "suggestions": ranked})
        return
    terminal.say(f"Play {player} against {choices[0].name} next.")
    terminal.say_table(
        ["Opponent", ">Information", ">Chance to win", ">Games so far"],
        [
            [each.name, f"{each.information:.4f}", f"{each.win_chance:.0%}", str(each.games)]
            for each in choices[:_SUGGESTIONS_SHOWN]
        ],
    )


def _read(path: Path | None) -> "Records":
    from openevolve_lite.ipd.arena.database import read_records

    usual = DEFAULT_DATABASE, Path("matches.json")
    records = read_records(path or next(filter(Path.exists, usual), DEFAULT_DATABASE))
    if not records.tallies:
        terminal.note("No games are recorded yet. Record some with `match --record`.")
    if records.rule_sets > 1:
        terminal.note(
            f"Warning: these results mix {records.rule_sets} settings of length, noise and "
            "payoffs. Keep a database for each to rate them apart."
        )
    return records


COMMANDS = [leaderboard, matrix, suggest]
