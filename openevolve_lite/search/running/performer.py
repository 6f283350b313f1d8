"""Carries out one planned step, from the plan and what was stored before its horizon."""

import asyncio
import dataclasses
import functools
import math
from collections.abc import Awaitable, Callable
from typing import TypeVar

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Record
from openevolve_lite.llm import Reply
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.mutators.llm.evidence import Edit, Material
from openevolve_lite.search.mutators.llm.prompts import Prompter
from openevolve_lite.search.mutators.llm.replies import apply_reply
from openevolve_lite.search.running import jobs
from openevolve_lite.search.running.jobs import Packed, Round
from openevolve_lite.search.selection.state import State
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan
from openevolve_lite.search.store import Question, Store
from openevolve_lite.seeding import derive_seed
from openevolve_lite.workers import Pool

Model = Callable[[Question], Awaitable[Reply]]
Result = TypeVar("Result")

RECENT_EDITS = 4
# Sums of the same prices in another order differ by less than this.
_ROUNDING = 1e-9
# A repair of these would take long, or is no small mending.
_BEYOND_REPAIR = frozenset({"timeout", "too_long"})


@dataclasses.dataclass
class Performer:
    config: SearchConfig
    store: Store
    state: State
    evaluator: Evaluator
    description: str
    pool: Pool
    # None for the built-in mutator.
    model: Model | None

    def __post_init__(self) -> None:
        self._seeds: list[dict[str, str]] = self.store.fact("seeds")
        self._traces = functools.lru_cache(maxsize=1024)(self._trace)
        self._prompter = Prompter(self.config, self.store.fact("templates") or {})
        self._turns = asyncio.Semaphore(self.config.llm.concurrency)

    async def on_worker(self, job: Callable[..., Result], *args: object, **named: object) -> Result:
        return await asyncio.wrap_future(self.pool.submit(job, self.evaluator, *args, **named))

    async def perform(self, plan: Plan) -> Outcome:
        rounds = [self.round(number) for number in plan.rounds]
        if plan.parent is None:
            seed = self._seeds[plan.step - 1]
            return await self.on_worker(
                jobs.score, Outcome("seed", seed["name"], seed["code"]), rounds
            )
        if plan.kind == "rescore":
            again = Outcome("rescore", code=self.store.code(plan.parent))
            kin = [self._packed(each, plan) for each in (plan.parent, *plan.mates)]
            return await self.on_worker(jobs.score, again, rounds, kin)
        if plan.kind == "tune":
            chance = derive_seed(self.config.random_seed, "tune", plan.tuning)
            return await self.on_worker(
                jobs.tune, self._packed(plan.parent, plan), plan, chance, rounds
            )
        # A reply that is paid for is used, even if the run goes on with another mutator.
        if self.model or self.store.reply(plan.step, 0):
            return await self._consult(plan.step, self._material(plan, plan.parent), rounds)
        family = [self._packed(each, plan) for each in (plan.parent, *plan.mates)]
        chance = derive_seed(self.config.random_seed, "mutate", plan.step)
        return await self.on_worker(
            jobs.mutate, family, self._records(plan), plan.stagnant, chance, rounds
        )

    def round(self, number: int, purpose: str = "round") -> Round:
        rivals = {}
        if size := self.config.search.hall_of_fame:
            crowned = [each.program for each in self.state.champions if each.round <= number]
            hall = [each for each in dict.fromkeys(crowned) if each > len(self._seeds)][-size:]
            rivals = {f"seed {at + 1}": seed["code"] for at, seed in enumerate(self._seeds)}
            rivals |= {f"champion {each}": self.store.code(each) for each in hall}
        return Round(number, derive_seed(self.config.random_seed, purpose, number), rivals)

    async def _consult(self, step: int, material: Material, rounds: list[Round]) -> Outcome:
        system, code = self._prompter.system, material.parent.code
        reply = self.store.reply(step, 0)
        if not reply:
            if self.state.committed <= len(self._seeds):
                # Before the first call, rather than when that island's turn comes.
                for seed in self._seeds:
                    self._prompter.check_room(material, seed["code"])
            reply = await self._call(Question(step, 0, system, self._prompter.mutation(material)))
        room = self._prompter.room(material)
        first = await self._score_reply(reply, code, room, rounds)

        error = failure = f"{first.error_kind}: {first.error}"
        if first.code is None and first.error_kind == "syntax":
            # The code could not even be put in its place, so it is quoted beside the parent.
            failure = f"{error}\nThis reply was not applied:\n{reply.answer}"
        elif first.code is None or not first.error_kind or first.error_kind in _BEYOND_REPAIR:
            return first
        code = first.code or code
        reply = self.store.reply(step, 1)
        if not reply and self.model and (prompt := self._prompter.repair(code, failure, material)):
            reply = await self._call(Question(step, 1, system, prompt, error))
        second = await self._score_reply(reply, code, room, rounds) if reply else None
        if second is None or second.code is None:
            return first
        return dataclasses.replace(second, attempts=first.attempts + second.attempts)

    async def _score_reply(
        self, reply: Reply, code: str, room: int, rounds: list[Round]
    ) -> Outcome:
        # A reply that `tell` brought was served by no endpoint.
        outcome = Outcome("llm" if reply.served_by else "external", reply.model)
        try:
            child = apply_reply(code, reply, self.evaluator.suffix)
        except CandidateError as error:
            return outcome.failed(error.kind, error.message)
        outcome = dataclasses.replace(outcome, code=child)
        # As a parent it would stop the run.
        if room < len(child) <= self.config.max_code_length:
            reason = f"{len(child):,} characters; prompt.max_characters leaves room for {room:,}"
            return outcome.failed("too_long", reason)
        return await self.on_worker(jobs.score, outcome, rounds)

    async def _call(self, question: Question) -> Reply:
        assert self.model
        async with self._turns:
            if self._affordable(question.step):
                reply = await self.model(question)
                tokens = reply.prompt_tokens, reply.completion_tokens
                self.store.add_call(question, reply, self.config.llm.cost(reply.model, *tokens))
                return reply
        # The run will stop before this step, and cancel it.
        return await asyncio.Future[Reply]()

    def _affordable(self, step: int) -> bool:
        """False once the calls of earlier steps, committed or not, have surely spent a budget."""
        config, state = self.config, self.state
        tokens, cost = self.store.usage(state.committed + 1, step - 1)
        return state.tokens + tokens < (config.max_tokens or math.inf) and (
            state.cost + cost < (config.max_cost or math.inf) + _ROUNDING
        )

    def _packed(self, program: int, plan: Plan) -> Packed:
        evaluations = self.store.evaluations(program, plan.horizon, self.config.evaluator.seeds)
        return Packed(self.store.code(program), evaluations)

    def _trace(self, program: int, round: int, case: str) -> str:
        return self.store.evaluation(program, round).result.traces.get(case, "")

    def _records(self, plan: Plan) -> tuple[Record, ...]:
        return tuple(
            Record(
                gap.case,
                gap.score,
                gap.gap,
                self._traces(gap.program, gap.round, gap.case) if gap.traced else "",
            )
            for gap in plan.gaps
        )

    def _material(self, plan: Plan, parent: int) -> Material:
        children = self.store.query(
            "SELECT id, code, error_kind || ': ' || error AS error FROM steps "
            "WHERE parent = ? AND id <= ? AND mutator IN ('llm', 'external', 'builtin') "
            "ORDER BY id DESC LIMIT ?",
            *(parent, plan.horizon, RECENT_EDITS),
        )
        return Material(
            self.description,
            self.evaluator.suffix,
            self._packed(parent, plan),
            mates=[self._packed(each, plan) for each in plan.mates],
            top=[self._packed(each, plan) for each in plan.top],
            diverse=[self._packed(each, plan) for each in plan.diverse],
            edits=[
                Edit(Packed(code or "", ()) if error else self._packed(child, plan), error)
                for child, code, error in children.fetchall()
            ],
            records=self._records(plan),
            stagnant=plan.stagnant,
        )
