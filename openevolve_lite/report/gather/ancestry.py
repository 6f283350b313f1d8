"""Who made each program of a run, and what it gained over its parent."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from statistics import fmean

from openevolve_lite.report.render.makers import (
    Account,
    Ancestor,
    Invention,
    Lineage,
    Maker,
    Spending,
    author,
)
from openevolve_lite.search.mutators.llm.ideas import read_note
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.steps import INITIAL, RESCORE
from openevolve_lite.search.store import Charge, Store

MAX_ANCESTORS = 1000
# Every built-in step is offered mates, but only these operators take anything from them.
_TAKING = {"borrow", "cross"}


class Ancestry:
    def __init__(self, store: Store, best: Program | None) -> None:
        self.store, self._best = store, best
        self.steps = {step.id: step for step in store.steps()}
        self.scores = store.scores()
        # By step. Under None are the replies that have made no step yet.
        self.calls: dict[int | None, list[Charge]] = defaultdict(list)
        for call in store.charges():
            self.calls[call.step].append(call)

    def maker(self, step: int) -> Maker:
        """A repaired child is still the work of whoever wrote the first reply."""
        row = self.steps[step]
        stored, calls = Maker(row.mutator, row.detail), self.calls.get(row.variant_of or step)
        return author(calls[0]) if calls and stored.replies else stored

    def score(self, step: int) -> float:
        """A program's one score on the page. The leader's is the one by which it leads."""
        if self._best and self._best.id == step:
            return self._best.mean
        return fmean(self.scores[step].values())

    def _leads(self, step: int) -> list[float]:
        """Over its parent. Scores of different trials differ by luck, so only shared ones count."""
        own, parents = self.scores.get(step, {}), self.scores.get(self.steps[step].parent or 0, {})
        return [score - parents[trial] for trial, score in own.items() if trial in parents]

    def gain(self, step: int) -> float | None:
        if not (leads := self._leads(step)):
            return None
        gain = sum(leads) / len(leads)
        return 0 if abs(gain) <= TIE else gain

    def line_to(self, program: int) -> list[int]:
        """The steps from its initial program to the program."""
        line = [program]
        while (parent := self.steps[line[-1]].parent) and parent < line[-1]:
            line.append(parent)
        return line[::-1]

    def lineage(self, line: list[int]) -> Lineage:
        between = sorted(line[1:-1], key=lambda step: -abs(self.gain(step) or 0))
        shown = sorted({line[0], *between[: MAX_ANCESTORS - 2], line[-1]})
        repairers = Counter(
            author(call)
            for step in line
            for call in self.calls.get(step, [])[1:]
            if author(call) != self.maker(step)
        )
        makers = Counter(map(self.maker, line[1:]))
        return Lineage([self._ancestor(step) for step in shown], makers, repairers)

    def _ancestor(self, step: int) -> Ancestor:
        row, maker = self.steps[step], self.maker(step)
        mates = row.mates if maker.replies or _TAKING.intersection(maker.operators) else []
        return Ancestor(
            step=step,
            iteration=row.iteration,
            island=row.island,
            maker=maker,
            idea=row.idea,
            score=self.score(step),
            counts=max(self.scores[step]) >= self.store.first_trial,
            gain=self.gain(step),
            shared_seeds=len(self._leads(step)),
            mates={mate: self.maker(mate) for mate in mates},
            parent_code=self.store.code(row.parent) if row.parent else None,
            code=self.store.code(step),
            calls=self.store.calls(step) if maker.replies else (),
        )

    def inventions(self, winner: int, code: str) -> list[Invention]:
        """Each is the work of the latest reply to define its name: an ancestor, if there is one."""
        line, found = set(self.line_to(winner)), {}
        assigned = set(re.findall(r"^\s+(?:self\.)?(\w+) \+?= ", code, re.MULTILINE))
        for row in sorted(self.steps.values(), key=lambda row: row.id in line):
            if row.id <= winner and not row.error_kind and (note := read_note(row.note)):
                for name in assigned.intersection(note.defined):
                    maker = self.maker(row.id)
                    found[name] = Invention(name, row.id, maker, row.idea, note.worths.get(name))
        return sorted(found.values(), key=lambda each: (each.step, each.name))

    def accounts(self, line: Collection[int]) -> list[Account]:
        """By model, author and operator, the one that gave the winner most first."""
        made: dict[Maker, list[int]] = defaultdict(list)
        for row in self.steps.values():
            if row.mutator not in (INITIAL, RESCORE):
                maker = self.maker(row.id)
                # A row for each combination would make hundreds.
                if len(maker.operators) > 1:
                    maker = Maker(maker.mutator, "several operators")
                made[maker].append(row.id)
        # Not only those of `made`: a reply is stored, and paid for, before its step is.
        replied: dict[Maker, list[Charge]] = defaultdict(list)
        for calls in self.calls.values():
            for call in calls:
                replied[author(call)].append(call)
        failed = Counter(author(it) for calls in self.calls.values() for it in _repaired(calls))
        for maker, steps in made.items():
            for row in (self.steps[step] for step in steps if self.steps[step].error_kind):
                calls = self.calls.get(row.variant_of or row.id, [])
                failed[author(calls[-1]) if calls and maker.replies else maker] += 1
        leaders = {row.leader for row in self.steps.values()}

        def account(maker: Maker) -> Account:
            steps, calls = made[maker], replied[maker]
            ancestors = sorted(set(steps).intersection(line))
            return Account(
                maker=maker,
                steps=len(steps),
                drafts=sum(self.steps[step].drafts for step in steps),
                failed=failed[maker],
                repairs=sum(call.attempt > 0 for call in calls),
                improved=sum((self.gain(step) or 0) > 0 for step in steps),
                leaders=len(leaders.intersection(steps)),
                ancestors=len(ancestors),
                gain=sum(self.gain(step) or 0 for step in ancestors),
                bill=_bill(calls) if calls and maker.mutator == "llm" else None,
            )

        accounts = map(account, [*(made | replied)])
        return sorted(accounts, key=lambda each: (-each.gain, -each.steps))


def _repaired(calls: list[Charge]) -> list[Charge]:
    """The replies that a repair followed, which is only asked for after a failure."""
    return [call for call, later in itertools.pairwise(calls) if later.attempt]


def _bill(calls: list[Charge]) -> Spending:
    costs = [call.cost for call in calls if call.cost is not None]
    return Spending(
        calls=len(calls),
        prompt_tokens=sum(call.prompt_tokens for call in calls),
        cached_tokens=sum(call.cached_tokens for call in calls),
        completion_tokens=sum(call.completion_tokens for call in calls),
        cost=sum(costs) if costs else None,
        unpriced_calls=len(calls) - len(costs),
    )
