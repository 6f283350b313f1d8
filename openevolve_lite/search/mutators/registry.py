"""Every mutator."""

from openevolve_lite.errors import UsageError
from openevolve_lite.search.mutators.builtin import BuiltinMutator
from openevolve_lite.search.mutators.consulting import ExternalMutator, LLMMutator
from openevolve_lite.search.mutators.mutator import Mutator
from openevolve_lite.search.mutators.tuning import TuningMutator
from openevolve_lite.search.settings import SearchConfig

AUTO = "auto"
# Those that a config may name. `auto` takes the first that can work.
CHOICES: list[type[Mutator]] = [LLMMutator, BuiltinMutator]


def every() -> list[type[Mutator]]:
    return [*CHOICES, ExternalMutator, TuningMutator]


def names() -> list[str]:
    """The values of the config's `mutator`."""
    return [AUTO, *(each.name for each in CHOICES)]


def chosen(config: SearchConfig) -> type[Mutator]:
    """The config's mutator. Raises UsageError if it cannot work."""
    wanted = [each for each in CHOICES if config.mutator in (AUTO, each.name)]
    for each in wanted:
        if not each.obstacle(config):
            each.remark(config)  # Raises if it refuses the config.
            return each
    raise UsageError(f"The mutator {config.mutator} cannot be used. {wanted[0].obstacle(config)}")
