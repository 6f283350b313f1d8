"""A player's payoff over match lengths and levels of noise, beside the library's best at each."""

from collections.abc import Iterator

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.explaining.findings import Circumstance, mean_and_error
from openevolve_lite.ipd.explaining.panel import Panel
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.validation import race

LENGTHS = (10, 20, 50, 100, 200, 500, 1000)
NOISES = (0, 0.01, 0.02, 0.05, 0.1)


def usual_length(rules: Rules) -> int:
    """The configured length, or the mean of a random one, but no more than the longest here."""
    turns = float(rules.turns or np.inf)
    if chance := rules.prob_end:
        turns = (1 - (1 - chance) ** turns) / chance
    return round(min(turns, LENGTHS[-1]))


def grid(rules: Rules) -> list[tuple[int, float]]:
    """Each condition's length and noise: the usual ones, and then those that change just one."""
    turns, noise = usual_length(rules), rules.noise
    changed = [(each, noise) for each in LENGTHS] + [(turns, each) for each in NOISES]
    return list(dict.fromkeys([(turns, noise), *changed]))


def conditions(player: Player, usual: Panel) -> Iterator[Circumstance]:
    for turns, noise in grid(usual.objective.setup.game):
        panel = usual.under(turns, noise)
        name, best = _librarys_best(panel)
        found = Circumstance(turns=turns, noise=noise, library_best=best, library_best_name=name)
        try:
            found.score, found.standard_error = mean_and_error(panel.scores(player).by_seed)
        except CandidateError as error:
            found.error = str(error)
        yield found


def _librarys_best(panel: Panel) -> tuple[str, float]:
    rules = panel.objective.setup.game.rules
    defined = [each for each in library.short_run_time() if library.is_defined(each, rules)]
    finalists = (defined[at] for at in race.finalists(defined, panel.objective))
    scores = {each.name: float(panel.scores(each).by_seed.mean()) for each in finalists}
    return max(scores.items(), key=lambda each: each[1])
