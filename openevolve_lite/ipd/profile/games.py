"""The games of a profile, and how a coded player plays them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.book.scripts import Script
from openevolve_lite.ipd.engine.luck import Luck
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.players.player import Player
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


def play_games(player: Player, plan: Plan, advance: Advance = lambda *_: None) -> History:
    games = []
    for name, number in plan.fixtures:
        try:
            outcomes = _play(player, plan, name, number, plan.rounds)
        except CandidateError as error:
            where = f"{player.name} failed in game {number} against {name}"
            raise CandidateError(error.kind, f"{where}: {error.message}") from error
        games.append(Game(name, number, [Round(each >> 1, each & 1) for each in outcomes]))
        advance(len(games) * plan.rounds, plan.total_rounds)
    return History(player.name, plan, games)


def opponent_moves(moves: Sequence[int], plan: Plan, name: str, number: int) -> list[int]:
    """What the opponent plays in this game while the player makes these moves."""
    return [each & 1 for each in _play(Script(bytes(moves)), plan, name, number, len(moves))]


def _play(player: Player, plan: Plan, name: str, number: int, rounds: int) -> bytes:
    """The outcomes of a game's first rounds."""
    rules = Rules(turns=plan.rounds, payoffs=plan.payoffs)
    seeds = derive_seed(plan.seed, "profile player", name, number), plan.seed
    return play_match(player, ProfileOpponent(name, number), rules, Luck(seeds, bytes(rounds)))
