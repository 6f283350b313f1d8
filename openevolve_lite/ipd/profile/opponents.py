"""The eight opponents of a profile."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.seeding import derive_rng

# Is sent the other player's last move, and yields its own next one.
_Rule = Generator[int, int, None]


def _always(move: int) -> _Rule:
    while True:
        yield move


def _random(seed: int, game: int) -> _Rule:
    rng = derive_rng(seed, "profile opponent", game)
    while True:
        yield DEFECT if rng.random() < 0.5 else COOPERATE


def _copycat(move: int = COOPERATE) -> _Rule:
    while True:
        move = yield move


def _copykitten() -> _Rule:
    before = last = COOPERATE
    while True:
        before, last = last, (yield DEFECT if before == last == DEFECT else COOPERATE)


def _grudger() -> _Rule:
    while (yield COOPERATE) == COOPERATE:
        pass
    yield from _always(DEFECT)


def _simpleton() -> _Rule:
    move = COOPERATE
    while True:
        if (yield move) == DEFECT:
            move = 1 - move


def _detective() -> _Rule:
    seen = []
    for move in (COOPERATE, DEFECT, COOPERATE, COOPERATE):
        seen.append((yield move))
    yield from _copycat(seen[3]) if DEFECT in seen[:3] else _always(DEFECT)


# Each takes the profile's seed and the game's number.
OPPONENTS: dict[str, Callable[[int, int], _Rule]] = {
    "All Cooperate": lambda *_: _always(COOPERATE),
    "All Defect": lambda *_: _always(DEFECT),
    "Random": _random,
    "Copycat": lambda *_: _copycat(),
    "Copykitten": lambda *_: _copykitten(),
    "Grudger": lambda *_: _grudger(),
    "Simpleton": lambda *_: _simpleton(),
    "Detective": lambda *_: _detective(),
}
STOCHASTIC = ("Random",)
EXPLOITERS = ("All Defect", "Detective")


@dataclass(frozen=True)
class ProfileOpponent:
    """One of the eight as a player, for one game of a profile."""

    name: str
    game: int

    stochastic = True
    repeatable = True

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        rule = OPPONENTS[self.name](seed, self.game)
        move = next(rule)
        while True:
            move = rule.send((yield move) & 1)
