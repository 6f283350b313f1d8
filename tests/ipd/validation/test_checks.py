import dataclasses
from statistics import fmean, stdev
from unittest import mock

import numpy as np
import pytest
from reference import MIXED, SEEDS, evaluate, player_file, tournament

from openevolve_lite.errors import WorkError
from openevolve_lite.ipd import task
from openevolve_lite.ipd.engine import Opponents
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import read_entry
from openevolve_lite.ipd.settings import OpponentFile, Setup
from openevolve_lite.ipd.validation import checks, race, ranking, round_robin, unseen

pytestmark = pytest.mark.slow

GAME = {"opponents": MIXED, "turns": 30, "unseen_opponents": 10}
GRADUAL = SEEDS / "seed3.py"


@pytest.fixture(autouse=True)
def _few_own_matches(monkeypatch):
    monkeypatch.setattr(ranking, "OWN_MATCHES", 8)


def validate(path=GRADUAL, seed=1, repetitions=1, robustness=False, initial=(), **game):
    entry, *others = (read_entry(str(each)) for each in (path, *initial))
    setup = Setup.of({"game": GAME | game})
    return checks.validate(entry, setup, seed, repetitions, robustness, others)


def axelrods_standings(repetitions=1, **game):
    results = tournament(GRADUAL, 1, GAME | game | {"repetitions": repetitions}, round_robin=True)
    return [(row.Name.replace("Evolvo", "seed3"), row.Median_score) for row in results.summarise()]


@pytest.mark.parametrize(
    "game",
    [
        {"repetitions": 3},
        {"repetitions": 2, "noise": 0.1},
        {"repetitions": 3, "turns": None, "prob_end": 0.1},
        {"hide_length": True, "payoffs": {"reward": 4, "temptation": 7}},
    ],
)
def test_ranking_and_scores_are_axelrods(game):
    found = validate(**game)
    names, scores = zip(*axelrods_standings(**game), strict=True)
    assert tuple(each.name for each in found.standings) == names
    assert [each.score for each in found.standings] == pytest.approx(scores, abs=1e-9)
    assert names[found.rank - 1] == "seed3"
    assert found.score == pytest.approx(scores[found.rank - 1], abs=1e-9)


def test_the_other_conditions_are_round_robins_too():
    found = validate(robustness=True)
    assert [each.name for each in found.conditions] == ["noise", "unknown length"]
    changes = ({"noise": 0.05}, {"turns": None, "prob_end": 1 / 30})
    for condition, game in zip(found.conditions, changes, strict=True):
        table = axelrods_standings(**game)
        assert table[condition.rank - 1] == ("seed3", pytest.approx(condition.score))
        assert condition.rival.name == next(name for name, _ in table if name != "seed3")


def test_a_failure_in_another_condition_costs_only_that_condition(tmp_path):
    path = player_file(tmp_path, 'assert self.match_attributes["length"] == 30\nreturn C')
    found = validate(path, robustness=True)
    assert found.standings == validate(path).standings
    assert [each.name for each in found.conditions] == ["noise"]
    assert "AssertionError" in found.failures["unknown length"]


def test_a_file_in_the_field_meets_the_luck_of_its_place(tmp_path):
    """Its row is played first and from the other seat, which must change no match."""
    code = "return D if opponent.defections else C"
    file = OpponentFile.of(read_entry(str(player_file(tmp_path, code, name="Grudger"))))
    game = {"noise": 0.1, "repetitions": 2}
    found = validate(opponents=["Random", "GTFT", file, "First by Joss"], **game)
    # A file takes a seed, as a library player that may use chance does.
    twin = dataclasses.replace(library.find("Grudger"), stochastic=True)
    setup = Setup.of({"game": GAME | game})
    field = Opponents.equal(
        [*map(library.find, ["Random", "GTFT"]), twin, library.find("First by Joss")]
    )
    with mock.patch.object(round_robin, "field_of", lambda _: field):
        payoffs = round_robin.FieldTable(setup, setup.game.rules, 1, 2).payoffs(
            read_entry(str(GRADUAL))
        )
    scores = ranking.round_robin_scores(payoffs, np.ones(5))
    assert [each.score for each in found.standings] == pytest.approx(sorted(scores, reverse=True))


def test_an_opponent_that_fails_in_the_field_stops_a_validation_but_no_run(tmp_path):
    path = player_file(tmp_path, "assert opponent.history[:1] != [D]\nreturn C", name="timid")
    game = GAME | {"opponents": ["Defector", OpponentFile.of(read_entry(str(path)))]}
    with pytest.raises(WorkError, match="timid against Defector failed"):
        validate(**game)
    assert task.standing(str(GRADUAL), {"game": game})["populations"] is None


def test_the_search_never_meets_held_out_opponents_and_validation_does():
    game = {"opponents": ["Tit For Tat", "Defector", "Cooperator", "Alternator", "Grudger"]}
    held = field_of(Setup.of({"game": game | {"holdout": 0.4}})).held_out
    everyone = evaluate(GRADUAL, **GAME | game).cases
    searched = evaluate(GRADUAL, **GAME | game, holdout=0.4).cases
    assert len(held) == 2
    assert searched == {name: score for name, score in everyone.items() if name not in held}
    found = validate(holdout=0.4, **game)
    assert found.standings == validate(**game).standings
    [condition] = found.conditions
    assert condition.score == pytest.approx(sum(everyone[name] for name in held) / 2)


def test_it_is_set_beside_its_initial_programs_and_the_library_on_unseen_opponents(tmp_path):
    initial = [SEEDS / "seed1.py", player_file(tmp_path, "return 1 / 0")]
    found = validate(initial=initial).unseen
    assert found.score == fmean(task.examine(str(GRADUAL), [5], {"game": GAME})["unseen"])
    [mirror] = found.initial_programs
    same = validate("Tit For Tat").unseen
    assert (mirror.name, mirror.score) == ("seed1", pytest.approx(same.score, abs=0.02))
    assert (found.measure, found.sample) == ("payoff per turn", generated.VERSION)
    best = validate(found.library_best.name).unseen
    assert (best.score, best.lead_standard_error) == (found.library_best.score, 0)
    assert found.lead_standard_error > 0


def test_the_spread_of_an_exam_is_that_of_its_opponents():
    """No seed changes these matches, so the spread of seeds would be nothing."""
    listed = [{"name": "Cooperator", "weight": 3}, "Defector"]
    judge = objective_of(Setup.of({"game": {"opponents": listed}}))
    scores = unseen.by_opponent(library.find("Defector"), judge, [1, 2])
    assert (fmean(scores), stdev(scores) / 2**0.5) == pytest.approx((4, 1.5))


def test_a_race_finds_the_best_of_the_whole_library():
    judge, players = objective_of(Setup.of({"game": {"turns": 40}})), library.short_run_time()
    scores = {each.name: [scoring.bare_score(each, judge, 0)] for each in players}
    found = race.best(players, judge, lambda each: scores[each.name])
    assert list(found.values()) == [max(scores.values())]


def test_a_failure_on_unseen_opponents_or_against_itself_costs_only_that(tmp_path):
    path = player_file(tmp_path, "assert opponent.history[:1] != [D]\nreturn D")
    found = validate(path, opponents=["Grudger", "Cooperator"], unseen_opponents=100)
    assert (found.rank, found.unseen.score, found.populations) == (1, None, None)
    assert set(found.failures) == {
        "unseen opponents",
        "a copy of itself",
        "a copy of itself and noise",
    }


def test_noise_shows_what_forgiving_is_worth_against_ones_own_kind():
    calm, noisy = validate("Grudger").against_itself
    assert (calm.noise, calm.score, noisy.noise) == (0, 3, 0.05)
    others = {each.name: each.score for each in noisy.others}
    assert 1 < noisy.score < others["Tit For Tat"] < others["GTFT: 0.33"] < 3


@pytest.mark.parametrize(("role", "objective"), [("invader", "invade"), ("resister", "resist")])
def test_a_rank_in_populations_is_by_the_objectives_score(role, objective):
    listed = ["Tit For Tat", "Alternator", "Prober", {"name": "Defector", "weight": 2}]
    game = GAME | {"opponents": listed, "population": 6}
    setup = Setup.of({"game": game | {"objective": objective}})
    scores = {
        each.name: scoring.score(each, setup, 0).metrics["combined_score"]
        for each in field_of(setup).players
    }
    ours = evaluate(GRADUAL, objective=objective, **game).metrics["combined_score"]
    found = validate(**game).populations
    ranked = getattr(found, role)
    assert ranked.score == pytest.approx(ours)
    assert ranked.rank == 1 + sum(each > ours for each in scores.values())
    best = max(scores, key=scores.get)
    assert (ranked.rival.name, ranked.rival.score) == (best, pytest.approx(scores[best]))
    assert task.standing(str(GRADUAL), {"game": game})["populations"] == found.model_dump()


def test_negative_payoffs_give_a_rank_in_populations_only_with_an_intensity():
    found = validate(payoffs={"sucker": -1})
    assert found.populations is None
    assert found.against_itself[0].score == 3
    game = {"payoffs": {"sucker": -1}, "selection_intensity": 0.5, "opponents": MIXED[2:4]}
    ours = evaluate(GRADUAL, objective="invade", **GAME | game).metrics["combined_score"]
    assert validate(**game).populations.invader.score == pytest.approx(ours)


def test_the_baseline_is_the_fields_best_player():
    game = {"opponents": ["Cooperator", "Defector", "Alternator"], "turns": 10}
    assert task.baselines([1, 2], {"game": game}) == {"Defector": pytest.approx([3, 3])}


@pytest.mark.parametrize("objective", ["robust", "invade", "resist"])
def test_the_baseline_is_the_best_by_the_objective(objective):
    config = {
        "game": GAME
        | {"objective": objective, "opponents": [*MIXED[2:4], "Handshake", "Grudger", "Prober"]}
    }
    setup = Setup.of(config)
    scores = [scoring.score(each, setup, 1) for each in field_of(setup).players]
    [found] = task.baselines([1], config).values()
    assert found == [max(each.metrics["combined_score"] for each in scores)]


def test_a_closing_scores_the_winner_on_the_held_out_opponents():
    game = GAME | {"opponents": ["Tit For Tat", "Defector", "Cooperator", "Alternator"]}
    config, cases = {"game": game | {"holdout": 0.5}}, evaluate(GRADUAL, **game).cases
    names = task.standing(str(GRADUAL), config)["held_out"]
    found = task.examine(str(GRADUAL), [0], config)["held_out"]
    assert found == pytest.approx([cases[name] for name in names])


def test_the_held_out_baseline_is_the_best_against_those_opponents():
    listed = ["Tit For Tat", "Defector", "Cooperator", "Grudger", "Gradual", "Fool Me Once"]
    for holdout_seed in range(6):
        config = {
            "game": GAME | {"opponents": listed, "holdout": 0.2, "holdout_seed": holdout_seed}
        }
        [name] = field_of(Setup.of(config)).held_out
        scores = [score_against(each, name) for each in listed]
        assert list(task.examine_baselines([0], config)["held_out"].values()) == [[max(scores)]]


def score_against(player, opponent):
    judge = objective_of(Setup.of({"game": GAME | {"opponents": [opponent]}}))
    return scoring.bare_score(library.find(player), judge, 0)
