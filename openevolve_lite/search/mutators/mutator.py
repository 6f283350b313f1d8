"""A mutator makes children of a parent. To add one, subclass this and list it in `registry`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from openevolve_lite.search.selection.pace import Pace
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan
from openevolve_lite.search.workshop import Workshop


class Mutator(ABC):
    # Its name in the config, and on the steps that it makes.
    name: ClassVar[str]

    def __init__(self, workshop: Workshop) -> None:
        self.workshop = workshop

    @abstractmethod
    async def children(self, plan: Plan) -> Sequence[Outcome]:
        """One child or more, each scored by `workshop.score` or failed. The main one comes first.

        They must follow from the plan, the config and the store alone, so that a run repeats. A bad
        child is an outcome. An exception is an outage: it stops the run, which can be resumed.
        """

    @classmethod
    def pace(cls, config: SearchConfig) -> Pace:
        return Pace.of_builtin(config.database.num_islands)

    @classmethod
    def obstacle(cls, config: SearchConfig) -> str | None:
        """What the user must do before it can work with this config, if anything."""
        return None

    @classmethod
    def remark(cls, config: SearchConfig) -> str | None:
        """What the user should hear as a run begins with it. A UsageError refuses the config."""
        return None

    def has_begun(self, plan: Plan) -> bool:
        """Whether it has paid for work on the plan. If so it finishes that, whoever took over."""
        return False

    async def close(self) -> None:  # noqa: B027 - most hold nothing
        """Let go of what it holds."""
