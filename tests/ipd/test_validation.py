from concurrent.futures import Future

import pytest
from reference import MIXED, SEEDS, evaluate, player_file, tournament

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd import task
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.sources import read_file
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import checks

GAME = {"opponents": MIXED, "turns": 30}
GRADUAL = SEEDS / "seed3.py"


class InProcess:
    """A pool that counts the rows of the round robin that it is given."""

    rows = 0

    def submit(self, job, *arguments):
        future = Future()
        future.set_result(job(*arguments))
        return future

    def map(self, job, items):
        for item in items:
            self.rows += 1
            yield job(item)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def validate(path=GRADUAL, seed=1, repetitions=1, robustness=False, **game):
    """The validation, and whether it played the field against itself."""
    pool, setup = InProcess(), Setup.of({"game": GAME | game})
    found = checks.validate(
        read_file(path), setup, seed, repetitions, pool, lambda *_: None, robustness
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
    [file] = cache.glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert validate() == (first, True)
    assert validate() == (first, False)


def test_a_cache_of_another_shape_is_replaced(cache):
    first, _ = validate()
    [file] = cache.glob("*/*")
    validate(repetitions=2)
    next(each for each in cache.glob("*/*") if each != file).replace(file)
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


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ({"opponents": ["Tit For Tot"]}, "Did you mean 'Tit For Tat'"),
        ({"opponents": ["Defector", "defector"]}, "two opponents named 'Defector'"),
        ({"opponents": ["Defector"], "excluded_opponents": ["DEFECTOR"]}, "leaves no opponent"),
    ],
)
def test_a_wrong_field_is_explained(game, message):
    with pytest.raises(UsageError, match=message):
        evaluate(GRADUAL, **game)


def test_the_baseline_is_the_fields_best_player():
    game = {"opponents": ["Cooperator", "Defector", "Alternator"], "turns": 10}
    assert task.baselines([1, 2], {"game": game}) == {"Defector": pytest.approx([3, 3])}
