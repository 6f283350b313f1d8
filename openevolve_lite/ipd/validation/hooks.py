"""The evaluator's hooks for the closing of a run. See docs/reference/evaluators.md."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from openevolve_lite.errors import WorkError
from openevolve_lite.ipd.engine import is_plain
from openevolve_lite.ipd.objectives import moran, scoring
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.ipd.settings import Config, Setup
from openevolve_lite.ipd.validation import race, ranking, unseen
from openevolve_lite.ipd.validation.round_robin import FieldTable

# By a name, some scores. Their mean is the result, and their spread gives its standard error.
NamedScores = dict[str, list[float]]

# With more opponents than this that are not compiled, a round robin is left to `validate`.
_MOST_OBJECTS = 25


def baselines(seeds: Sequence[int], config: Config = None) -> NamedScores:
    """The field's best player, scored as a candidate on these seeds. Self-play has no field."""
    setup = Setup.of(config)
    if setup.search.hall_of_fame:
        return {}
    judge, players = objective_of(setup), field_of(setup).players
    return race.best(players, judge, lambda it: [scoring.bare_score(it, judge, s) for s in seeds])


def examine(program_path: str, seeds: Sequence[int], config: Config = None) -> NamedScores:
    """A program's scores against opponents that the search never met, by the name of the exam."""
    setup, entry = Setup.of(config), read_file(Path(program_path))
    exams = {"unseen": unseen.scores(entry, setup)}
    if judge := _on_held_out(setup):
        candidate = as_player(entry, setup.sandbox, setup.evaluator.timeout)
        exams["held_out"] = unseen.by_opponent(candidate, judge, seeds)
    return exams


def examine_baselines(seeds: Sequence[int], config: Config = None) -> dict[str, NamedScores]:
    """For each exam, the player that does best in it: the library's, or if held out the field's."""
    setup = Setup.of(config)
    exams = {"unseen": unseen.librarys_best(setup)}
    if judge := _on_held_out(setup):
        players = field_of(setup).players
        exams["held_out"] = race.best(
            players, judge, lambda it: unseen.by_opponent(it, judge, seeds)
        )
    return exams


def standing(program_path: str, config: Config = None) -> dict[str, object]:
    """A program's ranks as invader and as resister, and who is who in the field."""
    setup, entry = Setup.of(config), read_file(Path(program_path))
    if setup.search.hall_of_fame:
        return {}
    field, rules, ranks = field_of(setup), setup.game.rules, None
    objects = len(field) if is_plain() else sum(field.kernels(rules).blueprints == 0)
    if moran.has_fitness(setup.game) and objects <= _MOST_OBJECTS:
        player = as_player(entry, setup.sandbox, setup.evaluator.timeout)
        # One opponent may fail against another, which is no reason to stop a run.
        with suppress(WorkError):
            own = moran.own_payoff(player, rules, 0, ranking.OWN_MATCHES)
            payoffs = FieldTable(setup, rules, 0, 1).payoffs(entry)
            ranks = ranking.in_populations(entry.name, own, payoffs, setup).model_dump()
    return {
        "players": 1 + len(field),
        "populations": ranks,
        # A file counts as stochastic whatever it does, so only the library's are known.
        "random": [
            each.name
            for each in field.players
            if each.stochastic and isinstance(each, library.LibraryPlayer)
        ],
        "held_out": field.part(held_out=True).names,
    }


def _on_held_out(setup: Setup) -> Objective | None:
    if not setup.game.holdout or setup.search.hall_of_fame:
        return None
    others = field_of(setup).part(held_out=True)
    return objective_of(setup).against(others) if others else None
