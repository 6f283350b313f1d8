from concurrent.futures import Future
from statistics import fmean

import pytest
from reference import MIXED, SEEDS, evaluate, player_file, tournament

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd import task
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import read_entry
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import checks, field_scores

pytestmark = pytest.mark.slow

GAME = {"opponents": MIXED, "turns": 30, "unseen_opponents": 10}
GRADUAL = SEEDS / "seed3.py"


class InProcess:
    """A pool that counts the rows of the round robin that it is given."""

    rows = 0

    def submit(self, job, *arguments):
        future = Future()
        try:
            future.set_result(job(*arguments))
        except CandidateError as error:
            future.set_exception(error)
        return future

    def map(self, job, items):
        for item in items:
            self.rows += 1
            yield job(item)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def _few_own_matches_and_a_small_library(monkeypatch):
    """The cache is each test's own, so the library's best would be searched for in every one."""
    monkeypatch.setattr(field_scores, "OWN_MATCHES", 8)
    monkeypatch.setattr(
        library, "short_run_time", lambda: [*map(library.find, ["Defector", "Grudger"])]
    )


def validate(path=GRADUAL, seed=1, repetitions=1, robustness=False, initial=(), **game):
    """The validation, and whether it played the field against itself."""
    pool, setup = InProcess(), Setup.of({"game": GAME | game})
    entry, *others = (read_entry(str(each)) for each in (path, *initial))
    found = checks.validate(
        entry, setup, seed, repetitions, pool, lambda *_: None, robustness, others
    )
    return found, pool.rows > 0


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
    found, _ = validate(**game)
    names, scores = zip(*axelrods_standings(**game), strict=True)
    assert tuple(each.name for each in found.standings) == names
    assert [each.score for each in found.standings] == pytest.approx(scores, abs=1e-9)
    assert names[found.rank - 1] == "seed3"
    assert found.score == pytest.approx(scores[found.rank - 1], abs=1e-9)


def test_the_other_conditions_are_round_robins_too():
    found, _ = validate(robustness=True)
    assert [each.name for each in found.conditions] == ["noise", "unknown length"]
    changes = ({"noise": 0.05}, {"turns": None, "prob_end": 1 / 30})
    for condition, game in zip(found.conditions, changes, strict=True):
        table = axelrods_standings(**game)
        assert table[condition.rank - 1] == ("seed3", pytest.approx(condition.score))
        assert condition.rival.name == next(name for name, _ in table if name != "seed3")


def test_a_failure_in_another_condition_costs_only_that_condition(tmp_path):
    path = player_file(tmp_path, 'assert self.match_attributes["length"] == 30\nreturn C')
    found, _ = validate(path, robustness=True)
    assert found.standings == validate(path)[0].standings
    assert [each.name for each in found.conditions] == ["noise"]
    assert "AssertionError" in found.failures["unknown length"]


def test_the_fields_own_matches_are_played_once():
    first, played = validate()
    assert played
    assert validate() == (first, False)
    assert not validate(SEEDS / "seed1.py")[1]


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"repetitions": 2},
        {"noise": 0.1},
        {"payoffs": {"reward": 4}},
        {"excluded_opponents": ["Random"]},
        {"opponents": MIXED[::-1]},
    ],
)
def test_other_terms_are_played_anew(change):
    validate()
    assert validate(**change)[1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not an archive",
        lambda data: data[: len(data) // 2],
        lambda data: data[:70] + bytes(40) + data[110:],
        lambda data: data[:70] + b"\xff" * 40 + data[110:],
    ],
)
def test_a_damaged_cache_is_replaced(damage, cache):
    first, _ = validate()
    [file] = cache.glob("*/round-robin*.z")
    file.write_bytes(damage(file.read_bytes()))
    assert validate() == (first, True)
    assert validate() == (first, False)


def test_a_cache_of_another_shape_is_replaced(cache):
    first, _ = validate()
    [file] = cache.glob("*/round-robin*.z")
    validate(repetitions=2)
    next(each for each in cache.glob("*/round-robin*.z") if each != file).replace(file)
    assert validate() == (first, True)


def test_an_unwritable_cache_costs_only_time(cache):
    cache.write_text("a file where the folder should be")
    first, _ = validate()
    assert validate() == (first, True)


def test_the_search_never_meets_held_out_opponents_and_validation_does():
    game = {"opponents": ["Tit For Tat", "Defector", "Cooperator", "Alternator", "Grudger"]}
    unseen = field_of(Setup.of({"game": game | {"holdout": 0.4}})).held_out
    everyone = evaluate(GRADUAL, **GAME | game).cases
    searched = evaluate(GRADUAL, **GAME | game, holdout=0.4).cases
    assert len(unseen) == 2
    assert searched == {name: score for name, score in everyone.items() if name not in unseen}
    found, _ = validate(holdout=0.4, **game)
    assert found.standings == validate(**game)[0].standings
    [condition] = found.conditions
    assert condition.score == pytest.approx(sum(everyone[name] for name in unseen) / 2)


def test_it_is_set_beside_its_initial_programs_and_the_library_on_unseen_opponents(tmp_path):
    initial = [SEEDS / "seed1.py", player_file(tmp_path, "return 1 / 0")]
    found = validate(initial=initial)[0].unseen
    assert found.score == fmean(task.examine(str(GRADUAL), [5], {"game": GAME})["unseen"])
    [mirror] = found.initial_programs
    same = validate("Tit For Tat")[0].unseen
    assert (mirror.name, mirror.score) == ("seed1", pytest.approx(same.score, abs=0.02))
    assert (found.measure, found.library_best.name) == ("payoff per turn", "Grudger")


def test_a_failure_on_unseen_opponents_or_against_itself_costs_only_that(tmp_path):
    path = player_file(tmp_path, "assert opponent.history[:1] != [D]\nreturn D")
    found, _ = validate(path, opponents=["Grudger", "Cooperator"], unseen_opponents=100)
    assert (found.rank, found.unseen.score, found.populations) == (1, None, None)
    assert set(found.failures) == {
        "unseen opponents",
        "a copy of itself",
        "a copy of itself and noise",
    }


def test_noise_shows_what_forgiving_is_worth_against_ones_own_kind():
    calm, noisy = validate("Grudger")[0].against_itself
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
    found = validate(**game)[0].populations
    ranked = getattr(found, role)
    assert ranked.score == pytest.approx(ours)
    assert ranked.rank == 1 + sum(each > ours for each in scores.values())
    best = max(scores, key=scores.get)
    assert (ranked.rival.name, ranked.rival.score) == (best, pytest.approx(scores[best]))
    assert task.standing(str(GRADUAL), {"game": game})["populations"] == found.model_dump()


def test_negative_payoffs_give_no_rank_in_populations():
    found, _ = validate(payoffs={"sucker": -1})
    assert found.populations is None
    assert found.against_itself[0].score == 3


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
    assert task.examine(str(GRADUAL), [0], config)["held_out"] == [
        pytest.approx(fmean(cases[name] for name in names))
    ]
    assert set(task.examine_baselines([0], config)) == {"unseen", "held_out"}
