"""The planner: `ask` it for plans, carry them out, and `tell` it what came of each.

A plan is one piece of work, such as "make a child of program 12 on island 3". Several are under way
at once, but their outcomes are told in the order of the plans, and new plans depend on nothing
else. So neither the number of workers nor their speed can change a run.
"""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from openevolve_lite.search.mutators import tuner
from openevolve_lite.search.selection import parents, tunings
from openevolve_lite.search.selection.pace import Pace
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.selection.state import Champion, Island, State
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Kind, Outcome, Plan, Step, Survey
from openevolve_lite.seeding import derive_rng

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


class Planner:
    """Decides what is done next. With the population that it drives, it alone changes the state."""

    def __init__(
        self, config: SearchConfig, population: Population, pace: Pace, survey: Survey
    ) -> None:
        self._config, self.pace, self._seeded = config, pace, survey.seeded
        self.population, self.state = population, population.state
        price, database = config.search.line_price, config.database
        self.state.line_price = survey.line_price if price is None else price
        self.state.wary = pace.fits_trials
        self._suffix = survey.suffix
        self._migrates = bool(database.migration_interval and database.migration_rate)
        # Whether the evaluator's `mutate` hook makes the children. It knows the task, so it can
        # take single ideas from other islands' leaders.
        self._uses_hook = "mutate" in survey.hooks and not pace.fits_trials

    def ask(self) -> list[Plan]:
        """The plans that may be carried out now, oldest first, including those under way.

        The islands take turns to make a child. Races come first, on any island.
        """
        state = self.state
        while self._has_room():
            trials = self._open_trials()
            for place, island in enumerate(state.islands):
                for program in (island.members[0], *island.challengers):
                    self._plan_rescore(place, program, trials)
            if self._has_room():
                self._plan_child(state.planned_iterations % len(state.islands), trials)
        return list(state.pending)

    def tell(self, outcomes: Sequence[Outcome]) -> list[Step]:
        """Take what came of the oldest plan. Each outcome becomes a step, for the store."""
        state, population = self.state, self.population
        plan = state.pending.pop(0)
        steps = [Step(at, plan, each) for at, each in enumerate(outcomes, state.committed + 1)]
        state.committed, state.iterations = steps[-1].id, plan.iteration
        former = population.ranked(state.islands[plan.island])[:1]
        for step in steps:
            population.take(step)
        if plan.kind == "seed" and not state.pending:
            population.fill_empty_islands()
        if plan.is_iteration:
            population.count_iteration(plan.island)
        population.settle()
        if self._is_united and not (state.pending and state.pending[0].kind == "seed"):
            population.unite()
        if plan.kind != "seed":
            self._plan_tuning(steps, former[0])
        self._note_progress()
        return [self._with_leader(step) for step in steps]

    def withdraw(self, is_begun: Callable[[Plan], bool]) -> None:
        """Drop the plans beyond the next iteration, from the newest back to one that is begun."""
        state = self.state
        while any(plan.is_iteration for plan in state.pending[:-1]):
            if is_begun(state.pending[-1]):
                return
            plan = state.pending.pop()
            state.planned, state.planned_iterations = plan.number - 1, state.pending[-1].iteration

    # When the stored scores no longer count

    def close_trials(self) -> range:
        """Give up every trial so far, and open others, on which no program has a score yet."""
        state = self.state
        state.first_trial, state.opened_at = state.newest_trial + 1, state.planned_iterations
        return self._open_trials()

    def start_again(self, outcomes: Mapping[int, Outcome], begun: Sequence[Plan]) -> list[Step]:
        """Rebuild the islands from these programs' outcomes on the trials of `close_trials`.

        Of the pending plans only those in `begun` stay, since their replies are paid for.
        """
        state, trials = self.state, tuple(self._open_trials())
        homes = {program: self.population.homes(program) for program in outcomes}
        steps = [
            Step(at, Plan(0, state.iterations, "rescore", homes[id][0], trials, parent=id), outcome)
            for at, (id, outcome) in enumerate(outcomes.items(), state.committed + 1)
        ]
        state.committed = state.rescored_at = steps[-1].id
        self.population.rebuild(outcomes, homes)
        nothing: dict[str, Any] = dict.fromkeys(("mates", "top", "diverse", "gaps"), ())
        state.pending = [
            replace(plan, trials=trials, horizon=state.committed, **nothing)
            for plan in begun
            if plan.parent and outcomes[plan.parent].evaluations
        ]
        state.planned_iterations = max([state.iterations, *(p.iteration for p in state.pending)])
        state.milestone = None
        self._note_progress()
        return [self._with_leader(step) for step in steps]

    # Plans

    def _plan_child(self, place: int, trials: range) -> None:
        config, population, island = self._config, self.population, self.state.islands[place]
        rng = derive_rng(config.random_seed, "parent", self.state.planned + 1)
        parent = self._parent(island, rng)
        if self.pace.fits_trials:
            # A model is told how its child compares with the parent, so both need these trials.
            self._plan_rescore(place, parent.id, trials)
        others = [each for each in island.members if each != parent.id]
        top, rest = others[: (count := config.prompt.num_top_programs)], others[count:]
        gaps = parents.gaps(parent, population, self.pace, rng) if config.search.records else []
        self._plan(
            "mutate",
            place,
            trials,
            parent=parent.id,
            mates=self._mates(island, parent, rng),
            top=tuple(top),
            diverse=tuple(rng.sample(rest, min(len(rest), config.prompt.num_diverse_programs))),
            gaps=tuple(gaps),
            stagnant=0 < config.search.stagnation <= island.iterations - island.improved_at,
        )

    def _parent(self, island: Island, rng: random.Random) -> Program:
        """A hook gets the leader. It can tell by itself whether a mate is the better start."""
        if self._uses_hook or self._is_united:
            return self.population.leader(island)
        return parents.choose(self._config, self.population, island, rng)

    def _mates(self, island: Island, parent: Program, rng: random.Random) -> tuple[int, ...]:
        """The programs from which the child may borrow.

        A hook gets the best other one of its island, and other islands' leaders. A model gets a
        specialist.
        """
        mates: list[int] = []
        if self._uses_hook:
            mates = [each for each in island.members if each != parent.id][:1]
            leaders = [each.members[0] for each in self.state.islands if each is not island]
            mates += rng.sample(leaders, min(len(leaders), _FOREIGN_MATES * self._migrates))
        elif self._config.search.specialists:
            mate = parents.specialist(parent, self.population.ranked(island))
            mates = [mate.id] if mate else []
        return tuple(each for each in dict.fromkeys(mates) if each != parent.id)

    def _plan_rescore(self, place: int, program: int, trials: range) -> None:
        """Plan the open trials that the program has neither played nor is about to play."""
        covered = set(self.population.programs[program].scores)
        for plan in self.state.pending:
            if plan.kind == "rescore" and plan.parent == program:
                covered.update(plan.trials)
        if missing := [each for each in trials if each not in covered]:
            self._plan("rescore", place, missing, parent=program)

    def _plan_tuning(self, steps: Sequence[Step], former: Program) -> None:
        """After a plan's steps: the next generation of its tuning, or the first of a new one."""
        plan, interval = steps[0].plan, self._config.search.tuning and self.pace.tuning_interval
        scores = (*plan.sample_scores, *(step.outcome.score for step in steps))
        if plan.kind == "tune" and len(scores) < tuner.SAMPLES:
            self._plan("tune", plan.island, plan.trials, parent=plan.parent, sample_scores=scores)
        elif plan.is_iteration and interval:
            program = tunings.due(self.population, steps, former, interval, self._suffix)
            if program:
                # The tuner may follow one trial's luck, but its best must then win a race.
                self._plan("tune", plan.island, [max(program.scores)], parent=program.id)

    def _plan(self, kind: Kind, place: int, trials: Sequence[int], **details: Any) -> None:
        state = self.state
        state.planned += 1
        state.planned_iterations += kind == "mutate"
        when = (state.planned, state.planned_iterations)
        state.pending.append(Plan(*when, kind, place, tuple(trials), state.committed, **details))

    # Bookkeeping

    @property
    def _is_united(self) -> bool:
        """Whether the best program still leads every island, as at the start of a model's run."""
        return self._migrates and self.state.iterations < self.pace.united_iterations

    @property
    def _window(self) -> int:
        return self._config.search.window or self.pace.window(self.state.planned_iterations)

    def _has_room(self) -> bool:
        pending = self.state.pending
        # A window of one also waits for the plans that are no iterations. They may find a better
        # parent.
        if pending and (self._window == 1 or pending[0].kind == "seed"):
            return False
        return sum(plan.is_iteration for plan in pending) < self._window

    def _open_trials(self) -> range:
        """The trials that are in use now. In self-play, each new one crowns a champion.

        Selecting on one seed fits its luck, so the oldest trial keeps giving way to a new one.
        """
        state, config = self.state, self._config
        count = config.evaluator.seeds if self._seeded else 1
        interval = config.evaluator.seed_interval if self._seeded else 0
        if interval and self.pace.fits_trials and not config.search.hall_of_fame:
            interval = math.ceil(self._window / 2)
        before = state.newest_trial
        state.newest_trial = max(before, state.first_trial + count - 1)
        if 0 < interval <= state.planned_iterations - state.opened_at:
            state.newest_trial, state.opened_at = state.newest_trial + 1, state.planned_iterations
        is_new = state.newest_trial > before and state.planned_iterations > 0
        if config.search.hall_of_fame and is_new and (best := self.population.best):
            state.champions.append(Champion(round=before + 1, program=best.id))
        return range(state.newest_trial - count + 1, state.newest_trial + 1)

    def _note_progress(self) -> None:
        """Remember the latest real gain, from which `early_stopping_patience` counts."""
        state = self.state
        if best := self.population.best:
            gain = best.mean - state.milestone[0] if state.milestone else math.inf
            if gain > self._config.least_gain:
                state.milestone = (best.mean, state.iterations)

    def _with_leader(self, step: Step) -> Step:
        if not (island := self.state.islands[step.plan.island]).members:
            return step
        leader = self.population.leader(island)
        return replace(step, leader=leader.id, leader_score=leader.mean)
