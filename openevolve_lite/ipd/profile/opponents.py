"""The eight opponents. Each is sent the player's last move and yields its own next one."""

from collections.abc import Callable, Generator

from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.seeding import derive_rng

Opponent = Generator[int, int, None]


def _always(move: int) -> Opponent:
    while True:
        yield move


def _random(seed: int, game: int) -> Opponent:
    rng = derive_rng(seed, "profile opponent", game)
    while True:
        yield DEFECT if rng.random() < 0.5 else COOPERATE


def _copycat(move: int = COOPERATE) -> Opponent:
    while True:
        move = yield move


def _copykitten() -> Opponent:
    before = last = COOPERATE
    while True:
        before, last = last, (yield DEFECT if before == last == DEFECT else COOPERATE)


def _grudger() -> Opponent:
    while (yield COOPERATE) == COOPERATE:
        pass
    yield from _always(DEFECT)


def _simpleton() -> Opponent:
    move = COOPERATE
    while True:
        if (yield move) == DEFECT:
            move = 1 - move


def _detective() -> Opponent:
    seen = []
    for move in (COOPERATE, DEFECT, COOPERATE, COOPERATE):
        seen.append((yield move))
    yield from _copycat(seen[3]) if DEFECT in seen[:3] else _always(DEFECT)


# Each takes the profile's seed and the game's number.
OPPONENTS: dict[str, Callable[[int, int], Opponent]] = {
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
