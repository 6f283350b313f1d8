"""Whether to trust a winner: what was checked, what came of it, and what is still open."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from openevolve_lite.ipd.validation.findings import Ranked
from openevolve_lite.report.render.comparison import RunMean
from openevolve_lite.report.render.game import Dilemma
from openevolve_lite.report.render.run import RunPage, Score, Scoreboard, Winner
from openevolve_lite.report.render.wording import counted, figure, percent
from openevolve_lite.search.summary import Replay

# A rank within this share of the field counts as holding up.
TOP_SHARE = 0.1
_BIASED = "This score is the one that the search selected on, so it may be too high."


@dataclass(frozen=True)
class Card:
    """One check, as the page shows it."""

    verdict: Literal["good", "caution", "open"]
    title: str
    text: str
    # The command that would settle it.
    command: str = ""


def cards(run: RunPage) -> Iterator[Card]:
    if not (winner := run.winner):
        return
    if winner.replay:
        yield _replay(winner.replay)
    yield _freshness(winner) if winner.final else _unfinished(run)
    if lead := _lead(winner.scoreboard):
        yield lead
    for name, board in winner.strangers.items():
        if lead := _lead(board, f" against {name.replace('_', '-')} opponents"):
            yield lead
    if game := winner.game:
        yield from _ranks(game, run.command("validate"))
        yield from _field(winner, game, run.command("validate"))
        yield from _populations(game)
        yield from _own_kind(game)
        yield from _weaknesses(game, run.command("explain"))
    if not run.sandboxed:
        text = "Candidates could read the evaluator and change files. Read the code for tricks."
        yield Card("caution", "The sandbox was off", text)
    for gap in run.sandbox_gaps:
        yield Card("caution", "The sandbox had a gap", gap)


def _replay(replay: Replay) -> Card:
    if replay.error:
        return Card("caution", "It failed in the plain replay", replay.error)
    how = "Played again with a fresh program for each match and no shortcut, it scores"
    if replay.agrees:
        return Card("good", "The plain replay agrees", f"{how} the same.")
    text = f"{how} {figure(replay.plain)}, not {figure(replay.usual)}. The plain score stands."
    return Card("caution", "The plain replay gives another score", text)


def _margin(one: Score, other: Score) -> float | None:
    """Half the 95% interval of their difference, paired if both met the same seeds or cases."""
    if one.fresh and other.fresh and len(one.scores) == len(other.scores) > 1:
        return RunMean.of([a - b for a, b in zip(one.scores, other.scores, strict=True)]).margin
    if one.margin is None or other.margin is None:
        return None
    return math.hypot(one.margin, other.margin)


def _unfinished(run: RunPage) -> Card:
    if run.stage == "going":
        advice = "Fresh seeds are played when the search ends."
        command = "" if run.refresh else run.command("status")
    elif run.stage == "stopped" and run.iterations < run.max_iterations:
        advice = f"To go on to {counted(run.max_iterations, 'iteration')}, then fresh seeds:"
        command = run.command("resume")
    else:
        advice, command = "To end the run here, and score its winner on fresh seeds:", _close(run)
    return Card("caution", "It has no fresh score yet", f"{_BIASED} {advice}", command)


def _close(run: RunPage) -> str:
    """The command that makes no further child, and does the run's closing work."""
    return run.command("resume", "-i", str(run.iterations))


def _freshness(winner: Winner) -> Card:
    fresh, search = winner.fresh_score, winner.search_score
    if fresh is None:
        text = f"{_BIASED} The evaluator takes no seed, or evaluator.fresh_seeds is 0."
        return Card("open", "Not scored on fresh seeds", text)
    if fresh.mean is None or search.mean is None:
        return Card("caution", "It failed on fresh seeds", f"{_BIASED} The error: {fresh.error}")
    text = (
        f"{figure(fresh.mean)} on {counted(fresh.seeds, 'seed')} that the search never saw, "
        f"against {figure(search.mean)} in the search."
    )
    drop = search.mean - fresh.mean
    if drop > (_margin(fresh, search) or fresh.margin or 0) + 1e-12:
        return Card("caution", "It scores less on fresh seeds", f"{text} Quote the first.")
    return Card("good", "The score holds on fresh seeds", text)


def _lead(board: Scoreboard, where: str = "") -> Card | None:
    score, rival = board.winner, board.best("baseline", "initial")
    if score.mean is None:
        return Card("caution", f"It fails{where}", score.error or "")
    if not rival or not rival.fresh or not score.fresh:
        return None
    who = f"the {board.source}'s best" if rival.role == "baseline" else "the best initial program"
    who += where
    lead, margin = score.mean - (rival.mean or 0), _margin(score, rival)
    text = f"{figure(abs(lead))} {'ahead of' if lead >= 0 else 'behind'} {rival.name}"
    if margin is None:
        return Card("open", f"Not told apart from {who}", f"{text}, with no interval.")
    text += f", with a 95% margin of {figure(margin)}."
    if abs(lead) <= margin:
        return Card("caution", f"No clear lead over {who}", text)
    if lead < 0:
        return Card("caution", f"It is behind {who}", text)
    return Card("good", f"It beats {who}", text)


def _ranks(game: Dilemma, validate: str) -> Iterator[Card]:
    if not (ranks := game.validation):
        text = "To rank this code in a round robin, also under other conditions:"
        yield Card("open", "Not validated", text, validate)
        return
    own, players = ranks.configured, game.players
    yield Card(
        "good" if own.rank == 1 else "caution",
        f"Rank {own.rank} of {players} in a round robin",
        f"{figure(own.score)} points per turn over {counted(ranks.repetitions, 'repetition')}. "
        f"The best of the others is {own.rival.name}, with {figure(own.rival.score)}.",
    )
    for condition, error in ranks.failures.items():
        yield Card("caution", f"It fails with {condition}", error)
    if ranks.conditions:
        holds = _near_top(ranks.conditions, players) and not ranks.failures
        listed = "; ".join(f"{each.name}: rank {each.rank}" for each in ranks.conditions)
        title = "It holds up" if holds else "It falls back"
        text = f"{listed[0].upper()}{listed[1:]}."
        yield Card("good" if holds else "caution", f"{title} under other conditions", text)


def _near_top(placings: Iterable[Ranked], players: int) -> bool:
    return all(each.rank <= max(1, TOP_SHARE * players) for each in placings)


def _field(winner: Winner, game: Dilemma, validate: str) -> Iterator[Card]:
    if game.self_play:
        text = "It is earned against this run's own initial programs and champions, who change."
        yield Card("open", "The rating is relative", text)
    elif winner.final and "unseen" not in winner.strangers:
        text = "The run has no score against unseen opponents. This adds one:"
        yield Card("open", "It may be fitted to this field", text, validate)


def _populations(game: Dilemma) -> Iterator[Card]:
    if found := game.populations:
        title = f"Rank {found.invader.rank} as invader, {found.resister.rank} as resister"
        holds = _near_top((found.invader, found.resister), game.players)
        text = (
            f"Of {game.players} strategies, in a Moran process of {found.size}. "
            "A high payoff need not make a strategy spread, nor keep others out."
        )
        yield Card("good" if holds else "caution", title, text)


def _weaknesses(game: Dilemma, explain: str) -> Iterator[Card]:
    # A slow winner's page may lack some that `validate` had the time for.
    sources = (it.checks for it in (game.explanation, game.validation) if it)
    checks = max(sources, key=len, default=[])
    for check in checks:
        yield Card("good" if check.passed else "caution", check.title, check.text)
    if len(checks) < 2:
        text = "To try it at other lengths, under noise and against a best response:"
        yield Card("open", "It may be fragile", text, explain)


def _own_kind(game: Dilemma) -> Iterator[Card]:
    """Two copies fall out if they earn nearer to mutual defection than to mutual cooperation."""
    if not (earned := {each.noise: each.score for each in game.against_itself}):
        return
    reward, _, _, punishment = game.payoffs
    listed = ", and ".join(
        f"{figure(points, 2)} {f'with {percent(noise)}' if noise else 'without'} noise"
        for noise, points in earned.items()
    )
    text = f"Against a copy it earns {listed}. Mutual cooperation pays {reward:g} a turn."
    sour = [noise for noise, points in earned.items() if points < (reward + punishment) / 2]
    if sour:
        yield Card("caution", f"It falls out with itself{' under noise' * (min(sour) > 0)}", text)
    else:
        yield Card("good", "It gets on with itself", text)
