"""Who made each program of a run, and what it gained over its parent."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from statistics import fmean

from openevolve_lite.report.render.makers import (
    Account,
    Ancestor,
    Exchange,
    Lineage,
    Maker,
    Spending,
)
from openevolve_lite.search.selection.programs import TIE
from openevolve_lite.search.steps import INITIAL, RESCORE
from openevolve_lite.search.store import CallRow, Charge, Store

MAX_ANCESTORS = 1000
# Every built-in step is offered mates, but only these operators take anything from them.
_TAKING = {"borrow", "cross"}


def author(call: Charge) -> Maker:
    """A reply given to `tell` was served by no endpoint."""
    return Maker("llm" if call.served_by else "external", call.model)


def exchanges(calls: Iterable[CallRow]) -> tuple[Exchange, ...]:
    return tuple(
        Exchange(
            author(call), call.served_by, call.system, call.prompt, call.text or call.refusal or ""
        )
        for call in calls
    )


class Ancestry:
    def __init__(self, store: Store) -> None:
        self.store = store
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

    def exchanges(self, step: int) -> tuple[Exchange, ...]:
        return exchanges(self.store.calls(step)) if self.maker(step).replies else ()

    def _leads(self, step: int) -> list[float]:
        """Over its parent. Scores of different trials differ by luck, so only shared ones count."""
        own, parents = self.scores.get(step, {}), self.scores.get(self.steps[step].parent or 0, {})
        return [score - parents[trial] for trial, score in own.items() if trial in parents]

    def _gain(self, step: int) -> float | None:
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
        between = sorted(line[1:-1], key=lambda step: -abs(self._gain(step) or 0))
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
            note=row.note,
            score=fmean(self.scores[step].values()),
            gain=self._gain(step),
            shared_seeds=len(self._leads(step)),
            mates={mate: self.maker(mate) for mate in mates},
            parent_code=self.store.code(row.parent) if row.parent else None,
            code=self.store.code(step),
            exchanges=self.exchanges(step),
        )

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
        leaders = {row.leader for row in self.steps.values()}

        def account(maker: Maker) -> Account:
            steps, calls = made[maker], replied[maker]
            ancestors = sorted(set(steps).intersection(line))
            return Account(
                maker=maker,
                steps=len(steps),
                drafts=sum(self.steps[step].drafts for step in steps),
                failed=sum(self.steps[step].error_kind is not None for step in steps),
                repairs=sum(call.attempt > 0 for call in calls),
                improved=sum((self._gain(step) or 0) > 0 for step in steps),
                leaders=len(leaders.intersection(steps)),
                ancestors=len(ancestors),
                gain=sum(self._gain(step) or 0 for step in ancestors),
                bill=_bill(calls) if calls and maker.mutator == "llm" else None,
            )

        accounts = map(account, [*(made | replied)])
        return sorted(accounts, key=lambda each: (-each.gain, -each.steps))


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
