"""One contract for players of every kind and format. Each of them here is tit for tat."""

import itertools
import json
import pickle
from contextlib import closing

import numpy as np
import pytest
from arena_support import MIRROR, run, write

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.matches import play_series
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players import in_process, library
from openevolve_lite.ipd.players.player import ENDED
from openevolve_lite.ipd.players.sources import KINDS, as_player, load_player, read_entry
from openevolve_lite.sandbox import SandboxSettings

SANDBOX = SandboxSettings()
FILES = {
    "a_class.py": """import axelrod as axl
class Mirror(axl.Player):
    def strategy(self, opponent):
        return opponent.history[-1] if opponent.history else axl.Action.C
""",
    "a_function.py": """def strategy(my_history, opp_history):
    return opp_history[-1] if opp_history else True
""",
    "a_contest_entry.py": """def strategy(past, kept):
    return (past[1, -1] if past.shape[1] else "kindly"), None
""",
    "assembly.asm": MIRROR,
    "script.sh": "#!/bin/sh\nprintf '\\001'\nexec cat\n",
}
SOURCES = [*FILES, "tit for TAT"]


def spec_of(source, folder):
    return str(write(folder, source, FILES[source])) if source in FILES else source


@pytest.fixture(params=SOURCES)
def spec(request, tmp_path):
    return spec_of(request.param, tmp_path)


def test_an_entry_travels_by_value(spec):
    entry = read_entry(spec)
    assert {pickle.loads(pickle.dumps(entry)), read_entry(spec)} == {entry}
    assert entry.name in (
        "a_class",
        "a_function",
        "a_contest_entry",
        "assembly",
        "script",
        "Tit For Tat",
    )


@pytest.mark.parametrize("kind", KINDS)
def test_matches_of_one_player_are_apart(kind, tmp_path):
    entries = [read_entry(spec_of(source, tmp_path)) for source in SOURCES]
    entries.append(in_process.entry_of(library.load().TitForTat))
    player = as_player(next(each for each in entries if each.kind == kind), SANDBOX)
    with closing(player.play(Rules(), 1, 0)) as one, closing(player.play(Rules(), 2, 1)) as two:
        made = [next(one), next(two), one.send(1), two.send(0), one.send(2), two.send(1)]
    assert made == [0, 0, 1, 0, 0, 1]


@pytest.mark.parametrize("source", [each for each in FILES if each.endswith(".py")])
def test_in_lockstep(source, tmp_path):
    spec = spec_of(source, tmp_path)
    with load_player(spec, SANDBOX).side(Rules(), [1, 2, 3]) as side:
        assert side.first_moves().tolist() == [0, 0, 0]
        assert side.next_moves(np.array([1, 0, ENDED], np.uint8)).tolist()[:2] == [1, 0]
        assert side.next_moves(np.array([2, 1, ENDED], np.uint8)).tolist()[:2] == [0, 1]


@pytest.mark.slow
def test_evaluate_and_validate(spec, tmp_path, capsys):
    config = write(
        tmp_path,
        "c.yaml",
        "game: {turns: 10, opponents: [Defector, Alternator], unseen_opponents: 2}",
    )
    score = run(capsys, "evaluate", spec, "-c", config, "--json").json["score"]
    assert score == pytest.approx((0.9 + 2.3) / 2)
    flags = ["-c", config, "--json", "--repetitions", 1, "--no-robustness"]
    result = run(capsys, "validate", spec, *flags).json
    assert (result["rank"], result["score"]) == (3, pytest.approx(score))


@pytest.mark.parametrize("key", ["opponents", "extra_opponents"])
def test_in_a_field_of_opponents(spec, key, tmp_path, capsys):
    game = {"turns": 10, "opponents": ["Cooperator"], key: [spec]}
    config = write(tmp_path, "c.yaml", json.dumps({"game": game}))
    result = run(capsys, "evaluate", "Alternator", "-c", config, "--json").json
    assert result["artifacts"]["opponent_scores"][read_entry(spec).name] == pytest.approx(2.8)


@pytest.mark.parametrize("pair", list(itertools.combinations_with_replacement(SOURCES, 2)), ids=str)
def test_any_plays_any(pair, tmp_path):
    a, b = (read_entry(spec_of(source, tmp_path)) for source in pair)
    rules = Rules(turns=30, prob_end=0.05, noise=0.2)
    games = []
    series = play_series(
        a, b, Conditions(games=4, rules=rules), 1, SANDBOX, lambda _, one: games.append(one)
    )
    assert len(games) == 4
    for game, scoreline in zip(games, series.games, strict=True):
        rounds = game.turns(rules.payoffs)
        intended = [tuple(np.bitwise_xor(each.moves, each.flipped)) for each in rounds]
        assert intended == [(0, 0), *(each.moves[::-1] for each in rounds[:-1])]
        assert rounds[-1].totals == scoreline.points


def test_a_function_may_keep_state_in_its_module(tmp_path):
    stateful = """seen = []
def strategy(mine, theirs):
    seen[:] = seen + theirs[-1:] if theirs else []
    return not seen or seen[0]
"""
    plain = "def strategy(mine, theirs):\n    return not theirs or theirs[0]"
    other = read_entry(spec_of("assembly.asm", tmp_path))
    conditions = Conditions(games=20, rules=Rules(turns=10, noise=0.3))
    one, two = (
        play_series(read_entry(str(write(tmp_path, "f.py", code))), other, conditions, 1, SANDBOX)
        for code in (stateful, plain)
    )
    assert one == two


@pytest.mark.parametrize("source", FILES)
def test_a_file_saved_on_windows_is_the_same_version_and_an_edit_is_not(source, tmp_path):
    clean = read_entry(spec_of(source, tmp_path))
    saved = write(tmp_path, source, "\ufeff" + FILES[source].replace("\n", "\r\n"))
    assert read_entry(str(saved)) == clean
    assert read_entry(str(write(tmp_path, source, FILES[source] + "x"))).version != clean.version


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("LOUD.ASM", MIRROR, "prison"),
        ("marked.py", "#!/usr/bin/env python3\n" + FILES["a_function.py"], "python"),
        ("marked.py", "#!/usr/bin/env python3\n" + FILES["a_class.py"], "python"),
        ("piped.py", "#!/bin/python\ndef strategy(x): ...\nsys.stdin.buffer.read(1)", "bastille"),
        ("no_suffix", "#!/bin/sh\n", "bastille"),
    ],
)
def test_sources_are_told_apart(tmp_path, name, content, kind):
    assert read_entry(str(write(tmp_path, name, content))).kind == kind


def test_what_is_no_player_is_a_usage_error(tmp_path):
    for spec, message in [
        ("missing.asm", "Cannot read missing.asm"),
        (tmp_path, "is not a file"),
        (
            write(tmp_path, "echo.c", "int main;"),
            r"is not a player(.|\n)*\.asm(.|\n)*#!(.|\n)*history, memory",
        ),
        (write(tmp_path, "wide.py", "x = 1".encode("utf-16")), "not UTF-8"),
        ("Tit For Tet", "Did you mean 'Tit For Tat'"),
        ("x" * 5000, "neither a file nor"),
    ]:
        with pytest.raises(UsageError, match=message):
            read_entry(str(spec))


@pytest.mark.parametrize("name", ["broken.py", "broken.asm"])
def test_a_syntax_error_is_the_candidates(tmp_path, name):
    with pytest.raises(CandidateError) as caught:
        next(load_player(str(write(tmp_path, name, "def (")), SANDBOX).play(Rules(), 1, 0))
    assert caught.value.kind == "syntax"


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("spy.py", "def strategy(mine, theirs):\n    return bool(open({secret!r}).read())"),
        ("spy.sh", "#!/bin/sh\ncat {secret!r} && exec cat"),
    ],
)
def test_user_code_cannot_read_the_users_files(tmp_path, name, code):
    secret = write(tmp_path, "secret", b"\1")
    player = load_player(str(write(tmp_path, name, code.format(secret=str(secret)))), SANDBOX)
    with pytest.raises(CandidateError, match="Permission denied"):
        next(player.play(Rules(), 1, 0))


@pytest.mark.parametrize(
    ("returned", "move"),
    [
        ("1", 0),
        ("0", 1),
        ("np.True_", 0),
        ("'defect', None", 1),
        ("'tell truth', None", 1),
        ("'anything', None", 0),
        ("'D', None", 1),
        ("'Defect', None", 1),
        ("'C', None", 0),
        ("axl.Action.D, None", 1),
        ("axl.Action.C, None", 0),
        ("0.0, []", 1),
        ("np.int64(1), 3", 0),
    ],
)
def test_what_a_function_may_return(returned, move, tmp_path):
    code = f"import axelrod as axl, numpy as np\ndef strategy(a, b):\n    return {returned}"
    assert (
        next(load_player(str(write(tmp_path, "f.py", code)), SANDBOX).play(Rules(), 1, 0)) == move
    )


def test_a_contest_entry_gets_its_memory_and_a_fresh_history(tmp_path):
    code = """def strategy(history, memory):
    seen, history[:] = history.tolist(), 7
    assert memory == (len(seen[0]) or None)
    return seen != [[1, 0], [0, 0]], len(seen[0]) + 1
"""
    play = load_player(str(write(tmp_path, "f.py", code)), SANDBOX).play(Rules(), 1, 0)
    assert [next(play), *map(play.send, [1, 3] + [0] * 300)] == [0, 0, 1] + [0] * 300


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def strategy(mine, theirs):\n    return theirs[-1]", "IndexError.*turn 1, line 2"),
        ("def strategy(mine, theirs):\n    return 'C'", r"True \(cooperate\) or False"),
        ("def strategy(history, memory):\n    return history.size, oops", "NameError.*line 2"),
    ],
)
def test_a_broken_function_gets_the_error_of_its_own_format(code, message, tmp_path):
    with pytest.raises(CandidateError, match=message):
        next(load_player(str(write(tmp_path, "f.py", code)), SANDBOX).play(Rules(), 1, 0))


def test_the_line_that_made_each_move_is_found(tmp_path):
    code = """def answer(theirs):
    if theirs[-1:] == [False]:
        return False
    return True
def strategy(mine, theirs):
    return answer(theirs)
"""
    player = load_player(str(write(tmp_path, "f.py", code)), SANDBOX)
    [decisions] = player.decisions(Rules(), [(0, bytes([0, 1, 2, 0]))])
    assert [each.line for each in decisions] == [4, 4, 3, 4]


def test_a_class_of_the_callers_is_named_after_itself_unless_it_has_a_name():
    class Nameless(library.load().GTFT):
        pass

    class Named(Nameless):
        name = "Mine"

    class Broken(Nameless):
        def __init__(self):
            raise ValueError("no table")

    names = [in_process.entry_of(each).name for each in (Nameless(0.1), Named(0.2))]
    assert names == ["Nameless: 0.1", "Mine: 0.2"]
    with pytest.raises(UsageError, match="Cannot make a Broken: no table"):
        in_process.entry_of(Broken)


@pytest.mark.parametrize("code", ["", "x = 1", "def play(history, memory):\n    return 1, None"])
def test_a_python_file_of_no_format_is_told_which_exist(code, tmp_path):
    with pytest.raises(CandidateError, match=r"axelrod\.Player.*opp_history.*history, memory"):
        next(load_player(str(write(tmp_path, "f.py", code)), SANDBOX).play(Rules(), 1, 0))
