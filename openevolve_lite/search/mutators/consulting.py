"""The mutators that write a prompt and apply the reply: a model's, or one that `tell` brings."""

import asyncio
import dataclasses
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AsyncExitStack

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.llm import Client, Reply
from openevolve_lite.search.mutators.builtin import BuiltinMutator
from openevolve_lite.search.mutators.llm.evidence import Edit, Material
from openevolve_lite.search.mutators.llm.prompts import Prompter
from openevolve_lite.search.mutators.llm.replies import apply_reply
from openevolve_lite.search.mutators.mutator import Mutator
from openevolve_lite.search.selection.pace import Pace
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan, Question, Unanswered
from openevolve_lite.search.workshop import Workshop
from openevolve_lite.seeding import derive_rng

RECENT_EDITS = 4
# A repair of these would take long, or is no small mending.
_BEYOND_REPAIR = frozenset({"timeout", "too_long"})


class Consulting(Mutator):
    """Each reply is stored as it arrives, and read from there if the plan is carried out again."""

    def __init__(self, workshop: Workshop) -> None:
        super().__init__(workshop)
        self._prompter = Prompter(workshop.config, workshop.store.fact("templates") or {})

    @classmethod
    def pace(cls, config: SearchConfig) -> Pace:
        # Three times the concurrency keeps a model busy while a slow reply holds up the commits.
        calls = config.llm.concurrency
        return Pace(calls, 3 * calls, costly=True, tuning_interval=5, gaps=60, traces=8, mates=1)

    def has_begun(self, plan: Plan) -> bool:
        return self.workshop.store.reply(plan.number, 0) is not None

    @abstractmethod
    async def _consult(self, question: Question) -> Reply:
        """Get the reply, and store it."""

    async def children(self, plan: Plan) -> Sequence[Outcome]:
        workshop, prompter, material = self.workshop, self._prompter, self._material(plan)
        reply = workshop.store.reply(plan.number, 0)
        if not reply:
            if plan.iteration == 1:
                # Before the first call, rather than when that island's turn comes.
                for program in workshop.initial_programs:
                    prompter.check_room(material, program["code"])
            prompt = prompter.mutation(material)
            reply = await self._consult(Question(plan.number, 0, prompter.system, prompt))
        child = await self._scored(reply, material.parent.code, material, plan)
        return [await self._repaired(child, reply, material, plan)]

    async def _repaired(
        self, first: Outcome, reply: Reply, material: Material, plan: Plan
    ) -> Outcome:
        """A child that failed gets one attempt to mend it."""
        error = failure = f"{first.error_kind}: {first.error}"
        if first.code is None and first.error_kind == "syntax":
            # The code could not even be put in its place, so it is quoted beside the parent.
            failure = f"{error}\nThis reply was not applied:\n{reply.answer}"
        elif first.code is None or not first.error_kind or first.error_kind in _BEYOND_REPAIR:
            return first
        code, system = first.code or material.parent.code, self._prompter.system
        repair = self.workshop.store.reply(plan.number, 1)
        may_ask = self.workshop.config.mutator == self.name
        if not repair and may_ask and (prompt := self._prompter.repair(code, failure, material)):
            repair = await self._consult(Question(plan.number, 1, system, prompt, error))
        second = await self._scored(repair, code, material, plan) if repair else None
        if second is None or second.code is None:
            return first
        authors = ", repaired by ".join(filter(None, dict.fromkeys((first.detail, second.detail))))
        return dataclasses.replace(
            second, mutator=first.mutator, detail=authors, attempts=first.attempts + second.attempts
        )

    async def _scored(self, reply: Reply, code: str, material: Material, plan: Plan) -> Outcome:
        # A reply that `tell` brought was served by no endpoint.
        outcome = Outcome((LLMMutator if reply.served_by else ExternalMutator).name, reply.model)
        try:
            child = apply_reply(code, reply, material.suffix)
        except CandidateError as error:
            return outcome.failed(error.kind, error.message)
        outcome, room = dataclasses.replace(outcome, code=child), self._prompter.room(material)
        # No prompt could show so long a program, so it must not become a parent.
        if room < len(child) <= self.workshop.config.max_code_length:
            reason = f"{len(child):,} characters; prompt.max_characters leaves room for {room:,}"
            return outcome.failed("too_long", reason)
        return await self.workshop.score(outcome, plan)

    def _material(self, plan: Plan) -> Material:
        workshop, parent = self.workshop, self.workshop.parent(plan)
        editors = (LLMMutator.name, ExternalMutator.name, BuiltinMutator.name)
        children = workshop.store.children(parent.id, editors, plan.horizon, RECENT_EDITS)
        return Material(
            workshop.task,
            workshop.survey.suffix,
            parent,
            mates=[workshop.program(each, plan) for each in plan.mates],
            top=[workshop.program(each, plan) for each in plan.top],
            diverse=[workshop.program(each, plan) for each in plan.diverse],
            edits=[
                Edit(workshop.program(row.id, plan), row.error and f"{row.error_kind}: {row.error}")
                for row in children
                if row.error or row.score is not None
            ],
            records=workshop.records(plan),
            stagnant=plan.stagnant,
        )


class LLMMutator(Consulting):
    name = "llm"

    def __init__(self, workshop: Workshop) -> None:
        super().__init__(workshop)
        self._turns = asyncio.Semaphore(workshop.config.llm.concurrency)
        self._client: Client | None = None
        self._exits = AsyncExitStack()

    @classmethod
    def obstacle(cls, config: SearchConfig) -> str | None:
        return None if config.llm.usable else config.llm.how_to_enable

    @classmethod
    def remark(cls, config: SearchConfig) -> None:
        if config.max_cost and (unpriced := sorted({*config.llm.shares} - {*config.llm.prices})):
            raise UsageError(f"max_cost needs a price for {unpriced[0]} under llm.prices.")

    async def close(self) -> None:
        await self._exits.aclose()

    async def _consult(self, question: Question) -> Reply:
        workshop, settings = self.workshop, self.workshop.config.llm
        if not self._client:
            self._client = Client(settings, notify=workshop.notice)
            await self._exits.enter_async_context(self._client)
        async with self._turns:
            if not workshop.spent_budget(question.plan):
                draw = derive_rng(workshop.config.random_seed, "model", question.plan).random()
                model = settings.pick(draw)
                reply = await self._client.complete(model, question.system, question.prompt)
                workshop.store.add_call(question, reply, settings.cost_of(reply))
                return reply
        # The run will stop before this plan, and cancel it.
        return await asyncio.Future[Reply]()


class ExternalMutator(Consulting):
    """A person or an agent, through `ask` and `tell`. The run stops where it needs a reply."""

    name = "external"

    async def _consult(self, question: Question) -> Reply:
        raise Unanswered(question)
