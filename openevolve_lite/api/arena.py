"""`match` and `tournament`."""

import os
from collections.abc import Iterable

from openevolve_lite.api import inputs
from openevolve_lite.api.arguments import checked
from openevolve_lite.api.inputs import ConfigLike, Location, OnUpdate, PlayerLike
from openevolve_lite.api.results import GameRow, MatchResult, TournamentResult, TurnRow, log
from openevolve_lite.commands.arena.match import hold_match
from openevolve_lite.commands.arena.setting import RuleChoices
from openevolve_lite.commands.arena.tournament import hold_tournament
from openevolve_lite.ipd.game import PayoffsLike
from openevolve_lite.ipd.players.sources import Entry


@checked
def match(
    a: PlayerLike,
    b: PlayerLike,
    *,
    games: int | None = None,
    rounds: int | None = None,
    prob_end: float | None = None,
    noise: float | None = None,
    payoffs: PayoffsLike | None = None,
    seed: int | None = None,
    preset: str | None = None,
    timeout: float | None = None,
    config: ConfigLike = None,
    db: Location | None = None,
    progress: OnUpdate = None,
) -> MatchResult:
    """Play two players against each other, as the `match` command does.

    By default that is 100 games with 5% noise. `preset="axelrod"` has none.
    """
    held = hold_match(
        inputs.entry_of(a),
        inputs.entry_of(b),
        RuleChoices(preset, games, rounds, prob_end, noise, timeout),
        seed=seed,
        payoffs=payoffs,
        config=None if config is None else inputs.config_of(config),
        traced_game=1,
        database=inputs.path_of(db),
        progress=inputs.advance_of(progress),
        notify=log.warning,
    )
    held.require_valid()
    one, two = held.series.showings()
    return MatchResult(
        *held.names,
        wins_a=one.wins,
        wins_b=two.wins,
        draws=one.draws,
        mean_a=one.per_game,
        mean_b=two.per_game,
        seed=held.seed,
        noise=held.conditions.rules.noise,
        games=[
            GameRow(number, each.turns, *each.points, *each.forfeits)
            for number, each in enumerate(held.series.games, 1)
        ],
        trace=[
            TurnRow(
                each.number, "CD"[each.moves[0]], "CD"[each.moves[1]], *each.payoffs, *each.flipped
            )
            for each in held.trace
        ],
    )


@checked
def tournament(
    players: Iterable[PlayerLike] | Location,
    *,
    self_play: bool = False,
    games: int | None = None,
    rounds: int | None = None,
    prob_end: float | None = None,
    noise: float | None = None,
    payoffs: PayoffsLike | None = None,
    seed: int | None = None,
    preset: str | None = None,
    timeout: float | None = None,
    config: ConfigLike = None,
    db: Location | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: OnUpdate = None,
) -> TournamentResult:
    """Play a round robin, as the `tournament` command does.

    A folder, a file of several classes or the name of one of axelrod's sets stands for its players.
    """
    assert isinstance(players, list)
    held = hold_tournament(
        list(map(_entrant, players)),
        RuleChoices(preset, games, rounds, prob_end, noise, timeout),
        self_play=self_play,
        seed=seed,
        payoffs=payoffs,
        config=None if config is None else inputs.config_of(config),
        database=inputs.path_of(db),
        workers=workers,
        scheduler=scheduler,
        progress=inputs.advance_of(progress),
        notify=log.warning,
    )
    return TournamentResult(held.places, held.tallies, held.lineup.seed)


def _entrant(player: PlayerLike) -> str | Entry:
    """A path or a name stays one: it may mean several players, or a file that is disqualified."""
    is_name = isinstance(player, str) and bool(player) and not {"\n", "\0"} & set(player)
    is_path = isinstance(player, os.PathLike) and os.path.exists(player)  # noqa: PTH110
    return os.fspath(player) if is_name or is_path else inputs.entry_of(player)
