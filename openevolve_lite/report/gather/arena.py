"""The arena's page, from recorded results."""

from pathlib import Path

from openevolve_lite.ipd.arena import leaderboard
from openevolve_lite.ipd.arena.database import MatchDatabase, open_database, read_records
from openevolve_lite.ipd.arena.lineup import Lineup
from openevolve_lite.ipd.arena.pair_points import pair_points
from openevolve_lite.report.render.arena import Arena, StoredTournament


def gather_arena(path: Path) -> Arena:
    records = read_records(path)
    players = {it.name: it for it in leaderboard.leaderboard(records.tallies, records.names)}
    # In autoevolve's file, each name is a version of the one strategy under work.
    is_json = path.suffix.lower() == ".json"
    versions = {"In the file's order": records.names} if is_json else records.versions
    tournaments, retired = ([], set()) if is_json else _tournaments(path)
    return Arena(
        name=path.name,
        tournaments=tournaments,
        players=[player for player in players.values() if player.name not in retired],
        versions={
            name: [players[each] for each in labels]
            for name, labels in versions.items()
            if len(labels) > 1
        },
        meetings=leaderboard.head_to_head(records.tallies),
        games=sum(tally.games for tally in records.tallies),
        rule_sets=records.rule_sets,
        retired=len(retired & players.keys()),
    )


def _tournaments(path: Path) -> tuple[list[StoredTournament], set[str]]:
    """Also the labels of the versions that the latest tournament replaced or disqualified."""
    with open_database(path) as database:
        lineups, labels = database.lineups(), database.labels()
        tournaments = [_tournament(database, lineup) for lineup in lineups]
    if not tournaments:
        return [], set()
    out = {place.name for place in tournaments[0].places if place.disqualified}
    entered = {version.name: version for version in lineups[0].versions}
    retired, reached = set(), set()
    # Oldest first. A version that came after the tournament has not been replaced.
    for version, label in labels.items():
        if version == entered.get(version.name):
            reached.add(version.name)
            if version.name in out:
                retired.add(label)
        elif version.name in entered and version.name not in reached:
            retired.add(label)
    return tournaments, retired


def _tournament(database: MatchDatabase, lineup: Lineup) -> StoredTournament:
    conditions, results = lineup.conditions, database.pairs(lineup)
    ruling, places = lineup.ruling(results), lineup.places(results)
    points = pair_points(places, ruling, results, conditions)
    return StoredTournament(conditions, lineup.seed, places, points, len(ruling.missing))
