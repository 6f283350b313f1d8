"""The family of library strategies with other arguments, or changed by one of its transformers."""

import functools
import importlib
import random
from typing import Any

from openevolve_lite.ipd.opponents.generated.habits import Design
from openevolve_lite.ipd.players import library

# By strategy, the values from which each argument is drawn. All are defined for any payoffs.
_ARGUMENTS: dict[str, dict[str, tuple[float, ...]]] = {
    "GTFT": {"p": (0.05, 0.1, 0.2, 0.5)},
    "FirstByJoss": {"p": (0.7, 0.8, 0.95, 0.98)},
    "FirstByDavis": {"rounds_to_cooperate": (3, 5, 20, 40)},
    "GoByMajority": {"memory_depth": (3, 7, 15, 30)},
    "NTitsForMTats": {"N": (1, 2, 3, 4), "M": (1, 2, 3)},
    "OmegaTFT": {"deadlock_threshold": (2, 4, 6), "randomness_threshold": (4, 6, 12, 16)},
    "Retaliate": {"retaliation_threshold": (0.02, 0.2, 0.4)},
    "RemorsefulProber": {"p": (0.02, 0.05, 0.2)},
    "AdaptiveTitForTat": {"rate": (0.1, 0.2, 0.3, 0.8)},
    "StochasticWSLS": {"ep": (0.01, 0.02, 0.1)},
}
_TRANSFORMED = (
    *("TitForTat", "TitFor2Tats", "TwoTitsForTat", "WinStayLoseShift", "Grudger"),
    *("SoftGrudger", "OriginalGradual", "Prober", "HardProber", "Punisher", "FoolMeOnce"),
)


def variant(rng: random.Random) -> Design:
    if rng.random() < 0.5:
        name = rng.choice(list(_ARGUMENTS))
        arguments = {key: rng.choice(values) for key, values in _ARGUMENTS[name].items()}
        player = library.Variant.of(functools.partial(library.find(name).strategy, **arguments))
    else:
        transform = _transformer(rng)
        player = library.Variant.of(transform(library.find(rng.choice(_TRANSFORMED)).strategy))
    return Design(
        lambda rules, chance: player.play(rules, chance.getrandbits(32), 1), player.stochastic
    )


def _transformer(rng: random.Random) -> Any:
    """One of axelrod's transformers, with a drawn argument.

    The retaliating ones are left out, since all players would share their one counter.
    """
    cooperate, defect = library.load().Action.C, library.load().Action.D
    name, argument = rng.choice(
        [
            ("Noisy", rng.choice([0.01, 0.03, 0.1])),
            ("Forgiver", rng.choice([0.05, 0.1, 0.3])),
            ("Initial", [rng.choice([cooperate, defect]) for _ in range(rng.randint(1, 4))]),
            ("Grudge", rng.choice([2, 5, 10])),
            ("Final", [defect] * rng.choice([1, 2, 3])),
        ]
    )
    transformers = importlib.import_module("axelrod.strategy_transformers")
    return getattr(transformers, f"{name}Transformer")(argument)
