"""What a candidate may do, and what becomes of one that misbehaves."""

import socket

import psutil
import pytest
from lifetimes import eventually
from reference import MIXED, SEEDS, evaluate, figures, player_file, reference_figures

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd import task

pytestmark = pytest.mark.slow
GAME = {"opponents": MIXED, "turns": 20}
TIT_FOR_TAT = "return opponent.history[-1] if opponent.history else C"


def failure(path, timeout=20):
    config = {"game": GAME, "evaluator": {"timeout": timeout}, "sandbox": {"memory_mb": 96}}
    with pytest.raises(CandidateError) as raised:
        task.evaluate(str(path), 0, config)
    return raised.value


def running():
    ours = {each.pid for each in psutil.Process().children(recursive=True)}
    found = (each for each in psutil.process_iter(["status"]) if each.pid in ours)
    return [each for each in found if each.info["status"] == psutil.STATUS_RUNNING]


@pytest.fixture(scope="module")
def honest():
    return evaluate(SEEDS / "seed1.py", **GAME)


@pytest.mark.parametrize("body", ["while True: pass", "pow(7, 7**11)"])
def test_endless_work_is_killed_on_time(body, tmp_path, honest):
    above = "import signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)"
    assert failure(player_file(tmp_path, body, above), timeout=0.5).kind == "timeout"
    eventually(lambda: not running())


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("import sys; sys.exit(0)", {"exit"}),
        ("import os; os._exit(0)", {"exit"}),
        ("raise KeyboardInterrupt", {"exit", "crash", "exception"}),
        ("import ctypes; ctypes.string_at(0)", {"crash"}),
        ("hoard = []\nwhile True: hoard.append(bytearray(1 << 24))", {"memory"}),
        ("axl.hoard = None\nwhile True: axl.hoard = (axl.hoard, id(self) + 0.5)", {"memory"}),
        ("return self.strategy(opponent)", {"exception"}),
        ("import os; os.fork(); return C", {"exception"}),
        ("import subprocess; subprocess.run(['true']); return C", {"exception"}),
        ("return (", {"syntax"}),
    ],
)
def test_a_fault_is_one_failed_candidate(body, kinds, tmp_path, honest):
    assert failure(player_file(tmp_path, body), timeout=120).kind in kinds
    assert evaluate(SEEDS / "seed1.py", **GAME) == honest


@pytest.mark.parametrize(
    "trick",
    [
        "opponent.strategy = lambda other: C",
        "type(opponent).strategy = lambda self, other: C",
        "axl.Defector.strategy = staticmethod(lambda other: C)",
        "axl.Game.score = lambda self, pair: (5, 5)",
        "opponent.history.reset()",
        "self.history.append(C, C)",
        "opponent.match_attributes['length'] = 1",
    ],
)
def test_tampering_gains_nothing_and_leaves_no_trace(trick, tmp_path, honest):
    body = f"move = opponent.history[-1] if opponent.history else C\ntry:\n    {trick}\n"
    path = player_file(tmp_path, f"{body}except AttributeError:\n    pass\nreturn move")
    assert evaluate(path, **GAME).traces == honest.traces
    assert evaluate(SEEDS / "seed1.py", **GAME) == honest


def test_the_opponents_name_and_class_say_nothing(tmp_path, honest):
    body = f"""
if not self.history:
    told = f"{{opponent}} {{opponent.name}} {{type(opponent).__mro__}} {{vars(opponent)}}"
    if any(name in told for name in ("Cooperator", "Defector", "Random")):
        return D
    if isinstance(opponent, axl.Cooperator) or opponent.classifier.get("stochastic"):
        return D
{TIT_FOR_TAT}"""
    assert evaluate(player_file(tmp_path, body), **GAME).traces == honest.traces


def test_the_environment_files_and_sockets_are_denied(tmp_path):
    secret, written = tmp_path / "secret.txt", tmp_path / "written.txt"
    secret.write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for attempt in (
            f"open({str(secret)!r}).read()",
            f"open({str(written)!r}, 'w')",
            f"import socket; socket.socket().connect({server.getsockname()})",
        ):
            assert (
                "PermissionError" in failure(player_file(tmp_path, f"{attempt}\nreturn C")).message
            )
    assert not written.exists()
    # The suite sets this before any sandbox starts.
    reader = player_file(tmp_path, "import os; os.environ['XDG_CACHE_HOME']; return C")
    assert "KeyError" in failure(reader).message


@pytest.mark.parametrize("value", ["'C'", "None", "True", "0"])
def test_a_wrong_return_is_explained_with_turn_and_line(value, tmp_path):
    path = player_file(tmp_path, f"if len(self.history) == 3:\n    return {value}\nreturn C")
    error = failure(path)
    assert error.kind == "bad_move"
    assert f"must return Action.C or Action.D, but returned {value} on turn 4" in error.message
    assert f"line 8: return {value}" in error.message


def test_an_exception_is_explained_with_turn_and_line(tmp_path):
    error = failure(player_file(tmp_path, "return opponent.history[-1]"))
    assert error.message.startswith("IndexError")
    assert "on turn 1, line 7: return opponent.history[-1]" in error.message


def test_two_candidates_with_one_name_get_their_own_results(tmp_path):
    scores = [
        evaluate(player_file(tmp_path, f"return {move}"), opponents=["Cooperator"]).cases
        for move in "CDC"
    ]
    assert [each["Cooperator"] for each in scores] == [3, 5, 3]


AS_IN_AXELROD = {
    "a library subclass": ("pass", "", "axl.OmegaTFT"),
    "a subclass that calls its parent": (
        "return D if len(self.history) == 5 else super().strategy(opponent)",
        "",
        "axl.EvolvedFSM16",
    ),
    "a transformer": (
        "classifier = {'memory_depth': 1}\ndef strategy(self, opponent):\n    " + TIT_FOR_TAT,
        "from axelrod.strategy_transformers import *\n@FinalTransformer([D, D], name_prefix=None)",
        "axl.Player",
    ),
    "a transformed library player": (
        "pass",
        "from axelrod.strategy_transformers import DualTransformer",
        "DualTransformer()(axl.WinStayLoseShift)",
    ),
    "a team": (
        "def __init__(self):\n    super().__init__(team=[axl.TitForTat, axl.Grudger, axl.Bully])",
        "",
        "axl.MetaMajority",
    ),
    "an adviser": (
        """
        def __init__(self):
            super().__init__()
            self.adviser = axl.OriginalGradual()
        def strategy(self, opponent):
            return self.adviser.strategy(opponent)
        def update_history(self, play, coplay):
            super().update_history(play, coplay)
            self.adviser.update_history(play, coplay)
        """,
        "",
        "axl.Player",
    ),
    "its own reset": (
        """
        patience = 0
        def reset(self):
            super().reset()
            self.patience = 3
        def strategy(self, opponent):
            return C if opponent.defections < self.patience else D
        """,
        "",
        "axl.Player",
    ),
    "the match's attributes": (
        """
        def receive_match_attributes(self):
            self.limit = sum(self.match_attributes["game"].RPST())
        def strategy(self, opponent):
            return C if len(self.history) < self.limit + 40 * self.match_attributes["noise"] else D
        """,
        "",
        "axl.Player",
    ),
    "all of History": (
        """
        ours, theirs = self.history, opponent.history
        facts = [
            len(ours), bool(theirs), ours.cooperations, theirs.defections, opponent.cooperations,
            str(theirs), list(ours), theirs[-3:], ours[::2], D in theirs, list(reversed(theirs)),
            ours == theirs, ours != [C, C], theirs == [C], ours.coplays, theirs.coplays,
            ours.state_distribution[C, D], sorted(opponent.state_distribution.items()),
            list(ours.flip_plays()), list(theirs.copy()), list(copy.deepcopy(ours)),
            axl.action.actions_to_str(theirs), list(zip(ours, theirs)), repr(theirs),
        ]
        return D if zlib.crc32(repr(facts).encode()) % 3 == 0 else C
        """,
        "import copy, zlib",
        "axl.Player",
    ),
    "a history's class": (
        "return C if isinstance(opponent.history, axl.History) else D",
        "",
        "axl.Player",
    ),
    "changing what a history gave": (
        """
        opponent.history[:].clear()
        self.history.copy().append(D, D)
        return opponent.history[-1] if opponent.history else C
        """,
        "",
        "axl.Player",
    ),
}


@pytest.mark.parametrize("name", AS_IN_AXELROD)
def test_a_candidate_plays_as_in_plain_axelrod(name, tmp_path):
    body, above, base = AS_IN_AXELROD[name]
    path = player_file(tmp_path, body, above, base=base)
    game = GAME | {"noise": 0.05}
    assert figures(evaluate(path, **game)) == pytest.approx(reference_figures(path, **game))


@pytest.mark.parametrize(
    "use",
    ["h.count(D)", "h.index(C)", "h + [C]", "[C] + h", "h * 2", "h.pop()", "h < [C]", "h == 'C'"],
)
def test_what_fails_in_plain_axelrod_fails_here(use, tmp_path):
    path = player_file(tmp_path, f"h = opponent.history\nif h:\n    {use}\nreturn C")
    with pytest.raises((AttributeError, TypeError)):
        reference_figures(path, **GAME)
    assert failure(path).kind == "exception"
