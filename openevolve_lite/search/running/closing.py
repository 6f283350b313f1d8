"""The end of a run: simplify the winner, check it, and score it on seeds that are new to it."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from openevolve_lite.disk import outputs
from openevolve_lite.errors import CandidateError
from openevolve_lite.programs.blocks import keeps_frozen
from openevolve_lite.search import front
from openevolve_lite.search.evaluating import results
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.steps import Outcome, Survey
from openevolve_lite.search.summary import UNSEEN, Exam, FreshScore, FrontEntry, Replay, Summary
from openevolve_lite.search.trials import Trial, fresh_seeds
from openevolve_lite.search.workshop import Workshop

WINNER = "winner"


async def close(workshop: Workshop, best: Program, best_program: Path) -> Summary:
    """Write the winner and the front, and store the summary. A closed run is not scored again."""
    store, state = workshop.store, workshop.state
    summary = store.summary()
    if not summary or (summary.step, summary.basis) != (state.committed, state.basis):
        workshop.notice("The search is over. Finishing the winner.")
        summary = await _summary(workshop, best)
    # While the earlier summary is still stored, since that tells its files from a user's.
    outputs.save(best_program, summary.code, store.has_program)
    front.write(summary.front, best_program.parent, store.has_program)
    store.set_facts(summary=summary.model_dump(mode="json"))
    return summary


async def _summary(workshop: Workshop, best: Program) -> Summary:
    examiner = _Examiner(workshop, workshop.trial(max(best.scores)).rivals)
    initial = [(each["name"], each["code"]) for each in workshop.initial_programs]
    shortlist = [each for each in front.shortlist(workshop.store) if each.program != best.id]
    # The longest jobs go first, so that the workers end together.
    summary, baselines, exam_baselines, exams, shortlist = await asyncio.gather(
        _winner(examiner, best),
        examiner.baselines(),
        examiner.exam_baselines(),
        asyncio.gather(*(examiner.exams(*each) for each in initial)),
        _freshly_scored(examiner, shortlist),
    )
    if examiner.seeds:
        summary.seeds = [await examiner.score(*each) for each in initial]
        summary.baselines = baselines
    for name, exam in summary.exams.items():
        exam.seeds = [each[name] for each in exams if name in each]
        exam.baselines = exam_baselines.get(name, [])
    summary.front = _front(summary, shortlist, workshop.survey.suffix)
    return summary


# The winner


async def _winner(examiner: "_Examiner", best: Program) -> Summary:
    """A summary with all that is about the winner alone."""
    workshop = examiner.workshop
    trials = [workshop.trial(each) for each in best.scores]
    code = await _simplified(workshop, best.code, trials)
    replay, summary = await asyncio.gather(
        _replay(workshop, best, code, trials[-1]), examiner.as_winner(best, code)
    )
    if replay and not replay.agrees:
        plainly = _Examiner(_plain(workshop), examiner.rivals)
        summary, searched = await asyncio.gather(
            plainly.as_winner(best, code), plainly.workshop.rescore(code, trials)
        )
        if searched.score is not None:
            summary.search_score = searched.score
            summary.metrics = searched.evaluations[-1].result.metrics
    summary.replay = replay
    return summary


async def _simplified(workshop: Workshop, code: str, trials: Sequence[Trial]) -> str:
    if not workshop.config.search.simplify:
        return code
    seeds, suffix = [each.seed for each in trials], workshop.survey.suffix
    try:
        simpler: str | None = await workshop.hook(
            "simplify", code, seeds, suffix=suffix, rivals=trials[-1].rivals
        )
    except CandidateError:
        return code  # It failed on something that the simplifier tried, but it still won.
    return simpler if simpler and keeps_frozen(simpler, code) else code


async def _replay(workshop: Workshop, best: Program, code: str, trial: Trial) -> Replay | None:
    """Whether the winner, in its final form `code`, scores the same with no shortcut."""
    if not (workshop.survey.has_task or "replay" in workshop.survey.hooks):
        return None

    async def check(code: str) -> Replay:
        plain = await _plain(workshop).rescore(code, [trial])
        usual = best.scores[trial.number]
        return Replay(seed=trial.seed, usual=usual, plain=plain.score, error=plain.failure)

    replay = await check(code)
    if replay.agrees or code == best.code:
        return replay
    # Simplifying may have changed the score. Then each form must agree with itself.
    if not (unsimplified := await check(best.code)).agrees:
        return unsimplified
    return replay.model_copy(update={"usual": (await workshop.rescore(code, [trial])).score})


def _plain(workshop: Workshop) -> Workshop:
    """Without shortcuts. An evaluator's own `replay` covers only `evaluate`, and so no hook."""
    survey = workshop.survey if workshop.survey.has_task else Survey(workshop.survey.seeded)
    return replace(workshop, evaluator=replace(workshop.evaluator, plain=True), survey=survey)


# The front


async def _freshly_scored(examiner: "_Examiner", shortlist: list[FrontEntry]) -> list[FrontEntry]:
    """With the initial programs, and with scores that owe nothing to having been chosen."""
    if not examiner.seeds:
        return shortlist
    suffix, initial = examiner.workshop.survey.suffix, examiner.workshop.initial_programs
    entries = [front.entry(at, each["code"], suffix, 0) for at, each in enumerate(initial, 1)]
    entries += shortlist
    scores = await asyncio.gather(*(examiner.score("", each.code) for each in entries))
    return [
        each.model_copy(update={"score": score.mean, "standard_error": score.standard_error})
        for each, score in zip(entries, scores, strict=True)
        if score.mean is not None
    ]


def _front(summary: Summary, others: list[FrontEntry], suffix: str) -> list[FrontEntry]:
    score = summary.winner or FreshScore(name=WINNER, mean=summary.search_score)
    entries = [each for each in others if each.code != summary.code]
    if score.mean is not None:
        entries.insert(0, front.entry(summary.program, summary.code, suffix, score.mean))
        entries[0].standard_error = score.standard_error
    return front.named(front.staircase(entries), suffix)


class _Examiner:
    """Scores programs on the fresh seeds, and in the evaluator's further exams."""

    def __init__(self, workshop: Workshop, rivals: dict[str, str]) -> None:
        self.workshop, self.rivals = workshop, rivals
        self.seeds = fresh_seeds(workshop.config) if workshop.survey.seeded else []
        # By code, since the winner or an initial program may be on the front too.
        self._outcomes: dict[str, asyncio.Task[Outcome]] = {}

    async def as_winner(self, best: Program, code: str) -> Summary:
        exams, standing, outcome = await asyncio.gather(
            self.exams(WINNER, code), self._standing(code), self._outcome(code)
        )
        return Summary(
            step=self.workshop.state.committed,
            basis=self.workshop.state.basis,
            program=best.id,
            code=code,
            search_score=best.mean,
            metrics=best.latest.metrics,
            fresh_seeds=len(self.seeds),
            winner=await self.score(WINNER, code) if self.seeds else None,
            exams={name: Exam(winner=score) for name, score in exams.items()},
            standing=standing,
            traces=outcome.evaluations[0].result.traces if outcome.evaluations else {},
        )

    async def score(self, name: str, code: str) -> FreshScore:
        outcome = await self._outcome(code)
        if outcome.failure:
            return FreshScore(name=name, error=outcome.failure)
        score = FreshScore.of(name, [each.score for each in outcome.evaluations])
        cases = [each.result.cases for each in outcome.evaluations]
        shared = [case for case in cases[0] if all(case in each for each in cases)]
        score.cases = {case: [each[case] for each in cases] for case in shared}
        return score

    async def exams(self, name: str, code: str) -> dict[str, FreshScore]:
        try:
            found = await self._hook("examine", program=code, rivals=self.rivals)
        except CandidateError as error:
            return {UNSEEN: FreshScore(name=name, error=str(error))}
        return {exam: FreshScore.of(name, scores) for exam, scores in found.items()}

    async def baselines(self) -> list[FreshScore]:
        return _fresh_scores(await self._hook("baselines", rivals=self.rivals))

    async def exam_baselines(self) -> dict[str, list[FreshScore]]:
        found = await self._hook("examine_baselines")
        return {exam: _fresh_scores(scores) for exam, scores in found.items()}

    async def _hook(self, name: str, **named: object) -> dict[str, Any]:
        """The answer of a hook that takes the fresh seeds. Empty without them, or without it."""
        return (self.seeds and await self.workshop.hook(name, self.seeds, **named)) or {}

    async def _standing(self, code: str) -> dict[str, Any]:
        try:
            return dict(results.plain(await self.workshop.hook("standing", program=code) or {}))
        except CandidateError:
            return {}  # It is an extra, and the winner's scores show any failure that matters.

    def _outcome(self, code: str) -> asyncio.Task[Outcome]:
        if code not in self._outcomes:
            trials = [Trial(at, seed, self.rivals) for at, seed in enumerate(self.seeds)]
            self._outcomes[code] = asyncio.create_task(self.workshop.rescore(code, trials))
        return self._outcomes[code]


def _fresh_scores(scores: dict[str, list[float]]) -> list[FreshScore]:
    return [FreshScore.of(name, each) for name, each in scores.items()]
