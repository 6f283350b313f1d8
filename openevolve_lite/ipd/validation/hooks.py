"""The evaluator's hooks for the closing of a run. See docs/reference/evaluators.md."""

from collections.abc import Sequence
from pathlib import Path

from openevolve_lite.ipd.game import MIRRORED
from openevolve_lite.ipd.objectives import fitness, scoring
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.ipd.settings import Config, Setup
from openevolve_lite.ipd.validation import unseen, yardsticks
from openevolve_lite.ipd.validation.field_scores import field_scores, own_payoff
from openevolve_lite.ipd.validation.field_table import FieldTable

# By a name, a score for each seed.
NamedScores = dict[str, list[float]]


def baselines(seeds: Sequence[int], config: Config = None) -> NamedScores:
    """The field's best player, scored as a candidate on these seeds. Self-play has no field."""
    setup = Setup.of(config)
    if setup.search.hall_of_fame:
        return {}
    return yardsticks.fields_best(setup, objective_of(setup), seeds)


def examine(program_path: str, seeds: Sequence[int], config: Config = None) -> NamedScores:
    """A program's scores against opponents that the search never met, by the name of the exam."""
    setup, entry = Setup.of(config), read_file(Path(program_path))
    exams = {"unseen": unseen.scores(entry, setup)}
    if judge := _on_held_out(setup):
        candidate = as_player(entry, setup.sandbox, setup.evaluator.timeout)
        exams["held_out"] = [scoring.bare_score(candidate, judge, seed) for seed in seeds]
    return exams


def examine_baselines(seeds: Sequence[int], config: Config = None) -> dict[str, NamedScores]:
    """For each exam, the best known player: the library's if unseen, the field's if held out."""
    setup = Setup.of(config)
    exams = {"unseen": yardsticks.librarys_best_on_unseen(setup)}
    if judge := _on_held_out(setup):
        exams["held_out"] = yardsticks.fields_best(setup, judge, seeds)
    return exams


def standing(program_path: str, config: Config = None) -> dict[str, object]:
    """A program's ranks as invader and as resister, and who is who in the field."""
    setup, entry = Setup.of(config), read_file(Path(program_path))
    if setup.search.hall_of_fame:
        return {}
    field, game = field_of(setup), setup.game
    counts = FieldTable(setup, len(field), game.rules, 0, 1).newcomer(entry)[:, 0]
    ranks = field_scores(setup).place(
        [entry.name, *field.names],
        own_payoff(as_player(entry, setup.sandbox, setup.evaluator.timeout), game.rules, 0),
        fitness.per_turn(counts, game.payoffs),
        fitness.per_turn(counts[:, MIRRORED], game.payoffs),
        game,
    )
    return {
        "players": 1 + len(field),
        "populations": ranks and ranks.model_dump(),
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
