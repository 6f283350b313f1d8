"""What runs on a worker. Each job is a pure function of its arguments."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Brief, Record, Relative, Specimen
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.mutators import builtin, tuner
from openevolve_lite.search.steps import Evaluation, Outcome, Plan


@dataclass(frozen=True)
class Round:
    number: int
    seed: int
    rivals: dict[str, str]


@dataclass(frozen=True)
class Packed:
    """A specimen in the form in which it travels."""

    code: str
    evaluations: tuple[Evaluation, ...]

    def unpack(self) -> Specimen:
        return Specimen(self.code, {each.round: each.result for each in self.evaluations})

    def as_relative(self, round: int) -> Relative:
        closest = max(self.evaluations, key=lambda each: (each.round == round, each.round))
        return Relative(self.code, closest.result, closest.round == round)


@dataclass(frozen=True)
class Survey:
    seeded: bool
    description: str


def survey(evaluator: Evaluator, programs: Sequence[str]) -> Survey:
    description = optional(evaluator, "describe", suffix=evaluator.suffix, programs=programs) or ""
    return Survey(evaluator.takes("seed"), str(description))


def optional(evaluator: Evaluator, hook: str, *arguments: object, **named: object) -> Any:
    return evaluator.call(hook, *arguments, **named) if evaluator.offers(hook) else None


def score(
    evaluator: Evaluator, outcome: Outcome, rounds: list[Round], kin: Sequence[Packed] = ()
) -> Outcome:
    code, limit = outcome.code or "", evaluator.config.max_code_length
    if len(code) > limit and outcome.mutator not in ("seed", "rescore"):
        return outcome.failed("too_long", f"{len(code):,} characters; the limit is {limit:,}")
    evaluations = []
    for each in rounds:
        outcome = dataclasses.replace(outcome, attempts=outcome.attempts + 1)
        relatives = [program.as_relative(each.number) for program in kin]
        try:
            result = evaluator.evaluate(code, each.seed, each.rivals, relatives)
            evaluations.append(Evaluation.of(each.number, *result))
        except CandidateError as error:
            return outcome.failed(error.kind, error.message)
    return dataclasses.replace(outcome, evaluations=tuple(evaluations))


def mutate(
    evaluator: Evaluator,
    family: list[Packed],
    records: tuple[Record, ...],
    stagnant: bool,
    seed: int,
    rounds: list[Round],
) -> Outcome:
    parent, *mates = (each.unpack() for each in family)
    try:
        mutation = builtin.mutate(evaluator, Brief(parent, tuple(mates), records, stagnant), seed)
    except CandidateError as error:
        return Outcome("builtin").failed(error.kind, error.message)
    return score(
        evaluator, Outcome("builtin", mutation.operator, mutation.code), rounds, family[:1]
    )


def tune(
    evaluator: Evaluator, parent: Packed, plan: Plan, seed: int, rounds: list[Round]
) -> Outcome:
    trial = tuner.trial_code(parent.code, evaluator.suffix, seed, plan.trial, plan.trial_scores)
    return score(evaluator, Outcome("tuner", "CMA-ES", trial), rounds, [parent])
