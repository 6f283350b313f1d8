"""The arena's page, from recorded results."""

from pathlib import Path

from openevolve_lite.ipd.arena import leaderboard
from openevolve_lite.ipd.arena.database import read_records
from openevolve_lite.report.render.arena import Arena, Meeting, Player


def gather_arena(path: Path) -> Arena:
    records = read_records(path)
    players = {
        row.name: Player(
            *(row.name, row.elo, row.interval, row.group),
            *(row.win_rate, row.margin, row.games, row.pareto),
        )
        for row in leaderboard.leaderboard(records.tallies, records.names)
    }
    # In autoevolve's file, each name is a version of the one strategy under work.
    is_json = path.suffix.lower() == ".json"
    versions = {"In the file's order": records.names} if is_json else records.versions
    return Arena(
        name=path.name,
        players=list(players.values()),
        versions={
            name: [players[each] for each in labels]
            for name, labels in versions.items()
            if len(labels) > 1
        },
        meetings={
            name: {
                other: Meeting(form.wins, form.draws, form.losses, form.margin)
                for other, form in met.items()
            }
            for name, met in leaderboard.head_to_head(records.tallies).items()
        },
        games=sum(tally.games for tally in records.tallies),
        rule_sets=records.rule_sets,
    )
