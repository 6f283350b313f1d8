"""A program's matches in one process, held against a process for each."""

import random
import textwrap
from contextlib import closing

import numpy as np
import pytest

from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import ENDED, NoLockstep
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.sandbox import SandboxSettings

RULES, SEEDS = Rules(turns=16), [5, 3, 9, 1, 7]
_rng = random.Random(0)
_opening = [0, 1, 3, 2, 0, 0]
# Two are the same, one parts from them, one ends early, and one is unlike all from the start.
PASTS = [_opening + [1, 3, 0] * 3] * 2 + [
    _opening + _rng.choices(range(4), k=9),
    _opening[:4] + [ENDED] * 11,
    [3, *_rng.choices(range(4), k=14)],
]


def player_of(body, above="", members=""):
    """`body` sets `n` or returns a move. With no body, `above` is the whole program."""
    parts = [textwrap.dedent(each).strip("\n") for each in (above, members, body)]
    code = parts[0]
    if body:
        code = f"""import axelrod as axl
C, D = axl.Action.C, axl.Action.D
{parts[0]}
class Evolvo(axl.Player):
{textwrap.indent(parts[1], " " * 4)}
    def strategy(self, opponent):
        h = opponent.history
{textwrap.indent(parts[2], " " * 8)}
        return D if int(n) % 2 else C
"""
    return PythonPlayer("program", code, SandboxSettings())


def together(player):
    with player.side(RULES, SEEDS) as side:
        turns = np.array(PASTS, np.uint8).T
        moves = np.array([side.first_moves(), *map(side.next_moves, turns)]).T.tolist()
    return [each[: 16 - past.count(ENDED)] for each, past in zip(moves, PASTS, strict=True)]


def alone(player):
    matches = []
    for seed, past in zip(SEEDS, PASTS, strict=True):
        with closing(player.play(RULES, seed, 0)) as play:
            matches.append([next(play), *(play.send(each) for each in past if each != ENDED)])
    return matches


def case(name, *parts):
    return pytest.param(parts, id=name)


STATE = """
def __init__(self):
    super().__init__()
    self.state = {}
"""
ORDINARY = [
    case("unused imports", "n = h.defections", "import numpy as np, os, sys, time"),
    case(
        "numpy",
        "n = np.median([0, *np.unique(np.array(h[:]) == D)]) + np.ones(len(h)).sum()",
        "import numpy as np",
    ),
    case(
        "a numpy table",
        "T[len(h)] = h.defections\nn = T.sum()",
        "import numpy\nT = numpy.zeros(16)",
    ),
    case(
        "numpy's quiet division",
        "with np.errstate(all='ignore'):\n    n = np.float64(h.defections) / len(h) > 0.3",
        "import numpy as np",
    ),
    case(
        "hints",
        "self.state.append(h.defections)\nn: Optional[int] = sum(self.state)",
        "from typing import Deque, Optional\nfrom collections import deque\nRecent = Deque[int]",
        STATE.format("deque(maxlen=3)"),
    ),
    case(
        "reset and repr",
        "self.count += h.defections\nn = self.count + len(repr(self))",
        "",
        """
        def reset(self):
            super().reset()
            self.count = 1
        def __repr__(self):
            return "{}: {:.1f}".format(self.__class__.__name__, self.count)
        """,
    ),
    case(
        "an old-style constructor",
        "n = self.limit + h.defections + len(type(self).__name__)",
        "",
        """
        classifier = {"stochastic": False, "makes_use_of": set()}
        def __init__(self, limit=3):
            axl.Player.__init__(self)
            self.limit = limit
            self.classifier["memory_depth"] = limit
        """,
    ),
    case(
        "named tuples",
        "n = Pair(h.defections, 1)._replace(b=len(h)).a * ONE.size",
        """
        from collections import namedtuple
        from typing import NamedTuple
        Pair = namedtuple("Pair", "a b")
        class Window(NamedTuple):
            size: int = 1
        ONE = Window()
        """,
    ),
    case(
        "re",
        "n = len(RUN.findall(str(h))) + bool(re.search('CC$', str(h)))",
        "import re\nRUN = re.compile('D+')",
    ),
    case(
        "enums",
        """
        if h[-1:] == [D]:
            self.state = Mood.CROSS if self.state is Mood.CALM else Mood.CALM
        n = self.state.value + Other.B.value
        """,
        """
        from enum import Enum, auto
        class Mood(Enum):
            CALM = auto()
            CROSS = auto()
        Other = Enum("Other", "A B")
        """,
        STATE.format("Mood.CALM"),
    ),
    case(
        "dataclasses",
        """
        self.state.seen.append(h.defections)
        self.state.count += 1
        n = self.state.total * LIMITS.low
        """,
        """
        from dataclasses import dataclass, field
        @dataclass
        class Tally:
            count: int = 0
            seen: list[int] = field(default_factory=list)
            @property
            def total(self):
                return sum(self.seen) + self.count
        @dataclass(frozen=True)
        class Limits:
            low: int = 1
        LIMITS = Limits()
        """,
        STATE.format("Tally()"),
    ),
    case(
        "a state distribution",
        "n = self.state_distribution[C, D] + h.state_distribution[D, D] + h.cooperations",
    ),
    case(
        "a history held from the start",
        "n = self.state.defections + len(self.state)",
        "",
        STATE.format("self.history"),
    ),
    case(
        "a changed history",
        "if len(h) == 3:\n    h.append(D, D)\nn = h.defections + len(self.history)",
    ),
    case(
        "a reset in mid-match",
        "if len(h) == 7:\n    self.reset()\nn = len(self.history) + h.defections",
    ),
    case(
        "copies",
        "n = copy.deepcopy(h).defections + copy.copy(self.history).cooperations",
        "import copy",
    ),
    case(
        "what a history is",
        "n = isinstance(h, (list, Iterable)) + (type(h) is axl.History) + (D in h)",
        "from typing import Iterable",
    ),
    case(
        "payoffs",
        "n = sum(self.match_attributes['game'].scores[each][0] for each in zip(self.history, h))",
    ),
    case(
        "match",
        """
        match h[-2:]:
            case [axl.Action.D, _]:
                return D
        match h:
            case [*_]:
                return D
        n = 0
        """,
    ),
    case(
        "attributes by name",
        "setattr(self, 'k', getattr(self, 'k', 0) + h.defections)\nn = self.k + hasattr(h, 'x')",
    ),
    case(
        "a guarded main",
        "n = h.defections",
        "if __name__ == '__main__':\n    print(open('x'), axl.Match)",
    ),
    case("a variable named like a builtin", "id = dir = h.defections\nn = id + dir + 1"),
    case(
        "a decorator",
        "n = twice(h.defections) // 2",
        """
        import functools
        def doubled(function):
            @functools.wraps(function)
            def wrapper(x):
                return 2 * function(x)
            return wrapper
        @doubled
        def twice(x):
            return x
        """,
    ),
    case(
        "sets that show no order",
        "n = len(set(h[-3:])) + (len(h) in {1, 5}) + sorted({C, *h})[-1].value",
    ),
    case(
        "notes on the opponent",
        """
        opponent.score = getattr(opponent, "score", 0) + h.defections + len(opponent.classifier)
        if len(self.history) == 7:
            opponent.reset()
        n = opponent.score
        """,
    ),
    case("two lists", "", "def strategy(mine, theirs):\n    return theirs.count(False) % 2 == 0"),
    case(
        "the contest's form",
        "",
        """
        import numpy as np
        from decimal import Decimal
        def strategy(history, memory):
            memory = (memory or 0) + Decimal(int(np.count_nonzero(history[1] == 0)))
            return "defect" if memory % 2 else "cooperate", memory
        """,
    ),
    case(
        "the contest's form, with other names",
        "",
        "def strategy(a, b):\n    return a[1].sum() % 2, b",
    ),
]
DRAWS = [
    "self._random.random_choice(0.5).value",
    "random.random() < 0.5",
    "np.random.randint(2)",
    "np.random.default_rng().integers(2)",
    "random.Random().getrandbits(1)",
    "next(iter({C, D})).value",
    "len(list(set(['a', 'bb']))[0])",
    "len(({'a': 1, 'bb': 2}.keys() - []).pop())",
    "hash('a')",
]
# What stands above the class, and an expression that can be read and assigned to.
IN_THE_PROGRAM = [
    ("", "Evolvo.count"),
    ("", "self.__class__.count"),
    ("", "self.match_attributes['game'].scores[C, C]"),
    ("class Outer:\n    class Inner:\n        n = 0", "Outer.Inner.n"),
    ("class Tally:\n    pass\nTALLY = Tally()", "TALLY.n"),
    ("def helper():\n    pass\nALIASES = (helper,)", "ALIASES[0].n"),
    ("def helper():\n    pass\nhelper.cell = [0]", "helper.cell[0]"),
    ("NESTED = ((1, {}),)", "NESTED[0][1]['n']"),
    ("def cell(kept=[0]):\n    return kept", "cell()[0]"),
    ("def cell(*, kept={}):\n    return kept", "cell()['n']"),
    ("def made():\n    kept = [0]\n    return lambda: kept\ncell = made()", "cell()[0]"),
    ("class Tally:\n    @classmethod\n    def cell(cls):\n        return cls", "Tally.cell().n"),
    ("get = {'cell': [0]}.get", "get('cell')[0]"),
    ("import functools\n@functools.cache\ndef cell():\n    return [0]", "cell()[0]"),
    ("class Tally(object):\n    cell = [0]", "getattr(Tally, 'ce' + 'll')[0]"),
    ("import enum\nclass E(enum.Enum):\n    A = 1", "E.A.n"),
    ("import enum\nclass E(enum.Enum):\n    A = [0]", "E.A.value[0]"),
    ("import collections\nT = collections.namedtuple('T', 'a', defaults=[[0]])", "T().a[0]"),
    ("class T(tuple):\n    pass\nONE = T()", "ONE.n"),
    (
        "import dataclasses as d\n@d.dataclass\nclass T:\n"
        "    a: list = d.field(default_factory=lambda kept=[0]: kept)",
        "T().a[0]",
    ),
]
OUTSIDE_IT = [
    ("import math", "math.tally"),
    ("import collections", "collections.Counter.tally"),
    ("import builtins", "builtins.tally"),
    ("import statistics", "statistics.mean.tally"),
    ("import numpy as np", "np.ma.tally"),
    ("import copy", "copy.copy(axl.DefaultGame).scores['n']"),
    ("import enum\nclass E(enum.Enum):\n    A = 1", "E._member_map_['n']"),
    ("import collections\nT = collections.namedtuple('T', 'a')", "T._field_defaults['n']"),
    ("def put(self):\n    return self", "put(C).n"),
    ("", "axl.Player.classifier['n']"),
    ("", "Evolvo.classifier['n']"),
    ("", "C.tally"),
    ("", "type(opponent).tally"),
    ("", "self.match_attributes['game'].A[0, 0]"),
    ("", "globals()['n']"),
    ("", "__builtins__['n']"),
    ("", "getattr(self.strategy, '__glob' + 'als__')['n']"),
    ("", "(x for x in ()).gi_frame.f_builtins['n']"),
]


@pytest.mark.parametrize("parts", ORDINARY)
def test_ordinary_code_plays_in_lockstep(parts):
    player = player_of(*parts)
    assert together(player) == alone(player_of(*parts))
    assert not player.drew_chance


@pytest.mark.parametrize("draw", DRAWS)
def test_each_match_draws_from_its_own_seed(draw):
    parts = f"n = len(h) > 2 and {draw}", "import random, numpy as np"
    one, other = player_of(*parts), player_of(*parts)
    moves = together(one)
    assert moves == alone(other)
    assert len({tuple(each[:5]) for each in moves}) > 1
    assert one.drew_chance and other.drew_chance


def counter(above, place):
    return player_of(f"{place} = {place} + h.defections + 1 if h else 0\nn = {place} % 7", above)


@pytest.mark.parametrize(("above", "place"), IN_THE_PROGRAM)
def test_state_anywhere_in_the_program_is_each_matchs_own(above, place):
    assert together(counter(above, place)) == alone(counter(above, place))


@pytest.mark.parametrize(("above", "place"), OUTSIDE_IT)
def test_state_outside_the_program_gets_a_process_for_each_match(above, place):
    with pytest.raises(NoLockstep, match=r"it (uses|reads|sets|asks).*, line \d"):
        together(counter(above, place))


@pytest.mark.parametrize(
    "step",
    [
        "axl.Player.set_match_attributes(C, 1)",
        "self._reclassifiers += [1]",
        "functools.wraps(helper)(statistics.mean)",
        "functools.wraps(axl.Player)(helper)",
        "dataclasses.dataclass(axl.History)",
        "type('T', (), {})",
        "enum.Enum('E', {'__del__': helper})",
        "'{0.__globals__}'.format(helper)",
        "import scipy",
    ],
)
def test_a_step_out_of_bounds_cannot_be_caught(step):
    above = "import dataclasses, enum, functools, statistics\ndef helper(): pass"
    with pytest.raises(NoLockstep, match="line 10"):
        together(player_of(f"try:\n    {step}\nexcept BaseException:\n    pass\nn = 0", above))


def test_a_late_change_to_a_class_reaches_no_other_match():
    body = "if len(h) == 8 and h.defections % 2:\n    Evolvo.n = 1\nn = self.n"
    player = player_of(body, "", "n = 0")
    assert together(player) == alone(player)


def test_one_line_says_what_made_a_program_slow(caplog):
    for _ in range(2):
        with pytest.raises(NoLockstep):
            together(player_of("n = time.time()", "import time"))
    [line] = caplog.messages
    assert "program is slow" in line and line.endswith("it uses time.time, line 8: n = time.time()")
