"""A run's best program, and what it is measured against."""

import json
import sys
from collections.abc import Mapping
from typing import Any

from openevolve_lite.config import Config
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.validation.findings import Findings, Standing, UnseenScores
from openevolve_lite.programs.size import size_of
from openevolve_lite.report.gather import cases
from openevolve_lite.report.gather.ancestry import Ancestry
from openevolve_lite.report.gather.game import TASK, gather_game, kept_for
from openevolve_lite.report.render.run import Role, Score, Scoreboard, Winner
from openevolve_lite.search import front, history
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.summary import UNSEEN, Exam, FreshScore, FrontEntry, Summary


def gather_winner(ancestry: Ancestry, config: Config, best: Program, patience: float) -> Winner:
    """With no `patience`, no match is played."""
    store = ancestry.store
    lineage = ancestry.lineage(ancestry.line_to(best.id))
    final, initial = history.final_summary(store), lineage.ancestors[0]
    code, suffix = final.code if final else best.code, store.fact("evaluator")["suffix"]
    table, traced = (final and cases.fresh_cases(final, initial.step, config)) or (
        cases.searched_cases(best, store.program(initial.step, sys.maxsize), config)
    )
    validation, explanation = (kept_for(code, store, it) for it in ("validation", "explanation"))
    found, game, conduct = Findings.model_validate(validation) if validation else None, None, None
    if store.fact("evaluator").get("task") == TASK:
        if patience:
            # Playing loads Numba, which the page of any other task can do without.
            from openevolve_lite.report.gather.conduct import gather_conduct

            first, known = (initial.maker.detail, initial.code), bool(explanation)
            conduct = gather_conduct(code, first, traced, suffix, config.setup, patience, known)
        game = gather_game(config, conduct, found, explanation, final.standing if final else {})
    strangers = _strangers(final) if final else {}
    if found and found.unseen and found.unseen.sample == generated.VERSION:
        strangers.setdefault(UNSEEN, _validated_unseen(found.unseen))
    # An old summary is on another scale if the evaluator has changed, or self-play's opponents.
    old = store.summary()
    is_level = old and old.basis == store.state().basis and not config.search.hall_of_fame
    comparable = final or (old if is_level else None)
    searched = _search_score(best, final)
    fresh = _fresh(final.winner, "winner", final) if final and final.winner else None
    score = fresh if fresh and fresh.mean is not None else searched
    return Winner(
        step=best.id,
        code=code,
        lines=size_of(code, suffix).lines,
        final=final is not None,
        score=score,
        search_score=searched,
        fresh_score=fresh,
        rivals=_rivals(ancestry, comparable, final is not None),
        strangers=strangers,
        replay=final.replay if final else None,
        front=_front(ancestry, final, front.entry(best.id, code, suffix, score.mean or 0)),
        lineage=lineage,
        inventions=ancestry.inventions(best.id, code),
        cases=table,
        metrics=_texts(best.latest.metrics),
        artifacts=_texts(best.latest.artifacts),
        game=game,
    )


def _fresh(found: FreshScore, role: Role, summary: Summary) -> Score:
    return Score(**dict(found), role=role, seeds=summary.fresh_seeds)


def _searched(name: str, role: Role, scores: list[float]) -> Score:
    return Score(**dict(FreshScore.of(name, scores)), role=role, fresh=False, seeds=len(scores))


def _search_score(best: Program, final: Summary | None) -> Score:
    if final and final.replay and not final.replay.agrees:
        return Score(name="winner", role="winner", fresh=False, mean=final.search_score)
    return _searched("winner", "winner", list(best.scores.values()))


def _others(exam: Exam, summary: Summary) -> list[Score]:
    return [
        *(_fresh(each, "baseline", summary) for each in exam.baselines),
        *(_fresh(each, "initial", summary) for each in exam.seeds),
    ]


def _rivals(ancestry: Ancestry, summary: Summary | None, final: bool) -> list[Score]:
    """The initial programs and the library do not change, so an old summary holds for them."""
    if not summary or not summary.winner:
        return [
            _searched(row.detail, "initial", list(scores.values()))
            if (scores := ancestry.scores.get(row.id))
            else Score(name=row.detail, role="initial", error=f"{row.error_kind}: {row.error}")
            for row in ancestry.steps.values()
            if row.parent is None
        ]
    earlier = summary.winner.model_copy(update={"name": f"winner at step {summary.step:,}"})
    before = [] if final else [_fresh(earlier, "earlier winner", summary)]
    return before + _others(summary, summary)


def _strangers(final: Summary) -> dict[str, Scoreboard]:
    return {
        name: Scoreboard(
            _fresh(exam.winner, "winner", final),
            _others(exam, final),
            "library" if name == UNSEEN else "field",
        )
        for name, exam in final.exams.items()
        if exam.winner
    }


def _validated_unseen(found: UnseenScores) -> Scoreboard:
    """For a run that has not closed, or was closed by a release that had no unseen score."""

    def score(each: Standing, role: Role) -> Score:
        return Score(name=each.name, role=role, mean=each.score)

    failure = "`validate` gives the error." if found.score is None else None
    initial = (score(each, "initial") for each in found.initial_programs)
    return Scoreboard(
        Score(name="winner", role="winner", mean=found.score, error=failure),
        [score(found.library_best, "baseline"), *initial],
        "library",
    )


def _front(ancestry: Ancestry, final: Summary | None, winner: FrontEntry) -> list[FrontEntry]:
    """With the winner, even if a shorter program is level with it or ahead."""
    entries = (final and final.front) or front.staircase(
        each.model_copy(update={"score": ancestry.score(each.program)})
        for each in front.shortlist(ancestry.store)
    )
    own = next((each for each in entries if each.code == winner.code), winner)
    others = [each for each in entries if each is not own]
    return sorted([winner.model_copy(update={"file": own.file}), *others], key=lambda it: it.lines)


def _texts(values: Mapping[str, Any]) -> dict[str, str]:
    def text(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.6g}"
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    return {name: text(value) for name, value in values.items()}
