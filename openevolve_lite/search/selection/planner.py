"""The planner: `ask` it what to do, and `tell` it what came of that.

It plans from the outcomes that it has been told alone, and is told them in the order of its plans.
So the number of workers and the time that each takes cannot change a run.
"""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

from openevolve_lite.search.mutators import tokens, tuner
from openevolve_lite.search.selection import parents
from openevolve_lite.search.selection.pace import Pace
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.state import Champion, Island, State, Tuning
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Kind, Outcome, Plan, Step, Survey
from openevolve_lite.search.trials import open_trials
from openevolve_lite.seeding import derive_rng, derive_seed

# How often a parent that is not the leader gets the leader as its mate.
_LEADER_AS_MATE = 0.3
# The first costly children are all made from the best program, since a short run has no others.
_UNITED_ITERATIONS = 20
# A child with newly marked numbers is tuned if it trails its leader by at most this share.
_TUNABLE_DEFICIT = 0.004
# The tuner may follow the luck of one trial, but its best must then win a race like any child.
_TUNING_TRIALS = 1


def first_state(config: SearchConfig, homes: Sequence[int | None]) -> State:
    """`homes` has the island of each initial program, or None to deal it to the next in turn."""
    islands = min(config.database.num_islands, config.database.population_size)
    pending = [
        Plan(at + 1, 0, "seed", at % islands if home is None else home, (0,))
        for at, home in enumerate(homes)
    ]
    return State(islands=[Island() for _ in range(islands)], pending=pending, planned=len(pending))


class Planner:
    def __init__(
        self, config: SearchConfig, population: Population, pace: Pace, survey: Survey
    ) -> None:
        self._config, self.pace, self._survey = config, pace, survey
        self.population, self.state = population, population.state
        price = config.search.line_price
        self.state.line_price = survey.line_price if price is None else price
        self.state.wary = pace.costly

    def ask(self) -> list[Plan]:
        """The plans that may be carried out now, oldest first, including those under way."""
        state = self.state
        while self._has_room():
            place, trials = state.planned_iterations % len(state.islands), self._open_trials()
            # Beside a costly child all else is free, so it need not wait for its island's turn.
            places = range(len(state.islands)) if self.pace.costly else [place]
            if not (
                any(self._rescore(each, trials) for each in places)
                or any(self._tune(each) for each in places)
                or self._polish(trials)
            ):
                self._mutate(place, trials)
        return list(state.pending)

    def tell(self, outcomes: Sequence[Outcome]) -> list[Step]:
        """Take what came of the oldest plan. Each outcome becomes a step, for the store."""
        state, population = self.state, self.population
        plan = state.pending.pop(0)
        steps = [Step(at, plan, each) for at, each in enumerate(outcomes, state.committed + 1)]
        state.committed, state.iterations = steps[-1].id, plan.iteration
        self._follow_up(plan, steps)
        for step in steps:
            population.take(step)
        if plan.kind == "seed" and not state.pending:
            population.fill_empty_islands()
        if plan.is_iteration:
            population.count_iteration(plan.island)
        population.settle()
        if self._is_united and not (state.pending and state.pending[0].kind == "seed"):
            population.unite()
        self._note_progress()
        if not (island := state.islands[plan.island]).members:
            return steps
        leader = population.leader(island)
        return [dataclasses.replace(s, leader=leader.id, leader_score=leader.mean) for s in steps]

    def withdraw(self, is_begun: Callable[[Plan], bool]) -> None:
        """Drop the plans beyond the next iteration, from the newest back to one that is begun."""
        state = self.state
        while any(plan.is_iteration for plan in state.pending[:-1]):
            if is_begun(state.pending[-1]):
                return
            plan = state.pending.pop()
            state.planned, state.planned_iterations = plan.number - 1, state.pending[-1].iteration
            tuning = state.islands[plan.island].tuning
            if tuning and plan.kind == "tune" and tuning.begun == plan.tuning:
                tuning.planned -= 1

    @property
    def _is_united(self) -> bool:
        migrates = self._config.database.migration_interval and self._config.database.migration_rate
        return bool(self.pace.costly and migrates) and self.state.iterations < _UNITED_ITERATIONS

    @property
    def _window(self) -> int:
        return self._config.search.window or self.pace.window(self.state.planned_iterations)

    def _has_room(self) -> bool:
        pending = self.state.pending
        # A window of one waits for the free steps too, so that each parent is the very best yet.
        if pending and (self._window == 1 or pending[0].kind == "seed"):
            return False
        return sum(plan.is_iteration for plan in pending) < self._window

    def _follow_up(self, plan: Plan, steps: Sequence[Step]) -> None:
        """Note the tuning and the polishing that these steps call for."""
        state, island = self.state, self.state.islands[plan.island]
        if plan.kind == "tune" and island.tuning and island.tuning.begun == plan.tuning:
            island.tuning.scores.append(steps[0].outcome.score)
            if len(island.tuning.scores) == tuner.TRIALS:
                island.tuning = None
        if plan.kind == "mutate" and self.pace.costly:
            interval = self._config.search.polish_interval
            if "mutate" in self._survey.hooks and interval and plan.iteration % interval == 0:
                # One island on each time, or an interval of four would always meet the same one.
                state.to_polish.append(plan.iteration // interval % len(state.islands))
            if marked := [step for step in steps if self._has_new_marks(step.outcome, island)]:
                best = max(marked, key=lambda step: step.outcome.score or 0)
                self._begin_tuning(island, best.id, best.outcome.code or "", plan.trials)

    def _has_new_marks(self, child: Outcome, island: Island) -> bool:
        leader = self.population.leader(island)
        if child.score is None or leader.mean - child.score > _TUNABLE_DEFICIT * abs(leader.mean):
            return False
        known = set(leader.code.splitlines())
        added = [line for line in (child.code or "").splitlines() if line not in known]
        return tuner.has_marks("\n".join(added), self._survey.suffix)

    def _note_progress(self) -> None:
        state = self.state
        if best := self.population.best:
            gain = best.mean - state.milestone[0] if state.milestone else math.inf
            if gain > self._config.least_gain:
                state.milestone = (best.mean, state.iterations)

    def _open_trials(self) -> range:
        """The trials that are in use now. In self-play, each new one crowns a champion."""
        state, config, best = self.state, self._config, self.population.best
        if not self._survey.seeded:
            return range(1)
        # A model fits the matches that it is shown within a few replies, so trials turn over fast.
        hurried = self.pace.costly and not config.search.hall_of_fame
        is_due = 2 * (state.planned_iterations - state.hurried_at) >= self._window
        if hurried and is_due and config.evaluator.seed_interval:
            state.extra_trials, state.hurried_at = state.extra_trials + 1, state.planned_iterations
        due = open_trials(config.evaluator, state.planned_iterations, gradually=not hurried)[-1]
        # Another mutator may have opened more.
        newest = state.newest_trial = max(state.newest_trial, due + state.extra_trials)
        crowned = state.champions[-1].round if state.champions else 0
        if config.search.hall_of_fame and crowned < newest and best:
            state.champions.append(Champion(round=newest, program=best.id))
        return range(max(0, newest - config.evaluator.seeds + 1), newest + 1)

    def _plan(self, kind: Kind, place: int, trials: Sequence[int], **details: Any) -> Plan:
        state = self.state
        counts = kind == "mutate" or not self.pace.costly
        state.planned += 1
        state.planned_iterations += counts
        when = (state.planned, state.planned_iterations)
        state.pending.append(
            Plan(*when, kind, place, tuple(trials), state.committed, counts, **details)
        )
        return state.pending[-1]

    def _unplayed(self, program: int, trials: range) -> tuple[list[int], int]:
        """The open trials that it has still to play, newest first, and how many are under way."""
        missing = [each for each in trials if each not in self.population.programs[program].scores]
        plans = [p for p in self.state.pending if p.kind == "rescore" and p.parent == program]
        todo = [each for each in missing if not any(each in plan.trials for plan in plans)]
        return todo[::-1], len(missing) - len(todo)

    def _rescore(self, place: int, trials: range) -> Plan | None:
        """Trials for the island's leader or one of its challengers."""
        island = self.state.islands[place]
        for program in (island.members[0], *island.challengers):
            todo, under_way = self._unplayed(program, trials)
            if todo and self.pace.costly:
                return self._plan("rescore", place, todo, parent=program)
            # A challenger that has stayed ahead for long plays more trials at once.
            if todo and under_way < len(self.population.programs[program].scores):
                return self._plan("rescore", place, todo[:1], parent=program)
        return None

    def _tune(self, place: int) -> Plan | None:
        """The tuner's next sample, once the scores of its last generation are in."""
        island = self.state.islands[place]
        if (
            not island.tuning
            and 0 < self.pace.tuning_interval <= island.iterations - island.tuned_at
        ):
            leader = self.population.leader(island)
            self._begin_tuning(island, leader.id, leader.code, list(leader.scores))
        tuning = island.tuning
        if not tuning or tuning.planned == tuner.TRIALS:
            return None
        if tuning.planned - tuning.planned % tuner.GENERATION > len(tuning.scores):
            return None
        tuning.begun = tuning.begun or self.state.planned + 1
        tuning.planned += 1
        return self._plan(
            "tune",
            place,
            tuning.trials,
            parent=tuning.program,
            tuning=tuning.begun,
            sample=tuning.planned - 1,
            sample_scores=tuple(tuning.scores),
        )

    def _begin_tuning(self, island: Island, program: int, code: str, trials: Sequence[int]) -> None:
        if not self._config.search.tuning or island.tuning:
            return
        island.tuned_at, shape = island.iterations, tokens.shape(code, self._survey.suffix) or ""
        if shape and all(each.tuned_shape != derive_seed(shape) for each in self.state.islands):
            island.tuning = Tuning(program=program, trials=tuple(trials[-_TUNING_TRIALS:]))
            island.tuned_shape = derive_seed(shape)

    def _polish(self, trials: range) -> Plan | None:
        if not self.state.to_polish:
            return None
        place = self.state.to_polish.pop(0)
        return self._plan("polish", place, trials, parent=self.state.islands[place].members[0])

    def _mutate(self, place: int, trials: range) -> Plan:
        config, population, island = self._config, self.population, self.state.islands[place]
        rng = derive_rng(config.random_seed, "parent", self.state.planned + 1)
        ranked = population.ranked(island)
        parent = ranked[0] if self._is_united else parents.choose(config, population, island, rng)
        if self.pace.costly and (todo := self._unplayed(parent.id, trials)[0]):
            # So that the child can be compared with its parent.
            self._plan("rescore", place, todo, parent=parent.id)
        mates: list[int] = []
        if parent is not ranked[0]:
            if config.search.specialists and rng.random() < _LEADER_AS_MATE:
                mates = [ranked[0].id]
        elif not island.challengers and len(island.prospects) >= self.pace.mates:
            # During a race the leader may change, and the child would be out of date.
            mates, island.prospects = island.prospects, []
        others = [each.id for each in ranked if each is not parent]
        top = others[: config.prompt.num_top_programs]
        rest = others[len(top) :]
        diverse = rng.sample(rest, min(len(rest), config.prompt.num_diverse_programs))
        known = ranked[0].shared_trials(parent) or list(ranked[0].scores)
        return self._plan(
            "mutate",
            place,
            trials if self.pace.costly else [rng.choice(known)],
            parent=parent.id,
            mates=tuple(mates),
            top=tuple(top),
            diverse=tuple(diverse),
            gaps=(*parents.gaps(parent, population, self.pace, rng),) * config.search.records,
            stagnant=0 < config.search.stagnation <= island.iterations - island.improved_at,
        )
