"""The one rule for when a run's stored scores still count.

A run notes the basis of its scores: the evaluator with all that it imports and names, this package
and the libraries. When that has changed, every program that may yet compete plays its stored trials
again. If one result differs, they are all scored on new trials, and the earlier ones never count
again. So a mended evaluator gets a true winner, and a new comment changes nothing.
"""

import asyncio
from collections.abc import Collection, Sequence

from openevolve_lite.errors import WorkError
from openevolve_lite.search import front
from openevolve_lite.search.evaluating import results
from openevolve_lite.search.selection.planner import Planner
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.steps import Outcome
from openevolve_lite.search.workshop import Workshop


async def keep_scores_current(workshop: Workshop, planner: Planner, basis: dict[str, str]) -> None:
    """Commits all or nothing, so that an interrupted check is simply made again."""
    state, store, before = planner.state, workshop.store, planner.state.basis
    if before == basis:
        return
    steps = []
    if planner.population.best:
        asked = (question := store.open_question()) and question.plan
        begun = [p for p in state.pending if p.number == asked or store.reply(p.number, 0)]
        programs = _contenders(workshop, planner, [plan.parent or 0 for plan in begun])
        if not await _scores_hold(workshop, programs):
            changed = sorted({name for name, _ in before.items() ^ basis.items()})
            cause = f"{', '.join(changed)} changed" if before else "an earlier release gave them"
            workshop.notice(
                f"The stored scores no longer hold: {cause}. Scoring the population again "
                f"({len(programs):,} programs); the earlier scores will not count."
            )
            steps = planner.start_again(await _scored_anew(workshop, planner, programs), begun)
    state.basis = basis
    store.commit(steps, state)


def _contenders(workshop: Workshop, planner: Planner, parents: Sequence[int]) -> list[Program]:
    """The best program, the initial ones, and all others that could win or be on the front."""
    assert planner.population.best
    state, seeds = planner.state, workshop.config.evaluator.seeds
    initial = range(1, min(len(workshop.initial_programs), state.committed) + 1)
    on_front = [each.program for each in front.shortlist(workshop.store)]
    others = sorted({*initial, *planner.population.programs, *on_front, *parents})
    ids = dict.fromkeys([planner.population.best.id, *others])
    return [workshop.store.program(each, seeds, state.committed) for each in ids]


async def _scores_hold(workshop: Workshop, programs: Sequence[Program]) -> bool:
    async def holds(program: Program) -> bool:
        again = await _score(workshop, program, list(program.scores))
        return len(again.evaluations) == len(program.evaluations) and all(
            abs(new.score - old.score) <= TIE and new.result.cases.keys() == old.result.cases.keys()
            for new, old in zip(again.evaluations, program.evaluations, strict=True)
        )

    # A real change most often shows in the first, which spares the others a second evaluation.
    return await holds(programs[0]) and all(await asyncio.gather(*map(holds, programs[1:])))


async def _scored_anew(
    workshop: Workshop, planner: Planner, programs: Sequence[Program]
) -> dict[int, Outcome]:
    trials, initial = planner.close_trials(), len(workshop.initial_programs)

    async def scored(group: Sequence[Program], metrics: Collection[str]) -> dict[int, Outcome]:
        found = await asyncio.gather(*(_score(workshop, each, trials, metrics) for each in group))
        return {program.id: outcome for program, outcome in zip(group, found, strict=True)}

    # As at a run's start, the initial programs show which metrics the others must have.
    outcomes = await scored([each for each in programs if each.id <= initial], ())
    usual = results.scored_metrics([e.result for o in outcomes.values() for e in o.evaluations])
    outcomes |= await scored([each for each in programs if each.id > initial], usual)
    if not any(each.evaluations for each in outcomes.values()):
        best = outcomes[programs[0].id]
        raise WorkError(f"The evaluator now fails every program. {best.error_kind}: {best.error}")
    return outcomes


async def _score(
    workshop: Workshop, program: Program, trials: Sequence[int], metrics: Collection[str] = ()
) -> Outcome:
    return await workshop.rescore(program.code, [*map(workshop.trial, trials)], metrics)
