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
        workshop, prompter = self.workshop, self._prompter
        material = await gather(workshop, plan)
        reply = workshop.store.reply(plan.number, 0)
        reply = reply or await self._consult(await self._question(plan, material))
        blank, bare = _credited_to(reply), prompter.allows_bare_reply(material.suffix)
        tryout = Tryout(workshop, plan, material, bare, prompter.room(material))
        try:
            variants = read_variants(answer_of(reply))
        except CandidateError as error:
            return [blank.failed(error.kind, error.message)]
        proposals = [at for at, each in enumerate(variants) if tryout.statistics_in(each.text)]
        if proposals and workshop.config.mutator == ExternalMutator.name:
            workshop.notice("Compiling the reply's statistics, and fitting rules round them.")
        children = await tryout.children(blank, variants, {})
        # One repair: for statistics that failed, or else for the first variant if all did.
        failed = [at for at, child in enumerate(children) if child.error_kind]
        broken = [at for at in proposals if at in failed]
        for at in broken[:1] or ([0] if len(failed) == len(children) else []):
            children[at] = await self._repaired(children[at], variants[at], tryout)
            # The variants that build on it get another chance.
            done = {place: it for place, it in enumerate(children) if variants[place].base != at}
            children = await tryout.children(blank, variants, done)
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

    async def _repaired(self, first: Outcome, variant: ReplyVariant, tryout: Tryout) -> Outcome:
        """The failed child after one attempt to mend it."""
        prompter, material, plan = self._prompter, tryout.material, tryout.plan
        code, error = first.code or tryout.parent_code, f"{first.error_kind}: {first.error}"
        if statistics := tryout.statistics_in(variant.text):
            code, prompt = (
                tryout.parent_code,
                prompter.statistics_repair(statistics, error, material),
            )
        elif first.code is None and first.error_kind == "syntax":
            # The code could not even be put in its place, so it is quoted beside the parent.
            failure = f"{error}\nThis reply was not applied:\n{variant.text}"
            prompt = prompter.repair(code, failure, material)
        elif first.code is None or first.error_kind in _BEYOND_REPAIR:
            return first
        else:
            prompt = prompter.repair(code, error, material)
        repair = self.workshop.store.reply(plan.number, 1)
        if prompt and not repair and self.workshop.config.mutator == self.name:
            repair = await self._consult(Question(plan.number, 1, prompter.system, prompt, error))
        if not repair:
            return first
        try:
            answer = read_variants(answer_of(repair))[0].text
        except CandidateError:
            return first
        second = await tryout.child(_credited_to(repair), code, answer)
        if second.code is None and not statistics:
            return first
        authors = ", repaired by ".join(filter(None, dict.fromkeys((first.detail, second.detail))))
        return replace(
            second, mutator=first.mutator, detail=authors, attempts=first.attempts + second.attempts
        )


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
        # The earliest plan's prompt gives the estimate, which the user hears before any call.
        self._earliest, self._estimated = 0, asyncio.Event()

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

    async def children(self, plan: Plan) -> Sequence[Outcome]:
        if not (self._earliest or self.has_begun(plan)):
            self._earliest = plan.number
        return await super().children(plan)

    async def _question(self, plan: Plan, material: Material) -> Question:
        question, workshop = await super()._question(plan, material), self.workshop
        if plan.number == self._earliest:
            prompt, spent = question.system + question.prompt, workshop.store.usage(plan.number)
            workshop.notice(str(Bill.expected(workshop.config, prompt, plan.iteration, spent)))
            self._estimated.set()
        await self._estimated.wait()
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
