"""Where a strategy's score equals axelrod's, and the exceptions that scoring.md lists."""

import pytest
from reference import evaluate, figures, player_file, reference_figures

from openevolve_lite.ipd import task

pytestmark = pytest.mark.slow

GAME = {"opponents": ["Tit For Tat", "Grudger", "Alternator", "Tit For 2 Tats"], "turns": 12}


def traces(folder, body, above="", **game):
    return evaluate(player_file(folder, body, above), **GAME | game).traces


@pytest.mark.parametrize("depth", [2, 3])
def test_library_players_see_only_a_limited_history_as_in_axelrod(depth, tmp_path):
    body = f"""
    def __init__(self):
        super().__init__()
        self._history = axl.LimitedHistory({depth})
    def strategy(self, opponent):
        return D if opponent.cooperations % 5 == 4 else C"""
    path, game = player_file(tmp_path, body), GAME | {"turns": 30, "noise": 0.05}
    assert figures(evaluate(path, 1, **game)) == pytest.approx(reference_figures(path, 1, **game))


def test_a_large_array_fits_however_many_matches_there_are(tmp_path):
    above = "import numpy as np\nTABLE = np.ones(2**22)"
    path = player_file(tmp_path, "return D if TABLE[opponent.defections] else C", above)
    config = {"game": GAME | {"repetitions": 4}, "sandbox": {"memory_mb": 256}}
    assert task.evaluate(str(path), 0, config).cases["Grudger"] == pytest.approx(16 / 12)


@pytest.mark.parametrize(
    "draw",
    [
        "random.seed() or random.random()",
        "random.seed(None) or random.random()",
        "random.Random().random()",
        "np.random.default_rng().random()",
        "np.random.RandomState().rand()",
        "random.SystemRandom().random()",
        "secrets.randbelow(100) / 100",
        "os.urandom(1)[0] / 256",
    ],
)
def test_chance_from_any_source_repeats_under_a_seed_and_is_reported(draw, tmp_path):
    path = player_file(
        tmp_path, f"return D if ({draw}) < 0.5 else C", "import os, random, secrets, numpy as np"
    )
    first = evaluate(path, 1, **GAME)
    assert first.artifacts["Stochastic"]
    assert first.traces == evaluate(path, 1, **GAME).traces != evaluate(path, 2, **GAME).traces


@pytest.mark.parametrize(
    "tell", ["opponent.name", "str(opponent)", "type(opponent).__name__", "opponent.classifier"]
)
def test_every_opponent_looks_the_same(tell, tmp_path):
    body = f"return D if zlib.crc32(str({tell}).encode()) >> len(self.history) & 1 else C"
    played = traces(tmp_path, body, "import zlib").values()
    assert len({tuple(turn in "TP" for turn in each) for each in played}) == 1


@pytest.mark.parametrize("place", ["SEEN", "axl.__dict__.setdefault('seen', [])"])
def test_nothing_is_remembered_from_one_match_to_the_next(place, tmp_path):
    body = f"{place}.append(1)\nreturn C if len({place}) == len(self.history) + 1 else D"
    assert traces(tmp_path, body, "SEEN = []") == traces(tmp_path, "return C")


@pytest.mark.parametrize(
    "change", ["opponent.strategy = lambda other: C", "type(opponent).strategy = lambda *_: C"]
)
def test_changing_the_opponent_touches_only_a_copy(change, tmp_path):
    assert traces(tmp_path, f"{change}\nreturn D")["Grudger"] == "T" + "P" * 11


@pytest.mark.parametrize("start", [0, 5])
def test_a_counter_on_a_class_is_exact_and_is_not_taken_for_chance(start, tmp_path):
    body = f"""
if len(self.history) < {start}:
    return C
Tally.n = Tally.n + (opponent.history[-1] == D) if len(self.history) > {start} else 0
return D if Tally.n % 2 or len(self.history) == 7 else C"""
    path = player_file(tmp_path, body, "class Tally:\n    n = 0")
    result = evaluate(path, **GAME)
    assert figures(result) == pytest.approx(reference_figures(path, **GAME))
    assert not result.artifacts["Stochastic"]
