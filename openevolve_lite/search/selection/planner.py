"""Decides the next steps from the committed ones alone, so that timing cannot change a run."""

import dataclasses
import math
import random
from typing import Any

from openevolve_lite.search.mutators import tokens, tuner
from openevolve_lite.search.selection.archive import pareto_front
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.selection.schedule import open_rounds
from openevolve_lite.search.selection.state import Champion, Island, State, Tuning
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Gap, Kind, Outcome, Plan
from openevolve_lite.seeding import derive_rng, derive_seed


@dataclasses.dataclass(frozen=True)
class Pace:
    """How the steps are spent, which depends on what a mutation costs."""

    window: int
    # Beside a model's reply an evaluation costs nothing, so it is not counted as an iteration.
    free_evaluations: bool
    # In iterations of one island.
    tuning_interval: int
    gaps: int
    traces: int
    # Prospects to gather for one cross, since each better child costs a race.
    mates: int


# A cheap mutator wants fresh parents. With a model, three times its concurrency keeps it busy.
BUILTIN = Pace(window=8, free_evaluations=False, tuning_interval=400, gaps=24, traces=24, mates=2)
MODEL = Pace(window=12, free_evaluations=True, tuning_interval=5, gaps=60, traces=8, mates=1)


def first_state(config: SearchConfig, seeds: int) -> State:
    islands = min(config.database.num_islands, config.database.population_size)
    return State(
        islands=[Island() for _ in range(islands)],
        pending=[Plan(at + 1, 0, "seed", at % islands, (0,)) for at in range(seeds)],
    )


class Planner:
    def __init__(
        self, config: SearchConfig, population: Population, pace: Pace, seeded: bool, suffix: str
    ) -> None:
        self._config, self._population, self._state = config, population, population.state
        self._pace, self._seeded, self._suffix = pace, seeded, suffix

    def tell(self, outcome: Outcome) -> None:
        """Commit the first pending step."""
        state = self._state
        plan = state.pending.pop(0)
        state.committed, state.iterations = plan.step, plan.iteration
        island = state.islands[plan.island]
        if plan.kind == "tune" and island.tuning and island.tuning.begun == plan.tuning:
            island.tuning.scores.append(outcome.score)
            if len(island.tuning.scores) == tuner.TRIALS:
                island.tuning = None
        self._population.tell(plan, outcome)
        if best := self._population.best:
            gain = best.mean - state.milestone[0] if state.milestone else math.inf
            if gain > self._config.convergence_threshold:
                state.milestone = (best.mean, plan.iteration)
        if not any(each.kind == "seed" for each in state.pending):
            self._fill_window()

    def _fill_window(self) -> None:
        state, window = self._state, self._config.search.window or self._pace.window
        waiting = sum(plan.is_iteration for plan in state.pending)
        while waiting < window:
            place = state.planned_iterations % len(state.islands)
            rounds = self._rounds()
            plan = (
                self._rescore(place, rounds)
                or self._tune(place, rounds)
                or self._mutate(place, rounds)
            )
            state.pending.append(plan)
            state.planned_iterations = plan.iteration
            waiting += plan.is_iteration

    def _rounds(self) -> range:
        state = self._state
        if not self._seeded:
            return range(1)
        rounds = open_rounds(self._config.evaluator, state.planned_iterations)
        best = self._population.best
        newest = state.champions[-1].round if state.champions else 0
        if self._config.search.hall_of_fame and best and newest < rounds[-1]:
            state.champions.append(Champion(round=rounds[-1], program=best.id))
        return rounds

    def _plan(self, kind: Kind, place: int, rounds: list[int], **details: Any) -> Plan:
        state = self._state
        counts = kind == "mutate" or not self._pace.free_evaluations
        step = state.committed + len(state.pending) + 1
        iteration = state.planned_iterations + counts
        return Plan(step, iteration, kind, place, tuple(rounds), state.committed, counts, **details)

    def _rng(self, purpose: str) -> random.Random:
        step = self._state.committed + len(self._state.pending) + 1
        return derive_rng(self._config.random_seed, purpose, step)

    def _rescore(self, place: int, rounds: range) -> Plan | None:
        population, island = self._population, self._state.islands[place]
        leader = population.leader(island)
        owed = {leader.id: [each for each in rounds if each not in leader.scores]}
        for challenger in island.challengers:
            owed[challenger] = population.owed_rounds(population.programs[challenger], island)
        under_way = {(plan.program, each) for plan in self._state.pending for each in plan.rounds}
        for program, missing in owed.items():
            # The leader's results may spare the evaluator the matches that both play alike.
            kin = () if program == leader.id else (leader.id,)
            # The newest round first: nothing has been fitted to it yet.
            todo = [each for each in reversed(missing) if (program, each) not in under_way]
            if todo and self._pace.free_evaluations:
                return self._plan("rescore", place, todo, parent=program, mates=kin)
            # A challenger that has stayed ahead for long plays more rounds at once.
            if todo and len(missing) - len(todo) < len(population.programs[program].scores):
                return self._plan("rescore", place, todo[:1], parent=program, mates=kin)
        return None

    def _tune(self, place: int, rounds: range) -> Plan | None:
        island = self._state.islands[place]
        due = island.iterations >= island.tuned_at + self._pace.tuning_interval
        if self._config.search.tuning and due and not island.tuning:
            leader = self._population.leader(island)
            shape = tokens.shape(leader.code, self._suffix)
            # Without seeds to overfit, it pays to tune the same program again.
            if shape and (
                island.tuned_shape != derive_seed(shape) or not self._pace.free_evaluations
            ):
                begun = self._state.committed + len(self._state.pending) + 1
                island.tuning = Tuning(program=leader.id, begun=begun, round=max(leader.scores))
                island.tuned_shape = derive_seed(shape)
            island.tuned_at = island.iterations
        tuning = island.tuning
        if not tuning or tuning.planned == tuner.TRIALS:
            return None
        if tuning.planned - tuning.planned % tuner.GENERATION > len(tuning.scores):
            return None
        tuning.planned += 1
        return self._plan(
            "tune",
            place,
            [tuning.round],
            parent=tuning.program,
            tuning=tuning.begun,
            trial=tuning.planned - 1,
            trial_scores=tuple(tuning.scores),
        )

    def _mutate(self, place: int, rounds: range) -> Plan:
        island, rng = self._state.islands[place], self._rng("parent")
        ranked, techniques = self._population.ranked(island), self._config.search
        parent = self._choose_parent(island, rng)
        mates: list[int] = []
        if parent is not ranked[0]:
            mates = [ranked[0].id] if techniques.specialists and rng.random() < 0.3 else []
        elif not island.challengers and len(island.prospects) >= self._pace.mates:
            # During a race the leader may change, and the child would be out of date.
            mates, island.prospects = island.prospects, []
        others = [each for each in ranked if each is not parent]
        top = others[: self._config.prompt.num_top_programs]
        rest = others[len(top) :]
        diverse = rng.sample(rest, min(len(rest), self._config.prompt.num_diverse_programs))
        known = [each for each in ranked[0].scores if each in parent.scores] or [rounds[-1]]
        return self._plan(
            "mutate",
            place,
            list(rounds) if self._pace.free_evaluations else [rng.choice(known)],
            parent=parent.id,
            mates=tuple(mates),
            top=tuple(each.id for each in top),
            diverse=tuple(each.id for each in diverse),
            gaps=self._gaps(parent, rng) if techniques.records else (),
            stagnant=0 < techniques.stagnation <= island.iterations - island.improved_at,
        )

    def _choose_parent(self, island: Island, rng: random.Random) -> Program:
        settings, members = self._config.database, self._population.ranked(island)
        # A child is compared with its parent and the leader, which takes a round that both played.
        ranked = [each for each in members if each.scores.keys() & members[0].scores.keys()]
        if rng.random() < settings.exploitation_ratio:
            elite = ranked[: max(1, math.ceil(settings.elite_selection_ratio * len(ranked)))]
            return rng.choices(elite, [rank**-4 for rank in range(1, len(elite) + 1)])[0]
        specialist = self._config.search.specialists and rng.random() < 0.7
        if specialist and (front := pareto_front(ranked)):
            return rng.choices(list(front), [wins**2 for wins in front.values()])[0]
        return rng.choice(
            [each for each in self._population.archive(island) if each in ranked] or ranked
        )

    def _gaps(self, parent: Program, rng: random.Random) -> tuple[Gap, ...]:
        """The widest gaps. Those with a trace are drawn by width, so that the aim varies."""
        records = self._state.records
        gaps = {
            case: gap
            for case, score in parent.cases.items()
            if (gap := records[case][0] - score) > TIE
        }
        drawn = sorted(gaps, key=lambda case: rng.expovariate(gaps[case]))[: self._pace.traces]
        widest = sorted(gaps, key=gaps.__getitem__, reverse=True)
        return tuple(
            Gap(case, records[case][0], gaps[case], *records[case][1:], traced=case in drawn)
            for case in list(dict.fromkeys(drawn + widest))[: self._pace.gaps]
        )
