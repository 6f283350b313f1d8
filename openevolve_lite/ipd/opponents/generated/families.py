"""The families of generated opponents: their shares, and the values that their tables take."""

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from openevolve_lite.ipd.engine import kernel
from openevolve_lite.ipd.opponents.generated import exploiters, learners, machines, reciprocators
from openevolve_lite.ipd.opponents.generated.habits import Habits, with_habits
from openevolve_lite.ipd.opponents.generated.parts import NEVER, scripts
from openevolve_lite.ipd.players.compiled import CompiledPlayer


class Choices:
    """By field of a kernel's table, the values that are drawn from, each as often as it stands."""

    def __init__(self, table: Any, **values: Sequence[float]) -> None:
        self._values = [values[name] for name in table._fields]
        self._chances = [at for at, name in enumerate(table._fields) if name.endswith("_chance")]

    def draw(self, rng: random.Random, count: int) -> Iterator[tuple[tuple[float, ...], bool]]:
        """Tables, each with whether it leaves anything to chance."""
        columns = [rng.choices(values, k=count) for values in self._values]
        for table in zip(*columns, strict=True):
            yield table, any(map(table.__getitem__, self._chances))


def sometimes(percent: int, *values: float, otherwise: float = 0) -> list[float]:
    return [*values] * percent + [otherwise] * len(values) * (100 - percent)


HABITS = Choices(
    Habits,
    endgame=sometimes(20, 1, 1, 2, 2, 3, 5, 10, 20),
    opening=sometimes(25, *scripts("D D CC CCC CCCCC CCCCCCCCCC DD CD DCC")),
    last_straw=sometimes(15, 2, 3, 4, 5, 8, 10, 15, 25, otherwise=NEVER),
    review=sometimes(25, 5, 8, 10, 15, 20, 30, 50, otherwise=NEVER),
    tolerance=(0.2, 0.25, 0.3, 0.4, 0.5, 0.5, 0.6),
    deadlock=sometimes(25, 2, 3, 4, 5, 8, 10, 20, otherwise=NEVER),
    offer=(1, 1, 2, 2, 3),
    probe_interval=sometimes(7, 5, 7, 10, 15, 20, 25, 50, 100, otherwise=NEVER),
    sneak_chance=sometimes(8, 0.01, 0.02, 0.05, 0.1, 0.2),
    mercy_chance=sometimes(20, 0.02, 0.05, 0.1, 0.1, 0.2, 0.3),
)


class Family(NamedTuple):
    # How many there are in every hundred opponents.
    share: int
    idea: kernel.Family
    tables: Choices
    habits: Choices = HABITS


FAMILIES = {
    "reciprocator": Family(20, reciprocators.mirror, Choices(
        reciprocators.Mirror,
        window=(1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 5),
        spared=(0, 0, 1, 2),
        contrite=sometimes(25, True),
        longest_echo=sometimes(30, 2, 3, 4, 6, otherwise=NEVER),
    )),
    "punisher": Family(15, reciprocators.punisher, Choices(
        reciprocators.Punisher,
        free=sometimes(40, 1, 1, 2, 3, 5),
        first=sometimes(70, 1, 1, 1, 2, 2, 3, 4, 5, 10, otherwise=NEVER),
        growth=(0, 0, 0, 0.5, 1, 1),
        amends=sometimes(30, 1, 2, 3, 5),
        peace=(0, 0, 1, 2, 2),
    )),
    "bookkeeper": Family(14, reciprocators.bookkeeper, Choices(
        reciprocators.Bookkeeper,
        window=sometimes(70, 3, 5, 5, 10, 10, 20, 50, otherwise=NEVER),
        fading=sometimes(25, 0.7, 0.8, 0.9, 0.95),
        low=(0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8),
        band=sometimes(50, 0.1, 0.2, 0.3, 0.5),
        matches_by_chance=sometimes(20, True),
        greed=sometimes(15, 5, 10, 20, 50, otherwise=NEVER),
    )),
    "detective": Family(12, exploiters.detective, Choices(
        exploiters.Detective,
        wait=(0, 0, 1, 1, 2, 3, 5, 10, 20, 50),
        test=scripts("DC DC DCC DCC DDC DDCC DCDC DDDC"),
        abuse=scripts("D D D DC DC DDC DCC"),
        tests_only_the_nice=(False, True),
        stubbornness=(1, 1, 1, 2, 3, NEVER),
        apology=(0, 0, 1, 1, 2, 3),
    )),
    "opportunist": Family(5, exploiters.opportunist, Choices(
        exploiters.Opportunist,
        first_spell=(2, 3, 3, 5, 5, 8, 10, 20),
        caution=(1, 1, 2, 4, NEVER, NEVER),
        accepts_punishment=sometimes(60, True),
    )),
    "aggressor": Family(7, exploiters.aggressor, Choices(
        exploiters.Aggressor,
        opening=(1, 1, 2, 3, 3, 5, 10),
        proof=(1, 1, 1, 2, 2, 3),
        lead_wanted=sometimes(30, 0, 1, 2, 4, otherwise=-NEVER),
        resistance=sometimes(40, 1, 2, 3, 5),
        bite_chance=sometimes(35, 0.1, 0.2, 0.3, 0.5),
    )),
    "predictor": Family(3, learners.predictor, Choices(
        learners.Predictor,
        depth=(1, 1, 2, 2, 3),
        greed=sometimes(30, 3, 5, 10, 20, otherwise=NEVER),
    )),
    "estimator": Family(3, learners.estimator, Choices(
        learners.Estimator,
        fading=(0.8, 0.9, 0.95, 1),
        trust=(0.6, 0.7, 0.8, 0.9, 1),
        hope=(0, 0.1, 0.2, 0.3, 0.5),
        exploring_chance=sometimes(40, 0.02, 0.05, 0.1),
    )),
    "switcher": Family(3, learners.switcher, Choices(
        learners.Switcher,
        policies=(2, 3, 4),
        first=(0, 0, 1, 2, 3),
        spell=(3, 5, 6, 10, 20),
        step=(0.3, 0.5, 1),
    )),
    "memory-one": Family(8, machines.memory_one, Choices(
        machines.MemoryOne,
        calm_chance=sometimes(20, 0.05, 0.1, 0.3),
        duped_chance=sometimes(50, 0.3, 0.5, 0.7, 0.9, otherwise=1),
        exploiting_chance=(0, 0, 0, 0.3, 0.5, 1, 1),
        deadlocked_chance=(0, 0, 0.5, 0.7, 0.9, 1, 1),
    )),
    "moody": Family(6, machines.moody, Choices(
        machines.Moody,
        start=sometimes(25, 1, 2, 4),
        highest=(4, 5, 8, 10, 20),
        rise=(1, 1, 2, 3),
        fall=(1, 1, 2),
        limit=(1, 2, 3, 4),
    )),
    "oblivious": Family(4, machines.oblivious, Choices(
        machines.Oblivious,
        script=scripts("C C D D CD CCD DDC CCDD CCCCD"),
        slip_chance=sometimes(40, 0.1, 0.3, 0.5),
    )),
}  # fmt: skip


def sample(rng: random.Random, size: int) -> list[CompiledPlayer]:
    """Family by family. Every sample has the same shares, which keeps scores steady among them."""
    players: list[CompiledPlayer] = []
    ends = itertools.accumulate(family.share for family in FAMILIES.values())
    for (name, family), end in zip(FAMILIES.items(), ends, strict=True):
        count = size * end // 100 - len(players)
        drawn = zip(family.tables.draw(rng, count), family.habits.draw(rng, count), strict=True)
        for number, ((table, draws), (habits, slips)) in enumerate(drawn, 1):
            compiled = with_habits(habits, [family.idea(table)])
            players.append(CompiledPlayer(f"{name} {number}", compiled, draws or slips))
    return players
