"""Where a strategy's score equals axelrod's, and the exceptions that scoring.md lists."""

import pytest
from reference import evaluate, figures, player_file, reference_figures

from openevolve_lite.errors import CandidateError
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


UNUSUAL = {
    "a global": (
        "global n\nn = n + (opponent.history[-1] == D) if self.history else 0\n"
        "return D if n % 3 == 1 else C"
    ),
    "a held state distribution": (
        "if not self.history:\n    self.seen = self.history.state_distribution\n"
        "return D if self.seen[C, D] >= 2 else C"
    ),
    "held coplays": (
        "if not self.history:\n    self.seen = self.history.coplays\n"
        "return D if self.seen.count(D) % 2 else C"
    ),
    "a history that is no list": "return D if isinstance(self.history, list) else C",
    "a limited history": """
        def __init__(self):
            super().__init__()
            self._history = axl.LimitedHistory(3)
        def strategy(self, opponent):
            return D if len(self.history) >= 3 and opponent.defections % 4 == 1 else C""",
    "a count of calls": """
        calls = 0
        def receive_match_attributes(self):
            self.calls += 1
        def strategy(self, opponent):
            return D if len(self.history) % (self.calls + 2) == 0 else C""",
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_unusual_state_gives_axelrods_score(name, tmp_path):
    path, game = player_file(tmp_path, UNUSUAL[name]), GAME | {"noise": 0.1}
    assert figures(evaluate(path, 1, **game)) == pytest.approx(reference_figures(path, 1, **game))


def test_a_large_table_is_not_copied_for_each_match(tmp_path):
    body = "return D if TABLE[opponent.defections] or opponent.history[-1:] == [D] else C"
    path = player_file(tmp_path, body, "TABLE = bytearray(40 << 20)")
    result = task.evaluate(
        str(path),
        0,
        {
            "game": GAME | {"opponents": ["Defector", "Random", "Prober"]},
            "sandbox": {"memory_mb": 100},
        },
    )
    assert result.traces["Defector"] == "S" + "P" * 11


def test_seeding_without_a_seed_repeats(tmp_path):
    body = "random.seed(); np.random.seed()\nreturn D if random.random() < np.random.rand() else C"
    path = player_file(tmp_path, body, "import random, numpy as np")
    assert evaluate(path, 1, **GAME).traces == evaluate(path, 1, **GAME).traces
    assert evaluate(path, 1, **GAME).traces != evaluate(path, 2, **GAME).traces


@pytest.mark.parametrize(
    ("above", "value", "stochastic"),
    [
        ("import time", "time.time_ns()", True),
        ("from datetime import datetime", "datetime.now().microsecond", True),
        ("", "id(self)", True),
        ("import numpy as np", "np.sum([1, 2])", False),
    ],
)
def test_only_what_cannot_vary_is_called_deterministic(above, value, stochastic, tmp_path):
    path = player_file(tmp_path, f"return D if {value} % 7 else C", above)
    assert evaluate(path, **GAME).artifacts["Stochastic"] is stochastic


def test_matches_in_a_process_each_share_one_time_limit(tmp_path):
    path = player_file(tmp_path, "time.sleep(0.2)\nreturn C", "import time")
    config = {"game": GAME | {"turns": 1}, "evaluator": {"timeout": 0.5}}
    with pytest.raises(CandidateError, match=r"more than 0\.5 seconds"):
        task.evaluate(str(path), 0, config)


def test_the_order_of_a_set_is_chance(tmp_path):
    body = "last = opponent.history[-2:]\nreturn max(set(last), key=last.count) if last else C"
    path = player_file(tmp_path, body)
    results = [evaluate(path, seed, opponents=["Alternator"], turns=6) for seed in range(8)]
    assert all(each.artifacts["Stochastic"] for each in results)
    # Within a match the order stays, as it does within a process.
    assert {each.traces["Alternator"] for each in results} == {"RSRSRS", "RSTPTP"}
