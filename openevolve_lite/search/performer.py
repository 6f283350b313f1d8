"""Carries out one planned step, from the plan and what was stored before its horizon."""

import asyncio
import dataclasses
import functools
from collections.abc import Awaitable, Callable
from typing import TypeVar

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Record
from openevolve_lite.llm import Reply
from openevolve_lite.search import jobs, prompts
from openevolve_lite.search.evaluator import Evaluator
from openevolve_lite.search.jobs import Packed, Round
from openevolve_lite.search.replies import apply_reply
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.state import State
from openevolve_lite.search.steps import Outcome, Plan
from openevolve_lite.search.store import Store
from openevolve_lite.seeding import derive_rng, derive_seed
from openevolve_lite.workers import Pool

# Takes a uniform draw for the choice of model, the system message and the prompt.
Model = Callable[[float, str, str], Awaitable[Reply]]
Result = TypeVar("Result")

RECENT_EDITS = 4
# Failures that showing the error can mend.
_REPAIRABLE = frozenset({"syntax", "exception", "bad_move", "crash", "exit", "no_strategy"})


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
            return await self.on_worker(jobs.score, again, rounds)
        if plan.kind == "tune":
            chance = derive_seed(self.config.random_seed, "tune", plan.tuning)
            return await self.on_worker(
                jobs.tune, self.store.code(plan.parent), plan, chance, rounds
            )
        # A reply that is paid for is used, even if the run goes on with another mutator.
        if self.model or self.store.reply(plan.step, 0):
            return await self._consult(plan, self._material(plan, plan.parent), rounds)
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

    async def _consult(
        self, plan: Plan, material: prompts.Material, rounds: list[Round]
    ) -> Outcome:
        prompt = prompts.mutation_prompt(material, self.config)
        first = await self._attempt(plan, 0, material.parent.code, prompt, rounds)
        if first.code is None or first.error_kind not in _REPAIRABLE:
            return first
        if not (self.model or self.store.reply(plan.step, 1)):
            return first
        error = f"{first.error_kind}: {first.error}"
        prompt = prompts.repair_prompt(first.code, error, material, self.config)
        second = await self._attempt(plan, 1, first.code, prompt, rounds)
        if second.code is None:
            return first
        return dataclasses.replace(second, attempts=first.attempts + second.attempts)

    async def _attempt(
        self, plan: Plan, attempt: int, code: str, prompt: str, rounds: list[Round]
    ) -> Outcome:
        reply = self.store.reply(plan.step, attempt)
        if reply is None:
            assert self.model
            system = prompts.system_message(self.config)
            draw = derive_rng(self.config.random_seed, "model", plan.step).random()
            reply = await self.model(draw, system, prompt)
            cost = self.config.llm.cost(reply.model, reply.prompt_tokens, reply.completion_tokens)
            self.store.add_call(plan.step, attempt, system, prompt, reply, cost)
        try:
            child = apply_reply(code, reply, self.evaluator.suffix)
        except CandidateError as error:
            return Outcome("llm", reply.model).failed(error.kind, error.message)
        return await self.on_worker(jobs.score, Outcome("llm", reply.model, child), rounds)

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

    def _material(self, plan: Plan, parent: int) -> prompts.Material:
        children = self.store.query(
            "SELECT id, code, error_kind || ': ' || error AS error FROM steps "
            "WHERE parent = ? AND id <= ? AND mutator IN ('llm', 'builtin') "
            "ORDER BY id DESC LIMIT ?",
            *(parent, plan.horizon, RECENT_EDITS),
        )
        return prompts.Material(
            self.description,
            self.evaluator.suffix,
            self._packed(parent, plan),
            *(
                [self._packed(each, plan) for each in group]
                for group in (plan.mates, plan.top, plan.diverse)
            ),
            edits=[
                prompts.Edit(Packed(code or "", ()) if error else self._packed(child, plan), error)
                for child, code, error in children.fetchall()
            ],
            records=self._records(plan),
            stagnant=plan.stagnant,
        )
