"""The games of a profile, and how a coded player plays them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.engine import Luck, Matches, Opponents, attempt, play
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.seeding import derive_seed

OPPONENTS = (
    *("All Cooperate", "All Defect", "Random", "Copycat"),
    *("Copykitten", "Grudger", "Simpleton", "Detective"),
)
MAX_ROUNDS_PER_OPPONENT = 50_000
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Design:
    """How many games of what length a player meets each opponent in, and for what payoffs."""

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
    design: Design
    games: list[Game]

    @property
    def unreadable(self) -> int:
        return sum(not each.readable for game in self.games for each in game.rounds)

    def against(self, opponent: str) -> "History":
        return History(self.player, self.design, [g for g in self.games if g.opponent == opponent])


def play_games(player: Player, design: Design) -> History:
    fixtures = design.fixtures
    matches = _matches(design, fixtures, design.rounds)
    matches.luck.seeds[:, 0] = [derive_seed(design.seed, "profile player", *it) for it in fixtures]
    played = attempt(player, matches)
    if played.fault and (error := played.fault.ours):
        name, number = fixtures[played.fault.match]
        where = f"{player.name} failed in game {number} against {name}"
        raise CandidateError(error.kind, f"{where}: {error.message}") from error
    rounds = [Round(*divmod(outcome, 2)) for outcome in range(4)]
    games = [
        Game(*fixture, [rounds[outcome] for outcome in played.trace(match)])
        for match, fixture in enumerate(fixtures)
    ]
    return History(player.name, design, games)


def opponent_moves(moves: Sequence[int], design: Design, name: str, number: int) -> list[int]:
    """What the opponent plays in this game while the player makes these moves."""
    from openevolve_lite.ipd.players.scripted import scripted

    played = play(scripted(moves), _matches(design, [(name, number)], len(moves)))
    return [outcome & 1 for outcome in played.trace(0)]


def _matches(design: Design, fixtures: Sequence[tuple[str, int]], rounds: int) -> Matches:
    # Imported this late because it loads Numba.
    from openevolve_lite.ipd.profile.opponents import opponent

    opponents = [opponent(name, design.seed, number, rounds) for name, number in fixtures]
    rules = Rules(turns=rounds, payoffs=design.payoffs)
    luck = Luck.drawn(rules, [0], False, len(opponents))
    return Matches.with_luck(Opponents.equal(opponents), rules, luck)
