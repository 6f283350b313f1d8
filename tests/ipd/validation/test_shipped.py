"""The results that ship with the package. If one of these fails, run benchmarks/shipped.py."""

import runpy

import numpy as np
import pytest
from reference import SEEDS

from openevolve_lite.ipd.game import MIRRORED
from openevolve_lite.ipd.objectives import fitness, moran, scoring
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import cache, field_scores, unseen, yardsticks
from openevolve_lite.ipd.validation.field_table import FieldTable

RECIPES = [field_scores.recipe, yardsticks.finalists_recipe, yardsticks.unseen_recipe]


def game(**settings):
    return Setup.of({"game": settings})


def test_each_shipped_objective_finds_its_results_for_the_default_game():
    recipes = runpy.run_path(str(SEEDS.parent / "benchmarks/shipped.py"))["recipes"]()
    assert [getattr(each.shipped(), "shape", None) for each in recipes] == [
        each.shape for each in recipes
    ]


@pytest.mark.parametrize("recipe", RECIPES)
def test_they_are_used_for_no_other_game(recipe, monkeypatch):
    assert recipe(game(payoffs={"reward": 3.0}, holdout=0.2)).shipped() is not None
    monkeypatch.setattr(library, "require_defined", lambda *_: None)
    for change in (
        {"turns": 199},
        {"noise": 0.01},
        {"prob_end": 0.01},
        {"hide_length": True},
        {"payoffs": {"reward": 4}},
        {"population": 11},
    ):
        assert recipe(game(**change)).shipped() is None
    monkeypatch.setattr(cache.metadata, "version", lambda name: "0")
    assert recipe(game()).shipped() is None


def test_they_are_used_for_no_other_opponents(monkeypatch):
    heavy = game(extra_opponents=[{"name": "Grudger", "weight": 2}])
    for setup in (heavy, game(excluded_opponents=["Grudger"]), game(opponents=["Grudger"])):
        assert field_scores.recipe(setup).shipped() is None
        assert yardsticks.finalists_recipe(setup).shipped() is None
    assert yardsticks.unseen_recipe(game(unseen_opponents=399)).shipped() is None
    monkeypatch.setattr(generated, "VERSION", generated.VERSION + 1)
    assert yardsticks.unseen_recipe(game()).shipped() is None


@pytest.mark.slow
def test_the_first_players_row_of_the_round_robin_replays():
    setup, table = game(), field_scores.field_scores(game())
    field, rules = field_of(setup), setup.game.rules
    counts = FieldTable(setup, len(field), rules, 0, 1).row(0)[:, 0]
    [own] = moran.own_payoffs(field.players[:1], rules)
    ours, theirs = (fitness.per_turn(each, rules.payoffs) for each in (counts, counts[:, MIRRORED]))
    ours, theirs = np.append(own, ours), np.append(own, theirs)
    found = table.place(["again", *field.names], own, ours, theirs, setup.game)
    assert (own, ours.mean(), found.invader.score, found.resister.score) == pytest.approx(
        (table.own[0], table.payoff[0], table.invader[0], table.resister[0])
    )


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["field", "invade"])
def test_the_librarys_best_unseen_score_replays(objective):
    setup = game(objective=objective)
    [(name, scores)] = yardsticks.librarys_best_on_unseen(setup).items()
    again = scoring.bare_score(library.find(name), unseen.objective(setup), unseen.SEEDS[0])
    assert again == pytest.approx(scores[0], abs=1e-9)
