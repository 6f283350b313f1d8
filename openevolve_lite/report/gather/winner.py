"""A run's best program, and what it is measured against."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from scipy.special import stdtrit

from openevolve_lite.config import Config
from openevolve_lite.report.gather.game import gather_game, is_game
from openevolve_lite.report.render.run import Case, Lineage, Score, Winner
from openevolve_lite.search.running.closing import Estimate, Summary
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.store import Store

Role = Literal["winner", "earlier winner", "library", "seed"]


def gather_winner(store: Store, config: Config, best: Program, lineage: Lineage) -> Winner:
    stored = store.fact("summary")
    summary = Summary.model_validate(stored) if stored else None
    final = summary if summary and summary.step == store.state().committed else None
    code = final.code if final else best.code
    game = None
    if is_game(store.evaluation(best.id, max(best.scores)).result):
        suffix = store.fact("evaluator")["suffix"]
        game = gather_game(code, suffix, config, store.fact("validation"))
    # In self-play the opponents change, so an old summary's ratings are on another scale.
    comparable = final if config.search.hall_of_fame else summary
    fresh = None
    if final and final.winner:
        fresh = _score(final.winner, "winner", final.fresh_seeds, fresh=True)
    return Winner(
        step=best.id,
        code=code,
        final=final is not None,
        search_score=_searched("winner", "winner", list(best.scores.values())),
        fresh_score=fresh,
        rivals=_rivals(store, comparable, final is not None),
        lineage=lineage,
        cases=_cases(store, best, lineage.ancestors[0].step),
        metrics=_texts(best.latest.metrics),
        artifacts=_texts(best.latest.artifacts),
        game=game,
    )


def _score(estimate: Estimate, role: Role, seeds: int, fresh: bool) -> Score:
    spread = estimate.standard_error
    margin = None if spread is None else float(stdtrit(seeds - 1, 0.975)) * spread
    return Score(estimate.name, role, fresh, seeds, estimate.mean, spread, margin, estimate.error)


def _searched(name: str, role: Role, scores: list[float]) -> Score:
    return _score(Estimate.of(name, scores), role, len(scores), fresh=False)


def _rivals(store: Store, summary: Summary | None, final: bool) -> list[Score]:
    """The seeds and the library do not change, so an old summary still holds for them."""
    if not summary or not summary.winner:
        return _seeds(store)
    earlier = summary.winner.model_copy(update={"name": f"winner at step {summary.step:,}"})
    groups: dict[Role, list[Estimate]] = {
        "earlier winner": [] if final else [earlier],
        "library": summary.baselines,
        "seed": summary.seeds,
    }
    return [
        _score(each, role, summary.fresh_seeds, fresh=True)
        for role, estimates in groups.items()
        for each in estimates
    ]


def _seeds(store: Store) -> list[Score]:
    seeds = []
    for step, name, error in store.query(
        "SELECT id, detail, error_kind || ': ' || error FROM steps WHERE parent IS NULL ORDER BY id"
    ).fetchall():
        rows = store.query("SELECT score FROM evaluations WHERE program = ?", step)
        scores = [score for [score] in rows]
        failed = Score(name, "seed", fresh=False, failure=error)
        seeds.append(_searched(name, "seed", scores) if scores else failed)
    return seeds


def _cases(store: Store, best: Program, seed: int) -> list[Case]:
    """Worst first."""
    first, keep = Program(seed, ""), len(best.scores)
    for evaluation in store.evaluations(seed, store.state().committed, keep):
        first.add(evaluation, keep)
    traces = store.evaluation(best.id, max(best.scores)).result.traces
    return [
        Case(
            name=name,
            score=score,
            gain=round(score - first.cases[name], 12) if name in first.cases else None,
            trace=str(traces.get(name, "")),
        )
        for name, score in sorted(best.cases.items(), key=lambda case: case[1])
    ]


def _texts(values: Mapping[str, Any]) -> dict[str, str]:
    def text(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.6g}"
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    return {name: text(value) for name, value in values.items()}
