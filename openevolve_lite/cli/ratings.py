"""The `leaderboard`, `matrix` and `suggest` commands."""

from __future__ import annotations

import difflib
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.cli.arena import figure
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
    from openevolve_lite.ipd.arena import standings

    records = _read(db)
    rows = standings.leaderboard(records.tallies, records.names)
    groups = len({row.group for row in rows})
    if groups > 1:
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
    from openevolve_lite.ipd.arena import standings

    records = _read(db)
    names = [row.name for row in standings.leaderboard(records.tallies, records.names)]
    forms = standings.head_to_head(records.tallies)
    met = {name: forms.get(name, {}) for name in names}
    if as_json:
        cells = {name: {by: asdict(form) for by, form in met[name].items()} for name in names}
        terminal.say_json({"players": names, "matrix": cells})
        return

    def cell(form: standings.Form | None) -> str:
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
    from openevolve_lite.ipd.arena import standings

    records = _read(db)
    player = _recorded(name, records)
    choices = standings.suggest(player, records.tallies, records.names)
    if not choices:
        raise UsageError(f"{player} is the only recorded player. Record a match with another.")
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


def _read(db: Path | None) -> Records:
    from openevolve_lite.ipd.arena.database import read_records

    defaults = (arena.DEFAULT_DATABASE, Path("matches.json"))
    records = read_records(db or next(filter(Path.exists, defaults), defaults[0]))
    if not records.tallies:
        terminal.note("No games are recorded yet. Record some with `match --record`.")
    if records.rule_sets > 1:
        terminal.note(
            f"Warning: these results mix {records.rule_sets} settings of length and noise. "
            "Keep a database for each to rate them apart."
        )
    return records


def _recorded(typed: str, records: Records) -> str:
    """The name in the records. A player's plain name, or its file, means its latest version."""
    known = {name: versions[-1] for name, versions in records.versions.items()}
    known |= {name: name for name in records.names}
    folded = {name.casefold(): version for name, version in known.items()}
    for name in (typed, Path(typed).stem):
        if found := known.get(name) or folded.get(name.casefold()):
            return found
    near = difflib.get_close_matches(typed, known, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else "`leaderboard` lists the names."
    raise UsageError(f"No games are recorded for {typed!r}. {hint}")


COMMANDS = [leaderboard, matrix, suggest]
