"""Puts an explanation together. Work is counted in turns, so that it repeats on any machine."""

import math
import time
from collections.abc import Callable, Iterator

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.engine import play
from openevolve_lite.ipd.explaining import checks, curves, response, worth
from openevolve_lite.ipd.explaining.findings import Explanation, Part, WorstOpponent, mean_and_error
from openevolve_lite.ipd.explaining.knockouts import knockouts
from openevolve_lite.ipd.explaining.panel import Panel
from openevolve_lite.ipd.objectives import moran
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.players.player import Player, kernel_of
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation.findings import Check

# The turns for one score, and for the whole search for a best response.
COMPILED, INTERPRETED = (250_000, 4_000_000), (100_000, 600_000)


def explain(
    entry: Entry,
    setup: Setup,
    seed: int = 0,
    *,
    brief: bool = False,
    with_parts: bool = True,
    seconds: float = math.inf,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> Explanation:
    """Raises CandidateError if the player fails under the configured rules.

    A `brief` one plays half the turns, and tries no part in long or noisy matches. Any stops
    early, with the findings so far, once it has taken so many `seconds`.
    """
    deadline, setup = time.monotonic() + seconds, setup.without_rivals
    player = as_player(entry, setup.sandbox, setup.evaluator.timeout)
    effort = COMPILED if kernel_of(player, setup.game.rules) else INTERPRETED
    a_score, a_search = (turns // 2 for turns in effort) if brief else effort
    # A part's standard error needs two seeds.
    usual = Panel(objective_of(setup), seed, a_score, least=2 if with_parts else 1)
    whole = usual.scores(player)
    score, error = mean_and_error(whole.by_seed)
    found = Explanation(
        name=entry.name,
        measure=usual.objective.score_name,
        score=score,
        standard_error=error,
        seed=seed,
        seeds=len(usual),
    )
    cuts = knockouts(entry) if with_parts else []

    def steps() -> Iterator[None]:
        _attack(found, player, usual, a_search, deadline)
        yield
        conditions = []
        for condition in curves.conditions(player, usual):
            conditions.append(condition)
            yield
        found.conditions = conditions
        found.checks.append(checks.fragility(conditions, setup.game.payoffs))
        for part in (
            worth.parts(player, cuts, usual, whole, 0 if brief else a_score) if cuts else ()
        ):
            if isinstance(part, Part):
                found.parts.append(part)
            else:
                found.needed.append(part)
            yield

    total = 1 + len(curves.grid(setup.game)) + len(cuts)
    for done, _ in enumerate(steps(), 1):
        advance(done, total)
        if time.monotonic() > deadline and done < total:
            return found
    found.complete = True
    return found


def _attack(found: Explanation, player: Player, usual: Panel, turns: int, deadline: float) -> None:
    """Adds the findings of a fixed length without noise, under which a script means something."""
    objective = usual.under(curves.usual_length(usual.objective.setup.game), 0).objective
    [matches] = objective.matches(usual.seed).values()
    try:
        met = play(player, matches)
        ours, theirs = (met.by_opponent(it).mean(-1) for it in (met.payoffs, response.earned(met)))
        at = min(range(len(ours)), key=lambda at: (ours[at], -theirs[at]))
        name = matches.opponents.names[at]
        found.worst_opponent = WorstOpponent(name=name, payoff=theirs[at], leaves=ours[at])
        own = found.against_itself = moran.own_payoff(player, matches.rules, usual.seed)
        if best := response.best_response(player, met, turns, usual.seed, deadline):
            found.best_response = best
            found.checks.append(checks.exploitability(best, own, matches.rules.payoffs))
    except CandidateError as error:
        found.checks.append(Check(passed=False, title="It can be made to fail", text=str(error)))
