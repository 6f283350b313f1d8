"""The families of generated opponents: their shares, and the values that their tables take.

Shares and values are round numbers, set so that a sample behaves on the whole as the entries of
public tournaments do. docs/reference/unseen.md says how.
"""

import functools
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from openevolve_lite.ipd.engine import kernel
from openevolve_lite.ipd.game import COOPERATE as C
from openevolve_lite.ipd.opponents.generated import exploiters, learners, machines, reciprocators
from openevolve_lite.ipd.opponents.generated import habits as h
from openevolve_lite.ipd.opponents.generated.parts import NEVER, scripts
from openevolve_lite.ipd.players.compiled import CompiledPlayer

Values = tuple[float, ...]


class Choices:
    """By field of a table, the values to draw from. One that stands twice is twice as likely."""

    def __init__(self, table: Any, **values: Values) -> None:
        self._values = [
            values.get(name) or (table._field_defaults[name],) for name in table._fields
        ]
        self._chances = [at for at, name in enumerate(table._fields) if name.endswith("_chance")]

    def leave_to_chance(self, table: Values) -> bool:
        return any(map(table.__getitem__, self._chances))

    def draw(self, rng: random.Random, count: int) -> Iterator[Values]:
        return zip(*(rng.choices(values, k=count) for values in self._values), strict=True)


def sometimes(percent: int, *values: float, otherwise: float = 0) -> Values:
    return values * percent + (otherwise,) * len(values) * (100 - percent)


def habit(sign: int, *limits: float, move: int = 1, **others: Values) -> Choices:
    return Choices(h.Habit, sign=(sign,), limit=limits, move=(move,), **others)


BRIEFLY, A_WHILE, FOR_GOOD = (1, 1, 1, 2, 2, 3), (1, 1, 2, 3, 5, 5, 10), (NEVER,)
PERIODS = (3, 4, 5, 5, 10, 10, 10, 20, 25, 50)
# By name: how common it is among the friendly, how common among the hostile, and its values.
HABITS = {
    "ends a deadlock": (6, 8, habit(h.DEADLOCK, 1, 2, 3, 3, 5, 5, 10, 20, move=C, turns=BRIEFLY)),
    "ends an echo": (20, 2, habit(h.ECHO, 1, 2, 3, 5, move=C)),
    "forgives by chance": (10, 6, habit(h.TURN, 0, move=C, chance=(0.05, 0.1, 0.1, 0.2, 0.3))),
    "forgives by the clock": (6, 8, habit(h.TURN, 0, move=C, interval=PERIODS)),
    "returns kindness": (2, 7, habit(h.KINDNESS, 2, 2, 3, 3, 5, 10, move=C, turns=BRIEFLY)),
    "trusts a good record": (4, 4, habit(h.COOPERATING, 0.5, 0.6, 0.7, 0.8, 0.9, move=C)),
    "trusts a good spell": (3, 3, habit(h.COOPERATING_LATELY, 0.5, 0.6, 0.7, 0.8, move=C)),
    "rests on a lead": (1, 5, habit(h.AHEAD, 1, 2, 4, 10, 20, move=C, turns=BRIEFLY)),
    "gives in": (2, 5, habit(h.HOSTILITY, 2, 3, 5, 10, move=C, turns=BRIEFLY)),
    "hits back": (6, 8, habit(h.HOSTILITY, 1, 2, 2, 3, 3, 5, turns=A_WHILE)),
    "gives up on a run": (4, 2, habit(h.HOSTILITY, 3, 5, 10, 20, turns=FOR_GOOD)),
    "has a last straw": (4, 1, habit(h.OFFENCES, 2, 3, 5, 8, 10, 20, turns=FOR_GOOD)),
    "shuns a bad record": (8, 6, habit(h.DEFECTING, 0.3, 0.4, 0.5, 0.5, 0.6, 0.7, turns=A_WHILE)),
    "shuns a bad spell": (4, 5, habit(h.DEFECTING_LATELY, 0.3, 0.4, 0.5, 0.6, 0.7, turns=A_WHILE)),
    "shuns the fickle": (6, 1, habit(h.FICKLE, 0.3, 0.4, 0.5)),
    "catches up": (5, 8, habit(h.BEHIND, 1, 2, 4, 6, 10, turns=A_WHILE)),
    "sneaks by chance": (5, 18, habit(h.TURN, 0, chance=(0.02, 0.05, 0.1, 0.1, 0.2, 0.3, 0.5))),
    "sneaks by the clock": (1, 6, habit(h.TURN, 0, interval=PERIODS)),
    "abuses kindness": (1, 6, habit(h.KINDNESS, 2, 3, 3, 5, 10, turns=BRIEFLY)),
    "abuses a good record": (3, 4, habit(h.COOPERATING, 0.6, 0.7, 0.8, 0.9)),
    "abuses calm": (1, 3, habit(h.CALM, 2, 3, 5, 10, 20, turns=BRIEFLY)),
    "defects at the end": (3, 3, habit(h.END_IS_NEAR, -1, -1, -2, -3, -5, -10)),
}  # fmt: skip


class Temper(NamedTuple):
    # Its column in HABITS.
    column: int
    openings: Values
    habit_counts: Sequence[int]


FRIENDLY = Temper(0, sometimes(15, *scripts("CC CCC CCCCC CCCCCCCCCC")), (0, 1, 1, 2, 2, 3))
HOSTILE = Temper(1, scripts("D D D D D D DD DDD DDDDD DC DDDDDDDDDD"), (0, 1, 2, 2, 3, 4))
# For ideas that have an opening of their own.
SINGLE_MINDED = Temper(0, scripts("-"), (0, 0, 1, 2))

MIRRORS = Choices(
    reciprocators.Mirror,
    window=sometimes(20, 2, 2, 2, 3, 3, 5, otherwise=1),
    spared=(0, 0, 1, 2),
    contrite=sometimes(10, True),
)
PUNISHERS = Choices(
    reciprocators.Punisher,
    free=sometimes(30, 1, 1, 2, 3, 5),
    first=(1, 1, 1, 2, 2, 3, 4, 5, 10),
    growth=sometimes(30, 0.5, 1, 1),
    amends=sometimes(30, 1, 2, 3),
    peace=(0, 0, 1, 2, 2),
)
BOOKKEEPERS = Choices(
    reciprocators.Bookkeeper,
    window=sometimes(70, 3, 5, 5, 10, 10, 20, 50, otherwise=NEVER),
    fading=sometimes(20, 0.7, 0.8, 0.9, 0.95),
    low=(0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8),
    band=sometimes(50, 0.1, 0.2, 0.3, 0.5),
    matches_by_chance=sometimes(20, True),
)


class Family(NamedTuple):
    # How many there are in every hundred opponents.
    share: int
    temper: Temper
    idea: kernel.Family
    tables: Choices


FAMILIES = {
    "reciprocator": Family(31, FRIENDLY, reciprocators.mirror, MIRRORS),
    "punisher": Family(3, FRIENDLY, reciprocators.punisher, PUNISHERS),
    "grudger": Family(3, FRIENDLY, reciprocators.punisher, Choices(
        reciprocators.Punisher,
        free=sometimes(30, 1, 2, 4), first=FOR_GOOD, growth=(0,), amends=(0,), peace=(0,),
    )),
    "bookkeeper": Family(3, FRIENDLY, reciprocators.bookkeeper, BOOKKEEPERS),
    "memory-one": Family(9, FRIENDLY, machines.memory_one, Choices(
        machines.MemoryOne,
        calm_chance=sometimes(30, 0.05, 0.1, 0.3),
        duped_chance=sometimes(50, 0.3, 0.5, 0.7, 0.9, otherwise=1),
        exploiting_chance=(0, 0, 0, 0.3, 0.5, 1, 1),
        deadlocked_chance=(0, 0, 0.5, 0.7, 0.9, 1, 1),
    )),
    "moody": Family(2, FRIENDLY, machines.moody, Choices(
        machines.Moody,
        highest=(4, 5, 8, 10, 20),
        rise=(1, 1, 2, 3),
        fall=(1, 1, 2),
        limit=(1, 2, 3, 4),
    )),
    "wary reciprocator": Family(13, HOSTILE, reciprocators.mirror, MIRRORS),
    "wary punisher": Family(3, HOSTILE, reciprocators.punisher, PUNISHERS),
    "wary bookkeeper": Family(3, HOSTILE, reciprocators.bookkeeper, BOOKKEEPERS),
    "cheat": Family(7, HOSTILE, machines.memory_one, Choices(
        machines.MemoryOne,
        calm_chance=(0, 0, 0.1, 0.2, 0.3, 0.5, 1),
        duped_chance=sometimes(30, 0.5, 0.7, 0.9, otherwise=1),
        exploiting_chance=(0, 0.2, 0.5, 0.7, 1, 1, 1),
        deadlocked_chance=(0, 0, 0.5, 0.7, 0.9, 1, 1),
    )),
    "bully": Family(9, HOSTILE, machines.oblivious, Choices(
        machines.Oblivious, script=scripts("D"), slip_chance=sometimes(20, 0.05, 0.1, 0.2, 0.3),
    )),
    "detective": Family(6, SINGLE_MINDED, exploiters.detective, Choices(
        exploiters.Detective,
        wait=(0, 1, 1, 1, 2, 3, 5, 10, 20),
        test=scripts("DC DC DCC DCC DDC DDCC DCDC"),
        abuse=scripts("D D D D DC DDC"),
        tests_only_the_nice=(False, True),
        stubbornness=(1, 1, 1, 2, 3, NEVER),
        apology=(0, 0, 1, 1, 2, 3),
    )),
    "opportunist": Family(2, SINGLE_MINDED, exploiters.opportunist, Choices(
        exploiters.Opportunist,
        first_spell=(2, 3, 3, 5, 5, 8, 10, 20),
        caution=(1, 1, 2, 4, NEVER, NEVER),
        accepts_punishment=sometimes(60, True),
    )),
    "predictor": Family(1, SINGLE_MINDED, learners.predictor, Choices(
        learners.Predictor,
        depth=(1, 1, 2, 2, 3),
        greed=sometimes(30, 3, 5, 10, 20, otherwise=NEVER),
    )),
    "estimator": Family(1, SINGLE_MINDED, learners.estimator, Choices(
        learners.Estimator,
        fading=(0.8, 0.9, 0.95, 1),
        trust=(0.6, 0.7, 0.8, 0.9, 1),
        hope=(0, 0.1, 0.2, 0.3, 0.5),
        exploring_chance=sometimes(40, 0.02, 0.05, 0.1),
    )),
    "switcher": Family(1, SINGLE_MINDED, learners.switcher, Choices(
        learners.Switcher,
        policies=(2, 3, 4),
        first=(0, 0, 1, 2, 3),
        spell=(3, 5, 6, 10, 20),
        step=(0.3, 0.5, 1),
    )),
    "oblivious": Family(3, SINGLE_MINDED, machines.oblivious, Choices(
        machines.Oblivious,
        script=scripts("C C C D CD DC CCD DDC CCDD CCCCD"),
        slip_chance=sometimes(40, 0.1, 0.3, 0.5),
    )),
}  # fmt: skip


def sample(rng: random.Random, size: int) -> list[CompiledPlayer]:
    """Family by family. Every sample has the same shares, which keeps scores steady among them."""
    players: list[CompiledPlayer] = []
    habits = {temper.column: _habits(rng, temper, size) for temper in (FRIENDLY, HOSTILE)}
    ends = itertools.accumulate(family.share for family in FAMILIES.values())
    for (name, (_, temper, idea, tables)), end in zip(FAMILIES.items(), ends, strict=True):
        for number, table in enumerate(tables.draw(rng, size * end // 100 - len(players)), 1):
            own = list(itertools.islice(habits[temper.column], rng.choice(temper.habit_counts)))
            packed = [rng.choice(temper.openings), len(own), *itertools.chain(*own)]
            draws = tables.leave_to_chance(table) or any(each[-1] < 1 for each in own)
            plain = _kernel(idea, table)
            compiled = h.with_habits(packed, [plain]) if any(packed) else plain
            players.append(CompiledPlayer(f"{name} {number}", compiled, draws))
    return players


@functools.cache
def _kernel(idea: kernel.Family, table: Values) -> kernel.Kernel:
    """There are only a few thousand tables, and making a kernel is most of a draw's cost."""
    return idea(table)


def _habits(rng: random.Random, temper: Temper, batch: int) -> Iterator[Values]:
    """Without end. Drawing many at once is quicker."""
    while True:
        drawn = [
            values
            for *weights, choices in HABITS.values()
            for values in choices.draw(rng, weights[temper.column] * -(-batch // 150))
        ]
        rng.shuffle(drawn)
        yield from drawn
