"""The planner: `ask` it for plans, carry them out, and `tell` it what came of each.

A plan is one piece of work, such as "make a child of program 12 on island 3". Several are under way
at once, but their outcomes are told in the order of the plans, and new plans depend on nothing
else. So neither the number of workers nor their speed can change a run.
"""

import dataclasses
import math
import random
from collections.abc import Callable, Sequence
from typing import Any

from openevolve_lite.search.selection import parents
from openevolve_lite.search.selection.pace import Pace
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.selection.state import Champion, Island, State
from openevolve_lite.search.selection.tunings import Tunings
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Kind, Outcome, Plan, Step, Survey
from openevolve_lite.search.trials import open_trials
from openevolve_lite.seeding import derive_rng

# How often a parent that is not the leader gets the leader as its mate.
_LEADER_AS_MATE = 0.3
# With migration on, a model's first children are all made from the best program, since a short
# run has no others.
_UNITED_ITERATIONS = 20
# With a `mutate` hook: how often the leader is the parent before any other choice is considered,
# and the share of its score by which a migrant must be ahead to be let in.
_HOOK_LEADER_SHARE, _HOOK_MIGRANT_LEAD = 0.8, 0.01
# How many of the other islands' leaders the hook gets as mates.
_FOREIGN_MATES = 3


def first_state(config: SearchConfig, homes: Sequence[int | None]) -> State:
    """A new run's state, with one plan to score each initial program.

    `homes` has the island of each initial program, or None to deal it to the next in turn.
    """
    islands = min(config.database.num_islands, config.database.population_size)
    pending = [
        Plan(at + 1, 0, "seed", at % islands if home is None else home, (0,))
        for at, home in enumerate(homes)
    ]
    return State(islands=[Island() for _ in range(islands)], pending=pending, planned=len(pending))


def _first_trial(leader: Program, parent: Program, trials: range, rng: random.Random) -> int:
    """An open trial for a cheap child, on which it can be compared with the leader."""
    played = [each for each in trials if each in leader.scores]
    return rng.choice([each for each in played if each in parent.scores] or played or trials[-1:])


class Planner:
    """Decides what is done next. With the population that it drives, it alone changes the state."""

    def __init__(
        self, config: SearchConfig, population: Population, pace: Pace, survey: Survey
    ) -> None:
        self._config, self.pace, self._survey = config, pace, survey
        self.population, self.state = population, population.state
        price, database = config.search.line_price, config.database
        self.state.line_price = survey.line_price if price is None else price
        self.state.wary = pace.costly
        self._tunings = Tunings(
            population, survey.suffix, config.search.tuning, pace.tuning_interval
        )
        self._migrates = bool(database.migration_interval and database.migration_rate)
        # Whether the evaluator's `mutate` hook makes the children. It knows the task, so it can
        # take single ideas from other islands' leaders, and the islands need not copy each other.
        self._uses_hook = "mutate" in survey.hooks and not pace.costly

    def ask(self) -> list[Plan]:
        """The plans that may be carried out now, oldest first, including those under way.

        The islands take turns. Each makes a child, unless it has other work to do first.
        """
        state = self.state
        while self._has_room():
            place, trials = state.planned_iterations % len(state.islands), self._open_trials()
            # Beside a model's reply all other work is cheap, so it need not wait for its turn.
            places = range(len(state.islands)) if self.pace.costly else [place]
            if not (
                any(self._plan_rescore(each, trials) for each in places)
                or any(self._plan_tuning(each) for each in places)
                or self._plan_polish(trials)
            ):
                self._plan_child(place, trials)
        return list(state.pending)

    def tell(self, outcomes: Sequence[Outcome]) -> list[Step]:
        """Take what came of the oldest plan. Each outcome becomes a step, for the store."""
        state, population = self.state, self.population
        plan = state.pending.pop(0)
        steps = [Step(at, plan, each) for at, each in enumerate(outcomes, state.committed + 1)]
        state.committed, state.iterations = steps[-1].id, plan.iteration
        self._tunings.note(plan, steps)
        self._note_polish(plan)
        for step in steps:
            population.take(step)
        if plan.kind == "seed" and not state.pending:
            population.fill_empty_islands()
        if plan.is_iteration:
            population.count_iteration(plan.island, _HOOK_MIGRANT_LEAD if self._uses_hook else None)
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
            self._tunings.withdraw(plan)

    # Children

    def _plan_child(self, place: int, trials: range) -> Plan:
        config, population, island = self._config, self.population, self.state.islands[place]
        rng = derive_rng(config.random_seed, "parent", self.state.planned + 1)
        ranked, parent = population.ranked(island), self._parent(island, rng)
        if self.pace.costly and (todo := self._unplayed(parent.id, trials)[0]):
            # So that the child can be compared with its parent.
            self._plan("rescore", place, todo, parent=parent.id)
        mates = self._mates(island, parent, rng)
        others = [each.id for each in ranked if each is not parent]
        top = others[: config.prompt.num_top_programs]
        rest = others[len(top) :]
        diverse = rng.sample(rest, min(len(rest), config.prompt.num_diverse_programs))
        return self._plan(
            "mutate",
            place,
            trials if self.pace.costly else [_first_trial(ranked[0], parent, trials, rng)],
            parent=parent.id,
            mates=mates,
            top=tuple(top),
            diverse=tuple(diverse),
            gaps=(*parents.gaps(parent, population, self.pace, rng),) * config.search.records,
            stagnant=0 < config.search.stagnation <= island.iterations - island.improved_at,
        )

    def _parent(self, island: Island, rng: random.Random) -> Program:
        if self._is_united or (self._uses_hook and rng.random() < _HOOK_LEADER_SHARE):
            return self.population.leader(island)
        return parents.choose(self._config, self.population, island, rng)

    def _mates(self, island: Island, parent: Program, rng: random.Random) -> tuple[int, ...]:
        """The programs from which the child may borrow."""
        mates: list[int] = []
        if parent.id != island.members[0]:
            if self._config.search.specialists and rng.random() < _LEADER_AS_MATE:
                mates = island.members[:1]
        elif not island.challengers and len(island.prospects) >= self.pace.mates:
            # During a race the leader may change, and the child would be out of date.
            mates, island.prospects = island.prospects, []
        if self._uses_hook and self._migrates:
            leaders = [each.members[0] for each in self.state.islands if each is not island]
            mates += rng.sample(leaders, min(len(leaders), _FOREIGN_MATES))
        return tuple(each for each in dict.fromkeys(mates) if each != parent.id)

    @property
    def _is_united(self) -> bool:
        """Whether the best program still leads every island, as at the start of a model's run."""
        return self.pace.costly and self._migrates and self.state.iterations < _UNITED_ITERATIONS

    # Other work

    def _plan_rescore(self, place: int, trials: range) -> Plan | None:
        """Plan open trials that the island's leader, or one of its challengers, has not played."""
        island = self.state.islands[place]
        for program in (island.members[0], *island.challengers):
            todo, under_way = self._unplayed(program, trials)
            if todo and self.pace.costly:
                return self._plan("rescore", place, todo, parent=program)
            # A challenger that has stayed ahead for long plays more trials at once.
            if todo and under_way < len(self.population.programs[program].scores):
                return self._plan("rescore", place, todo[:1], parent=program)
        return None

    def _unplayed(self, program: int, trials: range) -> tuple[list[int], int]:
        """The open trials that it has still to play, newest first, and how many are under way."""
        missing = [each for each in trials if each not in self.population.programs[program].scores]
        plans = [p for p in self.state.pending if p.kind == "rescore" and p.parent == program]
        todo = [each for each in missing if not any(each in plan.trials for plan in plans)]
        return todo[::-1], len(missing) - len(todo)

    def _plan_tuning(self, place: int) -> Plan | None:
        tuning = self._tunings.next_sample(self.state.islands[place], self.state.planned + 1)
        if not tuning:
            return None
        return self._plan(
            "tune",
            place,
            tuning.trials,
            parent=tuning.program,
            tuning=tuning.begun,
            sample=tuning.planned - 1,
            sample_scores=tuple(tuning.scores),
        )

    def _note_polish(self, plan: Plan) -> None:
        """After every so many replies, the built-in mutator gets a step on one island's leader."""
        interval, is_reply = self._config.search.polish_interval, plan.kind == "mutate"
        may_polish = self.pace.costly and "mutate" in self._survey.hooks
        if may_polish and is_reply and interval and plan.iteration % interval == 0:
            self.state.to_polish.append(plan.iteration // interval % len(self.state.islands))

    def _plan_polish(self, trials: range) -> Plan | None:
        if not self.state.to_polish:
            return None
        place = self.state.to_polish.pop(0)
        return self._plan("polish", place, trials, parent=self.state.islands[place].members[0])

    # Bookkeeping

    @property
    def _window(self) -> int:
        """How many iterations may be under way at once."""
        return self._config.search.window or self.pace.window(self.state.planned_iterations)

    def _has_room(self) -> bool:
        pending = self.state.pending
        # A window of one also waits for the plans that are no iterations. They may find a better
        # parent.
        if pending and (self._window == 1 or pending[0].kind == "seed"):
            return False
        return sum(plan.is_iteration for plan in pending) < self._window

    def _note_progress(self) -> None:
        """Remember the latest real gain, from which `early_stopping_patience` counts."""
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
        # Trials never go back, even if the run changes to a mutator that opens them more slowly.
        newest = state.newest_trial = max(state.newest_trial, due + state.extra_trials)
        crowned = state.champions[-1].round if state.champions else 0
        if config.search.hall_of_fame and crowned < newest and best:
            state.champions.append(Champion(round=newest, program=best.id))
        return range(max(0, newest - config.evaluator.seeds + 1), newest + 1)

    def _plan(self, kind: Kind, place: int, trials: Sequence[int], **details: Any) -> Plan:
        """Add a plan to those that are pending."""
        state = self.state
        counts = kind == "mutate" or not self.pace.costly
        state.planned += 1
        state.planned_iterations += counts
        when = (state.planned, state.planned_iterations)
        state.pending.append(
            Plan(*when, kind, place, tuple(trials), state.committed, counts, **details)
        )
        return state.pending[-1]
