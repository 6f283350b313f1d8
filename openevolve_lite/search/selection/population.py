"""The islands: who leads, who challenges and who is kept. No I/O and no randomness.

One lucky round must not crown a program. A child that is ahead of its island's leader is a
challenger, and leads only once it is still ahead after all of the leader's rounds.
"""

import math
from collections.abc import Iterable
from functools import reduce

from openevolve_lite.errors import WorkError
from openevolve_lite.search.selection.archive import archive, pareto_front
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.selection.state import Island, State
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan

MAX_CHALLENGERS = 3
MAX_PROSPECTS = 6


def living(state: State) -> set[int]:
    """The programs whose code and results a population needs."""
    return {
        program
        for island in state.islands
        for program in (*island.members, *island.challengers, *island.prospects)
    }


class Population:
    def __init__(self, config: SearchConfig, state: State, programs: Iterable[Program]) -> None:
        self._config, self._settings = config, config.database
        self.state = state
        self.programs = {program.id: program for program in programs}

    def ranked(self, island: Island) -> list[Program]:
        return [self.programs[member] for member in island.members]

    def leader(self, island: Island) -> Program:
        return self.programs[island.members[0]]

    @property
    def best(self) -> Program | None:
        leaders = [self.leader(island) for island in self.state.islands if island.members]
        return reduce(lambda one, two: two if two.beats(one) else one, leaders) if leaders else None

    def archive(self, island: Island) -> list[Program]:
        share = math.ceil(self._settings.archive_size / len(self.state.islands))
        return archive(self.ranked(island), self._settings)[:share]

    def owed_rounds(self, challenger: Program, island: Island) -> list[int]:
        return [each for each in self.leader(island).scores if each not in challenger.scores]

    def tell(self, plan: Plan, outcome: Outcome) -> None:
        island = self.state.islands[plan.island]
        if plan.kind != "rescore" and outcome.evaluations:
            self.programs[plan.step] = Program(plan.step, outcome.code or "")
        if program := self.programs.get(plan.program):
            for evaluation in outcome.evaluations:
                program.add(evaluation, self._config.evaluator.seeds)
            self._note_records(program, outcome)
            if not outcome.evaluations:
                self._expel(program)
            elif plan.kind != "rescore":
                self._admit(program, island)
        if plan.kind == "seed" and not any(each.kind == "seed" for each in self.state.pending):
            self._settle_empty_islands()
        if plan.is_iteration:
            island.iterations += 1
            interval = self._settings.migration_interval
            if interval and island.iterations % interval == 0:
                self._migrate(plan.island)
        for each in self.state.islands:
            self._judge_challengers(each)
        self.programs = {each: self.programs[each] for each in living(self.state)}

    def _note_records(self, program: Program, outcome: Outcome) -> None:
        records = self.state.records
        for evaluation in outcome.evaluations:
            for case, score in evaluation.result.cases.items():
                if case not in records or score > records[case][0]:
                    records[case] = (score, program.id, evaluation.round)

    def _admit(self, program: Program, island: Island) -> None:
        if program.id in (*island.members, *island.challengers):
            return
        if not island.members:
            island.members.append(program.id)
        elif program.beats(self.leader(island)):
            island.challengers.append(program.id)
        else:
            self._keep(program, island)

    def _judge_challengers(self, island: Island) -> None:
        def lead(program: Program) -> float:
            return program.lead_over(self.leader(island))

        racing = sorted(map(self.programs.__getitem__, island.challengers), key=lead, reverse=True)
        island.challengers = []
        for program in racing:
            leader = self.leader(island)
            if not program.beats(leader) or len(island.challengers) == MAX_CHALLENGERS:
                self._keep(program, island)
            elif self.owed_rounds(program, island):
                island.challengers.append(program.id)
            else:
                if program.lead_over(leader) > self._config.convergence_threshold:
                    island.improved_at = island.iterations
                island.members[0] = program.id
                self._keep(leader, island)

    def _keep(self, program: Program, island: Island) -> None:
        """Give a program that does not lead whatever place it deserves."""
        leader, *others = self.ranked(island)
        if self._config.search.specialists and program.gains_over(leader) > TIE:
            island.prospects = [*island.prospects, program.id][-MAX_PROSPECTS:]
        estimate = leader.mean + program.lead_over(leader)
        threshold = self._settings.similarity_threshold
        if program.similarity(leader) >= threshold:
            return
        twins = [each for each in others if program.similarity(each) >= threshold]
        if any(island.estimates[twin.id] >= estimate for twin in twins):
            return
        island.estimates[program.id] = estimate
        kept = [each.id for each in others if each not in twins] + [program.id]
        island.members[1:] = sorted(kept, key=island.estimates.__getitem__, reverse=True)
        self._cull(island)

    def _cull(self, island: Island) -> None:
        islands = self.state.islands
        place = next(at for at, each in enumerate(islands) if each is island)
        if len(island.members) > len(range(place, self._settings.population_size, len(islands))):
            ranked = self.ranked(island)
            elite = ranked[: math.ceil(self._settings.elite_selection_ratio * len(ranked))]
            protected = {*elite, *self.archive(island)}
            if self._config.search.specialists:
                protected.update(each for each, _ in pareto_front(ranked).most_common(3))
            spare = [each for each in ranked[1:] if each not in protected] or ranked
            island.members.remove(spare[-1].id)
        island.estimates = {each: island.estimates[each] for each in island.members[1:]}

    def _expel(self, program: Program) -> None:
        """It failed in a later round, so it may be no one's parent."""
        for island in self.state.islands:
            for group in (island.members, island.challengers, island.prospects):
                group[:] = [each for each in group if each != program.id]
            if not island.members:
                island.members, island.challengers = island.challengers[:1], island.challengers[1:]
            if island.tuning and island.tuning.program == program.id:
                island.tuning = None
        self._settle_empty_islands()

    def _settle_empty_islands(self) -> None:
        leaders = [island.members[0] for island in self.state.islands if island.members]
        if not leaders:
            raise WorkError("Every program has failed, so there is no parent left.")
        for place, island in enumerate(self.state.islands):
            island.members = island.members or [leaders[place % len(leaders)]]

    def _migrate(self, place: int) -> None:
        islands = self.state.islands
        ranked = self.ranked(islands[place])
        for program in ranked[: math.ceil(self._settings.migration_rate * len(ranked))]:
            self._admit(program, islands[(place + 1) % len(islands)])
