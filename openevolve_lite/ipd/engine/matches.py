"""What goes into the engine, and what comes out."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Moves, Player, kernel_of

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Number = TypeVar("Number", bound=np.generic)

SEED_LIMIT = 2**32
MAX_MOVES = 50_000_000
# Among the moves that steer a player, one that is left to the player.
FREE = 2
# Added to a flip, it has the player's move taken as a cooperation before the flip applies.
STEERED = 4


class Kernels:
    """The kernels of some players under one set of rules, as arrays by player."""

    def __init__(self, players: Sequence[Player], rules: Rules) -> None:
        # A blueprint is a bare address, so its kernel is kept alive here.
        self._kernels = [kernel_of(player, rules) for player in players]
        rows = [
            (it.blueprint, it.fixed_words, it.seats) if it else (0, 0, 0) for it in self._kernels
        ]
        # A player with no kernel has the blueprint 0.
        self.blueprints, self._fixed_words, self._seats = np.array(rows, np.int64).T.copy()
        self.are_all = bool(self.blueprints.all())
        self._largest = int(self._fixed_words.max()), int(self._seats.max())

    def words(self, turns: int) -> Ints:
        """The room that each needs for a match of so many turns."""
        return np.asarray(self._fixed_words + 2 * turns * self._seats)

    def most_words(self, turns: int) -> int:
        return self._largest[0] + 2 * turns * self._largest[1]


@dataclass(frozen=True)
class Opponents:
    """Players to be scored against, and how much each counts."""

    players: tuple[Player, ...]
    weights: tuple[float, ...]
    _kernels: dict[Rules, Kernels] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    @classmethod
    def equal(cls, players: Sequence[Player]) -> "Opponents":
        return Opponents(tuple(players), (1.0,) * len(players))

    @functools.cached_property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    @functools.cached_property
    def stochastic(self) -> NDArray[np.bool_]:
        return np.array([player.stochastic for player in self.players], bool)

    def __len__(self) -> int:
        return len(self.players)

    def at(self, places: Iterable[int]) -> "Opponents":
        chosen = list(places)
        return Opponents(
            tuple(self.players[at] for at in chosen), tuple(self.weights[at] for at in chosen)
        )

    def kernels(self, rules: Rules) -> Kernels:
        if (found := self._kernels.get(rules)) is None:
            found = self._kernels[rules] = Kernels(self.players, rules)
        return found


class Luck(NamedTuple):
    """All that chance decides about some matches before they start. Each array is by match."""

    # The player's seed and the opponent's.
    seeds: Ints
    # Where the player sits: 0 as player A, 1 as player B.
    sides: Ints
    turns: Ints
    # By turn too: the outcome that the players meant, XOR the one that noise made of it.
    flips: Moves

    @classmethod
    def drawn(
        cls, rules: Rules, pair_seeds: ArrayLike, seeded: ArrayLike, repetitions: int
    ) -> Self:
        """As `axelrod.Tournament` draws it, pair by pair, and within that by repetition.

        `seeded` says, for every pair or for each, whether the player and the opponent take a seed.
        """
        from openevolve_lite.ipd.engine import loops

        pairs = np.array(pair_seeds, np.int64)
        count = len(pairs) * repetitions
        if min(rules.turns or np.inf, 10 / (rules.prob_end or 1e-9)) * count > MAX_MOVES:
            raise UsageError(
                f"One evaluation may hold {MAX_MOVES:,} turns. Lower the turns or the repetitions."
            )
        takers = np.empty((len(pairs), 2), np.uint8)
        takers[:] = seeded
        seeds, turns = np.zeros((count, 2), np.int64), np.zeros(count, np.int64)
        room = np.empty(loops.GENERATOR_WORDS, np.int64)

        def draw(width: int) -> Moves:
            flips, chances = np.zeros((count, width), np.uint8), (rules.prob_end or 0, rules.noise)
            loops.draw_luck(pairs, takers, rules.longest, *chances, room, seeds, turns, flips)
            return flips

        if rules.prob_end:
            draw(0)  # The longest match sets the width of the flips.
        flips = draw(int(turns.max(initial=0)) if rules.prob_end else rules.longest)
        return cls(seeds, np.zeros(count, np.int64), turns, flips)

    def take(self, matches: Ints) -> "Luck":
        seeds, sides, turns, flips = self
        return Luck(seeds.take(matches, 0), sides[matches], turns[matches], flips.take(matches, 0))


def pair_seeds(seed: int, pairs: int) -> Ints:
    """One seed for each pair of a tournament, in the order of its edges."""
    if not 0 <= seed < SEED_LIMIT:
        raise UsageError(f"A seed must be from 0 to {SEED_LIMIT - 1}, not {seed}.")
    # A tournament draws its pairs' seeds as a pair draws its players'.
    drawn = Luck.drawn(_ONE_TURN, [seed], (True, False), pairs)
    return drawn.seeds[:, 0].copy()


_ONE_TURN = Rules(turns=1)


@dataclass(frozen=True, eq=False)
class Matches:
    """Matches that any player could play: against whom, under which rules and with what luck."""

    opponents: Opponents
    rules: Rules
    luck: Luck
    # By match, its opponent's place in `opponents`.
    places: Ints

    @classmethod
    def of(cls, opponents: Opponents, rules: Rules, seed: int, repetitions: int = 1) -> Self:
        """Those that `axelrod.Tournament` with this seed gives a player that uses no chance.

        A player that does gets seeds apart from the opponents', so that all meet the same luck.
        """
        pairs = pair_seeds(seed, len(opponents))
        seeded = np.stack([np.zeros(len(opponents), bool), opponents.stochastic], -1)
        luck = Luck.drawn(rules, pairs, seeded, repetitions)
        # Any mixing will do that keeps these apart from the pairs' own seeds and from each other.
        own = pairs[:, None] + 0x9E3779B9 * np.arange(1, repetitions + 1)
        luck.seeds[:, 0] = own.ravel() % SEED_LIMIT
        return cls.with_luck(opponents, rules, luck)

    @classmethod
    def with_luck(cls, opponents: Opponents, rules: Rules, luck: Luck) -> Self:
        """The same number against each opponent, opponent by opponent."""
        places = np.arange(len(opponents)).repeat(len(luck.turns) // len(opponents))
        return cls(opponents, rules, luck, places)

    def __len__(self) -> int:
        return len(self.places)

    @property
    def repetitions(self) -> int:
        return len(self) // len(self.opponents)

    def opponent(self, match: int) -> Player:
        return self.opponents.players[int(self.places[match])]

    def take(self, matches: ArrayLike) -> "Matches":
        """Some of the matches, in any order. They keep their luck, and the list of opponents."""
        chosen = np.asarray(matches, np.int64)
        return Matches(self.opponents, self.rules, self.luck.take(chosen), self.places[chosen])

    def against(self, places: Sequence[int]) -> "Matches":
        """All repetitions against some opponents, with the luck that each has among all."""
        chosen = np.add.outer(np.array(places) * self.repetitions, np.arange(self.repetitions))
        return Matches.with_luck(
            self.opponents.at(places), self.rules, self.luck.take(chosen.ravel())
        )

    def steered(self, moves: Moves) -> "Matches":
        """The same matches with our moves, by match and turn, made for us where they are not FREE.

        Noise still applies. The player is asked on every turn, and hears what really happened.
        """
        flips = self.luck.flips
        flips = np.where(moves == FREE, flips, flips ^ moves << 1 | STEERED).astype(np.uint8)
        return dataclasses.replace(self, luck=self.luck._replace(flips=flips))

    def under(self, rules: Rules) -> "Matches":
        """The same luck under rules that change none of it, such as other payoffs."""
        return dataclasses.replace(self, rules=rules)


class Fault(NamedTuple):
    """What ended a match early: an error of the player's, of the opponent's, or of both."""

    match: int
    ours: CandidateError | None
    theirs: CandidateError | None


@dataclass(frozen=True, eq=False)
class Played:
    """How some matches went for one player."""

    matches: Matches
    # By match and turn. ENDED stands past a match's end.
    outcomes: Moves
    # By match, the number of turns with each outcome.
    counts: Ints
    # False only if the player is known to have used neither a random number nor the clock.
    stochastic: bool
    # Only `attempt` gives one.
    fault: Fault | None = None

    @property
    def finished(self) -> NDArray[np.bool_]:
        """By match, whether it was played to its end."""
        return np.asarray(self.counts.sum(-1) == self.matches.luck.turns)

    @property
    def payoffs(self) -> Floats:
        """By match, the player's payoff per turn."""
        points = np.array(self.matches.rules.payoffs.by_outcome, float)
        return np.asarray((self.counts * points).sum(-1) / self.counts.sum(-1))

    def by_opponent(self, values: NDArray[Number]) -> NDArray[Number]:
        """An array by match, as one by opponent and repetition. Not for a `take` of matches."""
        return values.reshape(len(self.matches.opponents), -1, *values.shape[1:])

    def trace(self, match: int) -> bytes:
        """The outcomes of one match, as far as it was played."""
        return self.outcomes[match, : self.counts[match].sum()].tobytes()
