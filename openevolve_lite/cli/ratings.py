"""The `leaderboard`, `matrix` and `suggest` commands."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openevolve_lite.cli import options, terminal
from openevolve_lite.cli.arena import figure

if TYPE_CHECKING:
    from openevolve_lite.ipd.arena.leaderboard import Form

Database = Annotated[
    Path | None,
    typer.Option(help="A match database or a matches.json (matches.db, else matches.json)."),
]
_SUGGESTIONS_SHOWN = 5


def leaderboard(db: Database = None, as_json: options.Json = False) -> None:
    """Rate the recorded players."""
    from openevolve_lite.commands.arena import ratings

    rows = ratings.rate_players(db, terminal.note)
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
    first = 0 if any(row.group > 1 for row in rows) else 1
    terminal.say_table([*headings[first:], "Pareto front"], [line[first:] for line in table])


def matrix(db: Database = None, as_json: options.Json = False) -> None:
    """Show the recorded players' results against each other."""
    from openevolve_lite.commands.arena import ratings

    met = ratings.meetings(db, terminal.note)
    names = list(met)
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
    """Name the opponent that would teach most about a player's rating."""
    from openevolve_lite.commands.arena import ratings

    player, choices = ratings.next_opponents(name, db, terminal.note)
    if as_json:
        ranked = [asdict(choice) for choice in choices]
        terminal.say_json({"player": player, "opponent": choices[0].name, "suggestions": ranked})
        return
    terminal.say(f"Play {player} against {choices[0].name} next.")
    terminal.say_table(
        ["Opponent", ">Information", ">Chance to win", ">Games so far"],
        [
            [
                choice.name,
                f"{choice.information:.4f}",
                f"{choice.win_chance:.0%}",
                str(choice.games),
            ]
            for choice in choices[:_SUGGESTIONS_SHOWN]
        ],
    )


COMMANDS = [leaderboard, matrix, suggest]
