"""Strategies that keep state in every place that we can think of, against `axelrod.Tournament`."""

import random

import pytest
from reference import evaluate, figures, player_file, reference_figures

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd import task
from openevolve_lite.ipd.engine import referee
from openevolve_lite.ipd.engine.luck import pair_seeds
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import load_player
from openevolve_lite.sandbox import SandboxSettings

pytestmark = pytest.mark.slow
OPPONENTS = ["Tit For Tat", "Grudger", "Defector", "Alternator", "Random", "Prober"]
GAME = {"opponents": OPPONENTS, "turns": 24}

# What stands above the class, and an expression that can be read and assigned to.
IN_THE_PROGRAM = [
    ("", "self.count"),
    ("", "Evolvo.count"),
    ("class Tally:\n    n = 0", "Tally.n"),
    ("class Outer:\n    class Inner:\n        n = 0", "Outer.Inner.n"),
    ("class Tally:\n    pass\nTALLY = Tally()", "TALLY.n"),
    ("def helper():\n    pass", "helper.n"),
    ("def helper():\n    pass\nALIASES = (helper,)", "ALIASES[0].n"),
    ("CELL = [0]", "CELL[0]"),
    ("NESTED = ((1, {}),)", "NESTED[0][1]['n']"),
    ("def cell(kept=[0]):\n    return kept", "cell()[0]"),
    ("def cell(*, kept={}):\n    return kept", "cell()['n']"),
    ("def made():\n    kept = [0]\n    return lambda: kept\ncell = made()", "cell()[0]"),
    ("class Tally:\n    @classmethod\n    def cell(cls):\n        return cls", "Tally.cell().n"),
    ("import collections\nSEEN = collections.Counter()", "SEEN['n']"),
    ("BYTES = bytearray(1)", "BYTES[0]"),
    ("get = {'cell': [0]}.get", "get('cell')[0]"),
    ("import functools\n@functools.cache\ndef cell():\n    return [0]", "cell()[0]"),
    ("class Tally(object):\n    cell = [0]", "getattr(Tally, 'ce' + 'll')[0]"),
]
OUTSIDE_IT = [
    ("import math", "math.tally"),
    ("import collections", "collections.Counter.tally"),
    ("import builtins", "builtins.tally"),
    ("", "axl.Player.tally"),
    ("", "C.tally"),
    ("", "type(opponent).tally"),
    ("", "self.__class__.count"),
    ("", "globals()['n']"),
    ("", "vars(axl)['tally']"),
    ("", "self.match_attributes['game'].tally"),
    ("import statistics", "statistics.mean.tally"),
    ("", "getattr(self, '__cl' + 'ass__').count"),
    ("", "getattr(self.strategy, '__glob' + 'als__')['n']"),
    ("import numpy as np\nARRAY = np.zeros(1, int)", "ARRAY[0]"),
]


@pytest.fixture
def loops(monkeypatch):
    """Notes each time that the matches are played one by one."""
    calls, one_by_one = [], referee._one_by_one
    monkeypatch.setattr(referee, "_one_by_one", lambda *it: calls.append(it) or one_by_one(*it))
    return calls


@pytest.mark.parametrize(("above", "place"), IN_THE_PROGRAM + OUTSIDE_IT)
def test_a_counter_anywhere_gives_axelrods_score(above, place, tmp_path, loops):
    rng = random.Random(place)
    body = f"""
if not self.history:
    {place} = {rng.randint(0, 2)}
elif opponent.history[-1] == {rng.choice("CD")}:
    {place} = ({place} + {rng.choice((1, 2, 3))}) % 7
return D if {place} in {tuple(rng.sample(range(7), 3))} else C"""
    path = player_file(tmp_path, body, above)
    assert figures(evaluate(path, 1, **GAME)) == pytest.approx(reference_figures(path, 1, **GAME))
    # The shortcut is kept wherever the state is the program's own.
    assert bool(loops) == ((above, place) in OUTSIDE_IT)


@pytest.mark.parametrize("owner", ["self", "Evolvo", "axl.Player", "C"])
def test_attributes_by_name_give_axelrods_score(owner, tmp_path, loops):
    body = f"""
count = getattr({owner}, "n", None) if self.history and hasattr({owner}, "n") else None
setattr({owner}, "n", count + (opponent.history[-1] == D) if isinstance(count, int) else 0)
return D if {owner}.n % 3 == 1 else C"""
    path = player_file(tmp_path, body)
    assert figures(evaluate(path, 1, **GAME)) == pytest.approx(reference_figures(path, 1, **GAME))
    assert bool(loops) == (owner not in ("self", "Evolvo"))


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


@pytest.mark.parametrize("draw", ["0.7", "random.random()", "self._random.random()"])
def test_the_plain_path_makes_the_same_moves(draw, tmp_path, loops):
    body = f"return D if opponent.defections % 3 == 1 and {draw} > 0.4 else C"
    player = load_player(str(player_file(tmp_path, body, "import random")), SandboxSettings())
    field = [library.find(name) for name in OPPONENTS]
    rules, seeds = Rules(turns=30, prob_end=0.05, noise=0.1), pair_seeds(3, len(field))
    quick = referee.play_field(player, field, rules, seeds, 2)
    assert not loops
    plain = referee.play_field(player, field, rules, seeds, 2, plain=True)
    assert quick.outcomes.tolist() == plain.outcomes.tolist()
    assert quick.stochastic == plain.stochastic == ("random" in draw)


def test_a_large_table_is_not_copied_for_each_match(tmp_path):
    body = "return D if TABLE[opponent.defections] or opponent.history[-1:] == [D] else C"
    path = player_file(tmp_path, body, "TABLE = bytearray(40 << 20)")
    result = task.evaluate(str(path), 0, {"game": GAME, "sandbox": {"memory_mb": 100}})
    assert result.traces["Defector"] == "S" + "P" * 23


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
