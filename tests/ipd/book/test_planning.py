"""Best responses, the tree of lines, and the player that is printed from them."""

import math
import random
from concurrent.futures import Executor, Future

import numpy as np
import pytest
from reference import MIXED, axelrod_player, player_file, reference_figures

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.book import appraisal, planning
from openevolve_lite.ipd.book.cores import Core, core_of
from openevolve_lite.ipd.book.following import behind, player_of
from openevolve_lite.ipd.book.printer import print_player, require_faithful_print
from openevolve_lite.ipd.engine import play
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import read_entry
from openevolve_lite.ipd.settings import Setup

TURNS = 20
RULES = Rules(turns=TURNS)
TIT_FOR_TAT = Core("", "axelrod.TitForTat", False)
# Its moves hang on a count that only it keeps, so they show whether it saw every turn.
COUNTING = """
def __init__(self):
    super().__init__()
    self.asked = 0

def strategy(self, opponent):
    self.asked += 1
    return D if self.asked == 7 else C
"""


class AtOnce(Executor):
    def submit(self, function, *arguments):
        done = Future()
        done.set_result(function(*arguments))
        return done


def outcomes(letters):
    return bytes(map("RSTP".index, letters))


def setup_of(*opponents, **game):
    return Setup.of({"game": {"opponents": list(opponents), "turns": TURNS, **game}})


def planned(setup, turns=2e6, seconds=math.inf, core="Tit For Tat"):
    subject = planning.BookTask(read_entry(str(core)), setup, 0)
    return planning.plan_book(subject, planning.Allowance(turns, seconds), AtOnce(), lambda: None)


def saved(folder, code):
    (folder / "booked.py").write_text(code, encoding="utf-8")
    return folder / "booked.py"


def own_moves(path, opponent, turns=TURNS):
    axl = library.load()
    played = axl.Match((axelrod_player(path), getattr(axl, opponent)()), turns).play()
    return "".join(str(move) for move, _ in played)


@pytest.mark.parametrize(
    ("opponent", "points"),
    [
        ("Cooperator", 5 * 20),
        ("Defector", 20),
        ("Grudger", 3 * 19 + 5),
        ("Tit For Tat", 3 * 19 + 5),
        # Every other turn, and both of the last two.
        ("Tit For 2 Tats", 4 * 18 + 10),
    ],
)
def test_best_responses_are_the_known_ones(opponent, points):
    [line] = planned(setup_of(opponent), 1e6).book
    assert sum(RULES.payoffs.by_outcome[each] for each in line) == points


@pytest.mark.parametrize(("grudgers", "probes"), [(1, True), (30, False)])
def test_it_probes_only_where_the_whole_tree_pays(grudgers, probes):
    grudger = {"name": "Grudger", "weight": grudgers}
    book = planned(setup_of("Cooperator", "Tit For 2 Tats", grudger)).book
    assert any(line[:15] != outcomes("R" * 15) for line in book) == probes


def test_a_probe_must_also_pay_for_the_random_opponents_that_it_provokes():
    touchy = {"name": "Inverse", "weight": 200}
    assert [*planned(setup_of("Cooperator")).book] == [outcomes("T" * TURNS)]
    [line] = planned(setup_of("Cooperator", touchy)).book
    assert line.startswith(outcomes("R" * 10))


@pytest.mark.slow
def test_axelrod_gives_the_printed_player_the_appraised_score(tmp_path):
    game = {
        "opponents": ["Cooperator", "Grudger", "Alternator", "Detective", "Prober", "Bully"],
        "turns": TURNS,
        "payoffs": {"reward": 4, "sucker": -1, "temptation": 7, "punishment": 0},
        "unseen_opponents": 4,
    }
    subject = read_entry("Tit For Tat"), Setup.of({"game": game}), 0
    book, responses = planned(subject[1])
    code = print_player(TIT_FOR_TAT, book, subject[1].game.rules)
    score = reference_figures(saved(tmp_path, code), **game)["score"]
    booked, alone = (appraisal.appraise(*subject, each).scores[0] for each in (book, ()))
    assert score == pytest.approx(booked)
    assert alone + 0.5 < score < appraisal.identity_known(*subject, responses)
    assert "# For Alternator." in code


@pytest.mark.slow
@pytest.mark.parametrize("game", [{}, {"noise": 0.05}, {"prob_end": 0.1}, {"hide_length": True}])
def test_the_printed_player_makes_the_moves_that_were_scored(tmp_path, game):
    path, setup = player_file(tmp_path, COUNTING), setup_of(*MIXED, repetitions=3, **game)
    entry, book = read_entry(str(path)), planned(setup, 3e6, core=path).book
    code = print_player(core_of(entry, setup), book, setup.game.rules)
    core, matches = player_of(entry, setup), MeanPayoff(setup).matches(1)["configured"]
    printed = play(player_of(read_entry(str(saved(tmp_path, code))), setup), matches).outcomes
    assert np.array_equal(printed, play(core, behind(book, matches)).outcomes)
    assert not np.array_equal(printed, play(core, matches).outcomes)


def test_a_hidden_length_leaves_no_trace_in_the_book():
    names = ("Tit For Tat", "Grudger", "Alternator")
    short, long = (planned(setup_of(*names, turns=it, hide_length=True)).book for it in (20, 50))
    assert short == long
    [peace] = (line for line, its in short.items() if "Grudger" in its)
    assert set(peace) == {0}


def test_a_random_opponent_gets_no_line():
    assert [*planned(setup_of("Random", "Cooperator"), 2e5).book.values()] == [["Cooperator"]]
    assert planned(setup_of("Random")).book == {}


def test_a_core_that_uses_chance_gets_lines_that_agree():
    book = planned(setup_of("Cooperator", "Grudger", "Tit For Tat"), math.inf, 1e-9, "Random").book
    assert len(book) == 1


def test_with_no_time_the_book_is_the_cores_own_play():
    book = planned(setup_of("Cooperator", "Defector"), math.inf, 1e-9).book
    assert book == {outcomes("R" * 20): ["Cooperator"], outcomes("S" + "P" * 19): ["Defector"]}


def test_the_core_takes_over_at_the_first_unexpected_reply_and_has_seen_every_turn(tmp_path):
    source = player_file(tmp_path, COUNTING).read_text()
    code = print_player(Core(source, "Evolvo", False), {outcomes("T" * TURNS): []}, RULES)
    path = saved(tmp_path, code)
    assert code.startswith(source)
    assert own_moves(path, "Cooperator") == "D" * TURNS
    assert own_moves(path, "TitForTat") == "DDCCCCD" + "C" * 13
    assert own_moves(path, "Cooperator", turns=8) == "CCCCCCDC"


def test_the_player_equals_its_clone_after_a_reset(tmp_path):
    path = saved(tmp_path, print_player(TIT_FOR_TAT, {outcomes("RT" * 10): []}, RULES))
    axl, player = library.load(), axelrod_player(path)
    axl.Match((player, axl.Defector()), TURNS).play()
    player.reset()
    assert player == player.clone()
    assert player.name.startswith("Tit For Tat with book ")
    assert axl.Classifiers["makes_use_of"](player) == {"length"}


def test_a_player_with_a_book_can_be_a_core(tmp_path):
    first = print_player(TIT_FOR_TAT, {outcomes("RT" * 10): []}, RULES)
    second = print_player(Core(first, "Evolvo", False), {outcomes("RTTTT"): []}, RULES)
    assert own_moves(saved(tmp_path, second), "Cooperator") == "CDDDD" + "C" * 15


@pytest.mark.parametrize("seed", range(20))
def test_a_line_is_printed_as_an_expression_of_its_letters(seed):
    rng = random.Random(seed)
    runs = ("".join(rng.choices("RSTP", k=rng.randint(1, 9))) for _ in range(30))
    letters = "".join(each * rng.choice((1, 1, 2, 20)) for each in runs)
    name = 'x\nraise SystemExit """ EVOLVE-BLOCK-START'
    code, names = print_player(TIT_FOR_TAT, {outcomes(letters): [name]}, RULES), {}
    library.load()
    exec(code, names)
    assert list(names["Evolvo"].OPENING_BOOK) == [letters]
    assert max(map(len, code.splitlines())) <= 100
    assert "EVOLVE-BLOCK" not in code


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [
        "def strategy(mine, theirs):\n    return not theirs or theirs[-1]\n",
        "def strategy(history, memory):\n"
        "    angry = memory or 0 in history[1]\n"
        "    return 'defect' if angry else 'cooperate', angry\n",
    ],
)
def test_a_function_is_a_core(tmp_path, function):
    entry, setup = read_entry(str(saved(tmp_path, function))), setup_of("Alternator", "Prober")
    core = core_of(entry, setup)
    require_faithful_print(entry, core, setup)
    path = saved(tmp_path, print_player(core, {}, RULES))
    assert own_moves(path, "Alternator", 4) == ("CCDD" if "angry" in function else "CCDC")


@pytest.mark.slow
def test_a_core_that_cannot_be_a_base_class_is_refused(tmp_path):
    body = COUNTING.replace("super()", "super(Evolvo, self)")
    entry, setup = read_entry(str(player_file(tmp_path, body))), setup_of("Cooperator")
    with pytest.raises(UsageError, match=r"write super\(\) instead"):
        require_faithful_print(entry, core_of(entry, setup), setup)
