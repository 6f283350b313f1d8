"""The end of a run: simplify the winner, check it, and score it on seeds that are new to it."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from pydantic import JsonValue

from openevolve_lite.blocks import keeps_frozen
from openevolve_lite.errors import CandidateError
from openevolve_lite.files import write_text
from openevolve_lite.search import front
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.steps import RESCORE, Outcome
from openevolve_lite.search.summary import UNSEEN, Exam, FreshScore, FrontEntry, Replay, Summary
from openevolve_lite.search.trials import Trial, fresh_seeds
from openevolve_lite.search.workshop import Workshop

WINNER = "winner"


async def close(workshop: Workshop, population: Population, best_program: Path) -> Summary:
    """Store the summary, and write the winner and the front. A closed run is not scored again."""
    summary = workshop.store.summary()
    if not summary or summary.step != population.state.committed or not summary.front:
        workshop.notice("The search is over. Finishing the winner.")
        assert population.best
        summary = await _Closing(workshop, population.best).summary()
        workshop.store.set_facts(summary=summary.model_dump(mode="json"))
    write_text(best_program, summary.code)
    front.write(summary.front, best_program.parent)
    return summary


class _Closing:
    def __init__(self, workshop: Workshop, best: Program) -> None:
        self._workshop, self._best, self._suffix = workshop, best, workshop.survey.suffix
        self._trials = [workshop.trial(each) for each in best.scores]
        self._rivals = self._trials[-1].rivals
        self._seeds = fresh_seeds(workshop.config) if workshop.survey.seeded else []
        self._fresh = [Trial(at, seed, self._rivals) for at, seed in enumerate(self._seeds)]
        # By code, since the winner or an initial program may be on the front too.
        self._outcomes: dict[str, asyncio.Task[Outcome]] = {}

    async def summary(self) -> Summary:
        best, initial = self._best, self._workshop.initial_programs
        summary = Summary(
            step=self._workshop.state.committed,
            program=best.id,
            code=best.code,
            search_score=best.mean,
            metrics=best.latest.metrics,
            fresh_seeds=len(self._seeds),
        )
        shortlist = front.shortlist(self._workshop.store)
        # The longest jobs go first, so that the workers end together.
        exams, baselines, known, seeds, shortlist = await asyncio.gather(
            self._finish_winner(summary),
            self._baselines(),
            self._examine_baselines(),
            asyncio.gather(*(self._examine(each["name"], each["code"]) for each in initial)),
            self._rescored([each for each in shortlist if each.program != best.id]),
        )
        if self._seeds:
            scores = (self._score(each["name"], each["code"]) for each in initial)
            summary.seeds, summary.baselines = list(await asyncio.gather(*scores)), baselines
        summary.exams = {
            name: Exam(
                winner=score,
                seeds=[each[name] for each in seeds if name in each],
                baselines=known.get(name, []),
            )
            for name, score in exams.items()
        }
        summary.front = front.named(self._front(summary, shortlist), self._suffix)
        return summary

    # The winner

    async def _finish_winner(self, summary: Summary) -> dict[str, FreshScore]:
        """Fill in the summary's winner, and give that program's scores in the exams."""
        summary.code = code = await self._simplified()
        summary.replay, exams, summary.standing, outcome = await asyncio.gather(
            self._replay(code),
            self._examine(WINNER, code),
            self._standing(code),
            self._outcome(code),
        )
        if self._seeds:
            summary.winner = await self._score(WINNER, code)
        if outcome.evaluations:
            summary.traces = outcome.evaluations[0].result.traces
        if summary.replay and not summary.replay.agrees:
            searched = await self._plainly(code, self._trials)
            summary.search_score = summary.search_score if searched.mean is None else searched.mean
            summary.winner = await self._plainly(code, self._fresh) if self._seeds else None
        return exams

    async def _simplified(self) -> str:
        code, seeds = self._best.code, [each.seed for each in self._trials]
        if not self._workshop.config.search.simplify:
            return code
        try:
            simpler: str | None = await self._workshop.hook(
                "simplify", code, seeds, suffix=self._suffix, rivals=self._rivals
            )
        except CandidateError:
            return code  # It failed on something that the simplifier tried, but it still won.
        return simpler if simpler and keeps_frozen(simpler, code) else code

    async def _standing(self, code: str) -> dict[str, JsonValue]:
        if "standing" not in self._workshop.survey.hooks:
            return {}
        try:
            return await self._workshop.on_worker(Evaluator.call_on, code, "standing") or {}
        except CandidateError:
            return {}  # It is an extra, and the winner's scores show any failure that matters.

    async def _replay(self, code: str) -> Replay | None:
        if "replay" not in self._workshop.survey.hooks:
            return None
        trial = self._trials[-1]

        async def check(code: str, usual: float | None) -> Replay:
            plain = await self._plainly(code, [trial])
            return Replay(seed=trial.seed, usual=usual, plain=plain.mean, error=plain.error)

        stored = self._best.scores[trial.number]
        replay = await check(code, stored)
        if replay.agrees or code == self._best.code:
            return replay
        # Simplifying may have changed the score. Then each form must agree with itself.
        if not (unsimplified := await check(self._best.code, stored)).agrees:
            return unsimplified
        again = await self._workshop.score_on(Outcome(RESCORE, code=code), [trial])
        return replay.model_copy(update={"usual": again.score})

    async def _plainly(self, code: str, trials: Sequence[Trial]) -> FreshScore:
        work = (self._workshop.on_worker(Evaluator.replay, code, t.seed, t.rivals) for t in trials)
        try:
            return FreshScore.of(WINNER, await asyncio.gather(*work))
        except CandidateError as error:
            return FreshScore(name=WINNER, error=str(error))

    # Scores on the fresh seeds

    def _outcome(self, code: str) -> asyncio.Task[Outcome]:
        if code not in self._outcomes:
            work = self._workshop.score_on(Outcome(RESCORE, code=code), self._fresh)
            self._outcomes[code] = asyncio.create_task(work)
        return self._outcomes[code]

    async def _score(self, name: str, code: str) -> FreshScore:
        outcome = await self._outcome(code)
        if outcome.error_kind:
            return FreshScore(name=name, error=f"{outcome.error_kind}: {outcome.error}")
        score = FreshScore.of(name, [each.score for each in outcome.evaluations])
        cases = [each.result.cases for each in outcome.evaluations]
        shared = [case for case in cases[0] if all(case in each for each in cases)]
        score.cases = {case: [each[case] for each in cases] for case in shared}
        return score

    async def _examine(self, name: str, code: str) -> dict[str, FreshScore]:
        if not self._seeds or "examine" not in self._workshop.survey.hooks:
            return {}
        try:
            found = await self._workshop.on_worker(
                Evaluator.call_on, code, "examine", self._seeds, rivals=self._rivals
            )
        except CandidateError as error:
            return {UNSEEN: FreshScore(name=name, error=str(error))}
        return {exam: FreshScore.of(name, scores) for exam, scores in (found or {}).items()}

    async def _baselines(self) -> list[FreshScore]:
        found = self._seeds and await self._workshop.hook(
            "baselines", self._seeds, rivals=self._rivals
        )
        return _fresh_scores(found or {})

    async def _examine_baselines(self) -> dict[str, list[FreshScore]]:
        found = self._seeds and await self._workshop.hook("examine_baselines", self._seeds)
        return {exam: _fresh_scores(scores) for exam, scores in (found or {}).items()}

    # The front

    async def _rescored(self, shortlist: list[FrontEntry]) -> list[FrontEntry]:
        """With the initial programs, and with scores that owe nothing to having been chosen."""
        if not self._seeds:
            return shortlist
        initial = enumerate(self._workshop.initial_programs, 1)
        entries = [front.entry(at, each["code"], self._suffix, 0) for at, each in initial]
        entries += shortlist
        scores = await asyncio.gather(*(self._score("", each.code) for each in entries))
        return [
            each.model_copy(update={"score": score.mean, "standard_error": score.standard_error})
            for each, score in zip(entries, scores, strict=True)
            if score.mean is not None
        ]

    def _front(self, summary: Summary, others: list[FrontEntry]) -> list[FrontEntry]:
        score = summary.winner or FreshScore(name=WINNER, mean=summary.search_score)
        if score.mean is None:
            return front.staircase(others)
        winner = front.entry(summary.program, summary.code, self._suffix, score.mean)
        winner.standard_error = score.standard_error
        return front.staircase([winner, *(each for each in others if each.code != winner.code)])


def _fresh_scores(scores: dict[str, list[float]]) -> list[FreshScore]:
    return [FreshScore.of(name, each) for name, each in scores.items()]
