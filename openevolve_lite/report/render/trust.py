"""Whether to trust a winner: what was checked, what came of it, and what is still open."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from openevolve_lite.report.render.run import Game, Score, Validation, Winner
from openevolve_lite.report.render.wording import counted, figure, percent

# A rank within this share of the field counts as holding up.
TOP_SHARE = 0.1


@dataclass(frozen=True)
class Check:
    verdict: Literal["good", "caution", "open"]
    title: str
    text: str
    # The command that would settle it.
    command: str = ""


def checks(winner: Winner, sandboxed: bool) -> Iterator[Check]:
    yield _freshness(winner)
    rival = winner.best_rival("library") or winner.best_rival("seed")
    if rival and rival.fresh and winner.score.fresh:
        yield _lead(winner.score, rival)
    if game := winner.game:
        yield from _ranks(game.validation)
        yield _field(game)
    if not sandboxed:
        text = "Candidates could read the evaluator and change files. Read the code for tricks."
        yield Check("caution", "The sandbox was off", text)


def _noise(one: Score, other: Score) -> float | None:
    """Half the 95% interval of their difference. It errs wide, since they may share seeds."""
    if one.margin is None or other.margin is None:
        return None
    return math.hypot(one.margin, other.margin)


def _freshness(winner: Winner) -> Check:
    fresh, search = winner.fresh_score, winner.search_score
    biased = "This score is the one that the search selected on, so it may be too high."
    if not winner.final:
        text = f"{biased} Fresh seeds are played when the run ends. If it has stopped:"
        return Check("caution", "The run has not ended", text, "resume RUN")
    if fresh is None:
        text = f"{biased} The evaluator takes no seed, or evaluator.fresh_seeds is 0."
        return Check("open", "Not scored on fresh seeds", text)
    if fresh.mean is None or search.mean is None:
        return Check("caution", "It failed on fresh seeds", f"{biased} The error: {fresh.failure}")
    text = (
        f"{figure(fresh.mean)} on {counted(fresh.seeds, 'seed')} that the search never saw, "
        f"against {figure(search.mean)} in the search."
    )
    drop = search.mean - fresh.mean
    if drop > (_noise(fresh, search) or fresh.margin or 0) + 1e-12:
        return Check("caution", "It scores less on fresh seeds", f"{text} Quote the first.")
    return Check("good", "The score holds on fresh seeds", text)


def _lead(score: Score, rival: Score) -> Check:
    who = "the field's best" if rival.role == "library" else "the best seed program"
    lead, noise = (score.mean or 0) - (rival.mean or 0), _noise(score, rival)
    text = f"{figure(abs(lead))} {'ahead of' if lead >= 0 else 'behind'} {rival.name}"
    if noise is None:
        return Check("open", f"Not told apart from {who}", f"{text}, on one random seed.")
    text += f", with a 95% margin of {figure(noise)}."
    if abs(lead) <= noise:
        return Check("caution", f"No clear lead over {who}", text)
    if lead < 0:
        return Check("caution", f"It is behind {who}", text)
    return Check("good", f"It beats {who}", text)


def _ranks(validation: Validation | None) -> Iterator[Check]:
    if validation is None:
        text = "Its rank in a full round robin, and under other conditions, is unknown."
        yield Check("open", "Not validated", text, "validate RUN")
        return
    if not validation.current:
        text = "It was of other code than this winner's, so its rank is not shown."
        yield Check("open", "The validation is out of date", text, "validate RUN")
        return
    own, players = validation.configured, validation.players
    yield Check(
        "good" if own.rank == 1 else "caution",
        f"Rank {own.rank} of {players} in a round robin",
        f"{figure(own.score)} over {counted(validation.repetitions, 'repetition')}. "
        f"The best of the others is {own.rival}, with {figure(own.rival_score)}.",
    )
    for condition, error in validation.failures.items():
        yield Check("caution", f"It fails with {condition}", error)
    if validation.others:
        near_top = all(_is_near_top(each.rank, players) for each in validation.others)
        holds = near_top and not validation.failures
        ranks = "; ".join(f"{each.condition}: rank {each.rank}" for each in validation.others)
        title = "It holds up" if holds else "It falls back"
        text = f"{ranks[0].upper()}{ranks[1:]}."
        yield Check("good" if holds else "caution", f"{title} under other conditions", text)


def _is_near_top(rank: int, players: int) -> bool:
    return rank <= max(1, TOP_SHARE * players)


def _field(game: Game) -> Check:
    if game.self_play:
        text = "It is earned against this run's own seeds and champions, who change as it goes."
        return Check("open", "The rating is relative", text)
    if not game.holdout:
        text = "The search met every opponent that it is scored on. Set game.holdout to test that."
        return Check("open", "It may be fitted to this field", text)
    validation = game.validation
    others = validation.others if validation and validation.current else []
    text = f"The search never met {percent(game.holdout)} of the field"
    for each in others:
        if each.condition == "held-out opponents" and validation:
            holds = _is_near_top(each.rank, validation.players)
            title = f"Rank {each.rank} against unseen opponents"
            return Check("good" if holds else "caution", title, f"{text}.")
    return Check("open", "Unseen opponents are untested", f"{text}.", "validate RUN")
