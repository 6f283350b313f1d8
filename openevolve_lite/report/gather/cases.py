"""The winner's score on each case, beside that of the initial program that it grew from."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from openevolve_lite.config import Config
from openevolve_lite.report.render.run import CaseRow, CaseTable
from openevolve_lite.search import trials
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.summary import FreshScore, Summary

# By case, a program's score on each seed.
_Scores = Mapping[str, Mapping[int, float]]


class Traced(NamedTuple):
    """One evaluation's traces, by case in the evaluator's order, with its seed."""

    seed: int
    traces: tuple[tuple[str, str], ...]


def fresh_cases(summary: Summary, initial: int, config: Config) -> tuple[CaseTable, Traced] | None:
    """From the closing's scores, if it has any. `initial` is that program's step."""
    if not summary.winner or not summary.winner.cases:
        return None

    def by_seed(score: FreshScore) -> _Scores:
        return {case: dict(enumerate(scores)) for case, scores in score.cases.items()}

    # The initial programs are the run's first steps, in the summary's order.
    before = by_seed(summary.seeds[initial - 1]) if initial <= len(summary.seeds) else {}
    traced = Traced(trials.fresh_seeds(config)[0], tuple(summary.traces.items()))
    table = _table(by_seed(summary.winner), before, traced, fresh=True)
    # Better than a varying score, which chance in the winner causes too, and a kind one hides.
    if isinstance(named := summary.standing.get("random"), list):
        rows = [replace(row, random=row.name.partition(" [")[0] in named) for row in table.rows]
        table = replace(table, rows=rows)
    return table, traced


def searched_cases(best: Program, initial: Program, config: Config) -> tuple[CaseTable, Traced]:
    """From the search's own trials."""

    def by_trial(program: Program) -> _Scores:
        results = program.results.items()
        return {
            case: {trial: each.cases[case] for trial, each in results if case in each.cases}
            for case in program.latest.cases
        }

    traces = tuple((case, str(trace)) for case, trace in best.latest.traces.items())
    traced = Traced(trials.trial_seed(config, max(best.scores)), traces)
    return _table(by_trial(best), by_trial(initial), traced, fresh=False), traced


def _table(ours: _Scores, before: _Scores, traced: Traced, fresh: bool) -> CaseTable:
    traces, rows, shared = dict(traced.traces), [], 0
    for place, (case, scores) in enumerate(ours.items()):
        earlier = before.get(case, {})
        # Scores on different seeds differ by luck, so only shared seeds give a gain.
        gains = [score - earlier[seed] for seed, score in scores.items() if seed in earlier]
        gain = FreshScore.of(case, gains) if gains else FreshScore(name=case)
        shared = max(shared, len(gains))
        rows.append(
            CaseRow(
                place=place,
                name=case,
                score=fmean(scores.values()),
                gain=gain.mean and round(gain.mean, 12),
                gain_error=gain.standard_error and round(gain.standard_error, 12),
                random=_varies(scores),
                trace=traces.get(case, ""),
            )
        )
    seeds = max(map(len, ours.values()), default=0)
    return CaseTable(sorted(rows, key=lambda row: row.score), fresh, seeds, shared)


def _varies(scores: Mapping[int, float]) -> bool:
    return bool(scores) and max(scores.values()) - min(scores.values()) > TIE
