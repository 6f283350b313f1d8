"""The planner's islands: who leads, who challenges and who is kept. No I/O and no randomness.

One lucky trial must not crown a program. A child that is ahead of its island's leader is a
challenger, and leads only once it is still ahead after all of the leader's trials.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from openevolve_lite.errors import WorkError
from openevolve_lite.search.selection.archive import archive
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.selection.state import Island, State
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Step

MAX_CHALLENGERS = 3


def living(state: State) -> set[int]:
    """The programs whose code and results a population needs."""
    return {each for island in state.islands for each in (*island.members, *island.challengers)}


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
        return (
            reduce(lambda one, two: two if self.beats(two, one) else one, leaders)
            if leaders
            else None
        )

    @property
    def island_scores(self) -> list[float | None]:
        return [self.leader(each).mean if each.members else None for each in self.state.islands]

    def archive(self, island: Island) -> list[Program]:
        share = math.ceil(self._settings.archive_size / len(self.state.islands))
        return archive(self.ranked(island), self._settings)[:share]

    def take(self, step: Step) -> None:
        """Add the step's scores to its program, and give that the place it has earned."""
        plan, outcome = step.plan, step.outcome
        is_new = plan.kind != "rescore"
        if is_new and outcome.evaluations:
            self.programs[step.id] = Program(step.id, outcome.code or "", lines=outcome.lines or 0)
        if program := self.programs.get(step.program):
            island = self.state.islands[plan.island]
            self._add_scores(program, outcome)
            self._note_records(program, outcome)
            if not outcome.evaluations:
                self._expel(program)
            elif plan.is_iteration and outcome.drafts and self._succeeds(program, island):
                self._crown(program, island)
            elif is_new:
                self._admit(program, island)

    def homes(self, program: int) -> list[int]:
        """The islands on which a program lives. One that lives on none is dealt to one."""
        islands = self.state.islands
        found = [at for at, it in enumerate(islands) if program in (*it.members, *it.challengers)]
        return found or [(program - 1) % len(islands)]

    def rebuild(self, outcomes: Mapping[int, Outcome], homes: Mapping[int, Sequence[int]]) -> None:
        """Forget every score and place, and let these programs compete anew on their islands."""
        islands = self.state.islands
        islands[:] = [Island(iterations=it.iterations, improved_at=it.iterations) for it in islands]
        self.programs, self.state.records = {}, {}
        for id, outcome in outcomes.items():
            if outcome.evaluations:
                program = Program(id, outcome.code or "", outcome.evaluations, outcome.lines or 0)
                self.programs[id] = program
                self._note_records(program, outcome)
                for place in homes[id]:
                    self._admit(program, islands[place])
                    self._judge_challengers(islands[place])
        self.fill_empty_islands()
        self.settle()

    def count_iteration(self, place: int) -> None:
        """Count one of the island's iterations. After every so many, its best programs migrate."""
        island, interval = self.state.islands[place], self._settings.migration_interval
        island.iterations += 1
        if interval and island.iterations % interval == 0:
            self._migrate(place)

    def unite(self) -> None:
        """Make the best program the leader of every island."""
        best = self.best
        for island in self.state.islands:
            if best and island.members and (former := self.leader(island)) is not best:
                for group in (island.members, island.challengers):
                    group[:] = [each for each in group if each not in (best.id, former.id)]
                island.members.insert(0, best.id)
                self._keep(former, island)

    def settle(self) -> None:
        """Decide the races that can be decided, and forget the programs that have no place left."""
        for island in self.state.islands:
            self._judge_challengers(island)
        self.programs = {each: self.programs[each] for each in living(self.state)}

    def beats(self, program: Program, other: Program) -> bool:
        return program.beats(other, self.state.line_price, self.state.wary)

    def _add_scores(self, program: Program, outcome: Outcome) -> None:
        """A leader's mean moves with its trials' luck, and its members' estimates move along."""
        led = [each for each in self.state.islands if each.members[:1] == [program.id]]
        before = program.mean if led else 0
        for evaluation in outcome.evaluations:
            program.add(evaluation, self._config.evaluator.seeds)
        for island in led:
            shift = program.mean - before
            island.estimates = {each: old + shift for each, old in island.estimates.items()}

    def _note_records(self, program: Program, outcome: Outcome) -> None:
        records = self.state.records
        for evaluation in outcome.evaluations:
            for case, score in evaluation.result.cases.items():
                if case not in records or score > records[case][0]:
                    records[case] = (score, program.id, evaluation.trial)

    def _succeeds(self, program: Program, island: Island) -> bool:
        """Whether a child that its mutator has screened takes the lead with no race.

        The screens saw far more than the trials do. So it need only keep up on those, or a leader
        that was lucky in them would block every better child.
        """
        leader = self.leader(island)
        has_played = leader.scores.keys() <= program.scores.keys()
        return (
            has_played
            and not self.state.wary
            and program.keeps_up_with(leader, self.state.line_price)
        )

    def _admit(self, program: Program, island: Island) -> None:
        if program.id in (*island.members, *island.challengers):
            return
        if not island.members:
            island.members.append(program.id)
        elif self.beats(program, self.leader(island)):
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
            if not self.beats(program, leader) or len(island.challengers) == MAX_CHALLENGERS:
                self._keep(program, island)
            elif leader.scores.keys() - program.scores.keys():
                island.challengers.append(program.id)
            else:
                self._crown(program, island)

    def _crown(self, program: Program, island: Island) -> None:
        leader = self.leader(island)
        if program.lead_over(leader) > self._config.least_gain:
            island.improved_at = island.iterations
        island.members[0] = program.id
        self._keep(leader, island)

    def _keep(self, program: Program, island: Island) -> None:
        """Give a program that does not lead whatever place it deserves."""
        leader, *others = self.ranked(island)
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
            spare = [each for each in ranked[1:] if each not in protected] or ranked
            island.members.remove(spare[-1].id)
        island.estimates = {each: island.estimates[each] for each in island.members[1:]}

    def _expel(self, program: Program) -> None:
        """It failed in a later trial, so it may be no one's parent."""
        for island in self.state.islands:
            for group in (island.members, island.challengers):
                group[:] = [each for each in group if each != program.id]
            if not island.members:
                island.members, island.challengers = island.challengers[:1], island.challengers[1:]
        self.fill_empty_islands()

    def fill_empty_islands(self) -> None:
        leaders = [island.members[0] for island in self.state.islands if island.members]
        if not leaders:
            raise WorkError("Every program has failed, so there is no parent left.")
        for place, island in enumerate(self.state.islands):
            island.members = island.members or [leaders[place % len(leaders)]]

    def _migrate(self, place: int) -> None:
        islands = self.state.islands
        ranked, target = self.ranked(islands[place]), islands[(place + 1) % len(islands)]
        for program in ranked[: math.ceil(self._settings.migration_rate * len(ranked))]:
            self._admit(program, target)
