"""Who made each program of a run, and what it gained over its parent."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from openevolve_lite.report.render.run import Ancestor, Bill, Call, Lineage, Maker, Work
from openevolve_lite.search.selection.programs import TIE
from openevolve_lite.search.store import Store

MAX_ANCESTORS = 1000


@dataclass(frozen=True)
class _Birth:
    parent: int | None
    maker: Maker
    failed: bool
    gain: float | None
    shared_rounds: int


class Ancestry:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Scores of different rounds differ by luck, so only shared rounds make a gain.
        rows = store.query("""
            SELECT step.id, step.parent, step.mutator, step.detail, step.error_kind NOT NULL,
                   avg(own.score - parents.score), count(parents.score)
            FROM steps AS step
            LEFT JOIN evaluations AS own ON own.program = step.id
            LEFT JOIN evaluations AS parents
                ON parents.program = step.parent AND parents.round = own.round
            WHERE step.mutator != 'rescore' GROUP BY step.id
        """)
        self._births = {
            step: _Birth(parent, Maker(mutator, detail), failed, _settled(gain), shared)
            for step, parent, mutator, detail, failed, gain, shared in rows
        }

    def line_to(self, program: int) -> list[int]:
        """From its seed to the program."""
        line = [program]
        while (parent := self._births[line[-1]].parent) and parent < line[-1]:
            line.append(parent)
        return line[::-1]

    def lineage(self, line: list[int]) -> Lineage:
        between = sorted(line[1:-1], key=lambda step: -abs(self._births[step].gain or 0))
        shown = sorted({line[0], *between[: MAX_ANCESTORS - 2], line[-1]})
        makers = Counter(self._births[step].maker for step in line[1:])
        return Lineage([self._ancestor(step) for step in shown], makers)

    def _ancestor(self, step: int) -> Ancestor:
        store, birth = self._store, self._births[step]
        [row] = store.query("SELECT iteration, island, mates, code FROM steps WHERE id = ?", step)
        [[score]] = store.query("SELECT avg(score) FROM evaluations WHERE program = ?", step)
        calls = store.query(
            "SELECT served_by, system, prompt, coalesce(text, refusal, '') "
            "FROM calls WHERE step = ? ORDER BY attempt",
            step,
        )
        # Every built-in step is offered mates, but only a cross takes anything from them.
        mated = birth.maker.mutator in ("llm", "external") or birth.maker.detail == "cross"
        mates = json.loads(row["mates"]) if mated else []
        return Ancestor(
            step=step,
            iteration=row["iteration"],
            island=row["island"],
            maker=birth.maker,
            score=score,
            gain=birth.gain,
            shared_seeds=birth.shared_rounds,
            mates={mate: self._births[mate].maker for mate in mates},
            parent_code=store.code(birth.parent) if birth.parent else None,
            code=row["code"],
            calls=tuple(Call(*call) for call in calls),
        )

    def work(self, line: Collection[int]) -> list[Work]:
        """By model and operator, the one that gave the winner most first."""
        # A reply given to `tell` was served by no endpoint, and has no bill.
        rows = self._store.query("""
            SELECT model, count(*), sum(prompt_tokens), sum(completion_tokens), sum(cost),
                   sum(cost IS NULL)
            FROM calls WHERE served_by != '' GROUP BY model
        """)
        bills = {Maker("llm", model): Bill(*figures) for model, *figures in rows}
        leaders = {leader for [leader] in self._store.query("SELECT DISTINCT leader FROM steps")}
        # A reply is paid for before its step is committed.
        made: dict[Maker, list[int]] = defaultdict(list, {maker: [] for maker in bills})
        for step, birth in self._births.items():
            if birth.maker.mutator != "seed":
                made[birth.maker].append(step)

        def account(maker: Maker, steps: list[int]) -> Work:
            births = [self._births[step] for step in steps]
            ancestors = [self._births[step] for step in sorted(set(steps).intersection(line))]
            return Work(
                maker=maker,
                steps=len(steps),
                failed=sum(birth.failed for birth in births),
                improved=sum((birth.gain or 0) > 0 for birth in births),
                leaders=len(leaders.intersection(steps)),
                ancestors=len(ancestors),
                gain=sum(birth.gain or 0 for birth in ancestors),
                bill=bills.get(maker),
            )

        work = [account(maker, steps) for maker, steps in made.items()]
        return sorted(work, key=lambda each: (-each.gain, -each.steps))


def _settled(gain: float | None) -> float | None:
    return 0 if gain is not None and abs(gain) <= TIE else gain
