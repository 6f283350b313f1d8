"""The games of a profile, and how a coded player plays them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.engine.luck import Luck
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.engine.series import play_matches
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.players.player import Play, Player
from openevolve_lite.ipd.players.scripted import scripted
from openevolve_lite.ipd.profile.opponents import OPPONENTS, ProfileOpponent
from openevolve_lite.seeding import derive_seed

MAX_ROUNDS_PER_OPPONENT = 50_000
MAX_SEED = 2**32 - 1

Advance = Callable[[int, int], None]


@dataclass(frozen=True)
class Plan:
    games: int = 5
    rounds: int = 100
    seed: int = 0
    payoffs: Payoffs = field(default_factory=Payoffs)

    def __post_init__(self) -> None:
        if min(self.games, self.rounds) < 1 or self.games * self.rounds > MAX_ROUNDS_PER_OPPONENT:
            raise UsageError(
                "Games and rounds must each be at least 1, and their product at most "
                f"{MAX_ROUNDS_PER_OPPONENT:,}."
            )
        if not 0 <= self.seed <= MAX_SEED:
            raise UsageError(f"The seed must be between 0 and {MAX_SEED:,}.")

    @property
    def fixtures(self) -> list[tuple[str, int]]:
        """Each game's opponent and number."""
        return [(name, game) for name in OPPONENTS for game in range(1, self.games + 1)]

    @property
    def total_rounds(self) -> int:
        return len(OPPONENTS) * self.games * self.rounds

    def payoff(self, move: int, other: int) -> float:
        return self.payoffs.by_outcome[2 * move + other]


class Round(NamedTuple):
    """In a round that is not readable, `move` is what was played in the model's place."""

    move: int
    opponent_move: int
    readable: bool = True
    replies: tuple[str, ...] = ()


class Game(NamedTuple):
    opponent: str
    number: int
    rounds: list[Round]


@dataclass(frozen=True)
class History:
    player: str
    plan: Plan
    games: list[Game]

    @property
    def unreadable(self) -> int:
        return sum(not each.readable for game in self.games for each in game.rounds)

    def against(self, opponent: str) -> "History":
        return History(self.player, self.plan, [g for g in self.games if g.opponent == opponent])


@dataclass(frozen=True)
class _Lineup:
    """All of a plan's opponents as one player, so that a strategy meets them in one sandbox.

    A match's seed is the place of its game in the plan's fixtures.
    """

    plan: Plan

    name = "profile opponents"
    stochastic = repeatable = True

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        opponent, number = divmod(seed, self.plan.games)
        return ProfileOpponent([*OPPONENTS][opponent], number + 1).play(rules, self.plan.seed, seat)


def play_games(player: Player, plan: Plan, advance: Advance = lambda *_: None) -> History:
    rules, no_flips = Rules(turns=plan.rounds, payoffs=plan.payoffs), bytes(plan.rounds)
    lucks = [
        Luck((derive_seed(plan.seed, "profile player", *fixture), at), no_flips)
        for at, fixture in enumerate(plan.fixtures)
    ]
    games = []
    for (name, number), (outcomes, (fault, _)) in zip(
        plan.fixtures, play_matches(player, _Lineup(plan), rules, lucks), strict=True
    ):
        if fault:
            where = f"{player.name} failed in game {number} against {name}"
            raise CandidateError(fault.kind, f"{where}: {fault.message}") from fault
        games.append(Game(name, number, [Round(each >> 1, each & 1) for each in outcomes]))
        advance(len(games) * plan.rounds, plan.total_rounds)
    return History(player.name, plan, games)


def opponent_moves(moves: Sequence[int], plan: Plan, name: str, number: int) -> list[int]:
    """What the opponent plays in this game while the player makes these moves."""
    rules, luck = (
        Rules(turns=plan.rounds, payoffs=plan.payoffs),
        Luck((0, plan.seed), bytes(len(moves))),
    )
    outcomes = play_match(scripted(moves), ProfileOpponent(name, number), rules, luck)
    return [each & 1 for each in outcomes]
