"""The mutators that write a prompt and apply the reply: a model's, or one that `tell` brings."""

import asyncio
import functools
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.llm import Client, Reply, command
from openevolve_lite.search.mutators.llm.bill import Bill, budget_of
from openevolve_lite.search.mutators.llm.material import Material, gather, with_advice
from openevolve_lite.search.mutators.llm.prompts import Prompter
from openevolve_lite.search.mutators.llm.replies import answer_of
from openevolve_lite.search.mutators.llm.replies.variants import ReplyVariant, read_variants
from openevolve_lite.search.mutators.llm.tryout import Tryout
from openevolve_lite.search.mutators.mutator import Mutator
from openevolve_lite.search.selection.pace import Pace
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan, Question, Unanswered
from openevolve_lite.search.workshop import Workshop
from openevolve_lite.seeding import derive_rng

# A repair of these would take long, or is no small mending.
_BEYOND_REPAIR = frozenset({"timeout", "too_long"})


class Consulting(Mutator):
    """Each reply is stored as it arrives, and read from there if the plan is carried out again."""

    @functools.cached_property
    def _prompter(self) -> Prompter:
        templates = self.workshop.store.fact("templates") or {}
        return Prompter(self.workshop.config, templates, self.workshop.state.line_price)

    @classmethod
    def pace(cls, config: SearchConfig) -> Pace:
        return Pace.of_model(config.llm.concurrency)

    def has_begun(self, plan: Plan) -> bool:
        return self.workshop.store.reply(plan.number, 0) is not None

    @abstractmethod
    async def _consult(self, question: Question) -> Reply:
        """Get the reply, and store it."""

    async def children(self, plan: Plan) -> Sequence[Outcome]:
        workshop, prompter, material = self.workshop, self._prompter, gather(self.workshop, plan)
        reply = workshop.store.reply(plan.number, 0)
        reply = reply or await self._consult(await self._question(plan, material))
        tryout = Tryout(
            material,
            workshop.parent(plan).code,
            prompter.allows_bare_reply(material.suffix),
            functools.partial(self._score, plan, prompter.room(material)),
        )
        try:
            variants = read_variants(answer_of(reply))
        except CandidateError as error:
            return [_credited_to(reply).failed(error.kind, error.message)]
        children = await tryout.children(_credited_to(reply), variants)
        if all(child.error_kind for child in children):
            first = await self._repaired(children[0], variants[0], tryout, plan)
            children[0] = first
            if not first.error_kind:
                # The variants that build on the first get another chance too.
                children = await tryout.children(_credited_to(reply), variants, first)
        return await tryout.noted(variants, children)

    async def _question(self, plan: Plan, material: Material) -> Question:
        prompter = self._prompter
        if plan.iteration == 1:
            # Before the first call, rather than when that island's turn comes.
            for program in self.workshop.initial_programs:
                prompter.check_room(material, program["code"])
        if prompter.with_artifacts:
            material = await with_advice(material, self.workshop, plan)
        return Question(plan.number, 0, prompter.system, prompter.mutation(material))

    async def _repaired(
        self, first: Outcome, variant: ReplyVariant, tryout: Tryout, plan: Plan
    ) -> Outcome:
        """The failed child after one attempt to mend it."""
        error = failure = f"{first.error_kind}: {first.error}"
        if first.code is None and first.error_kind == "syntax":
            # The code could not even be put in its place, so it is quoted beside the parent.
            failure = f"{error}\nThis reply was not applied:\n{variant.text}"
        elif first.code is None or first.error_kind in _BEYOND_REPAIR:
            return first
        code, prompter = first.code or tryout.parent_code, self._prompter
        repair = self.workshop.store.reply(plan.number, 1)
        may_ask = self.workshop.config.mutator == self.name
        if not repair and may_ask and (prompt := prompter.repair(code, failure, tryout.material)):
            repair = await self._consult(Question(plan.number, 1, prompter.system, prompt, error))
        if not repair:
            return first
        try:
            answer = read_variants(answer_of(repair))[0].text
        except CandidateError:
            return first
        second = await tryout.scored(tryout.child(_credited_to(repair), code, answer))
        if second.code is None:
            return first
        authors = ", repaired by ".join(filter(None, dict.fromkeys((first.detail, second.detail))))
        return replace(
            second, mutator=first.mutator, detail=authors, attempts=first.attempts + second.attempts
        )

    async def _score(self, plan: Plan, room: int, child: Outcome) -> Outcome:
        # No prompt could show a longer program, so it must not become a parent.
        if room < (length := len(child.code or "")) <= self.workshop.config.max_code_length:
            reason = f"{length:,} characters; prompt.max_characters leaves room for {room:,}"
            return child.failed("too_long", reason)
        return await self.workshop.score(child, plan)


def _credited_to(reply: Reply) -> Outcome:
    """A child without code yet. A reply that `tell` brought was served by no endpoint."""
    return Outcome((LLMMutator if reply.served_by else ExternalMutator).name, reply.model)


class LLMMutator(Consulting):
    name = "llm"

    def __init__(self, workshop: Workshop) -> None:
        super().__init__(workshop)
        self._turns = asyncio.Semaphore(workshop.config.llm.concurrency)
        self._client: Client | None = None
        self._exits = AsyncExitStack()
        self._estimated: asyncio.Event | None = None

    @classmethod
    def obstacle(cls, config: SearchConfig) -> str | None:
        return None if config.llm.usable else config.llm.how_to_enable

    @classmethod
    def remark(cls, config: SearchConfig) -> str:
        if config.max_cost and (unpriced := sorted({*config.llm.shares} - {*config.llm.prices})):
            raise UsageError(f"max_cost needs a price for {unpriced[0]} under llm.prices.")
        routes = [config.llm.route(name) for name in config.llm.shares]
        for route in routes:
            if route.command:
                command.words_of(route)  # Raises if there is no such program.
        return f"Using {' and '.join(map(str, routes))}. {budget_of(config)}"

    async def close(self) -> None:
        await self._exits.aclose()

    async def _question(self, plan: Plan, material: Material) -> Question:
        """The earliest plan's prompt gives the estimate, which the user hears before any call."""
        is_earliest = self._estimated is None
        estimated = self._estimated = self._estimated or asyncio.Event()
        question, workshop = await super()._question(plan, material), self.workshop
        if is_earliest:
            prompt, spent = question.system + question.prompt, workshop.store.usage(plan.number)
            workshop.notice(str(Bill.expected(workshop.config, prompt, plan.iteration, spent)))
            estimated.set()
        await estimated.wait()
        return question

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
