"""Best responses, the tree of lines, and the player that is printed from them."""

import math
import random
from concurrent.futures import Executor, Future

import pytest
from reference import axelrod_player, player_file, reference_figures

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.book import appraisal, branches, planning, responses
from openevolve_lite.ipd.book.cores import Core, core_of
from openevolve_lite.ipd.book.printer import print_player
from openevolve_lite.ipd.book.samples import payoff, samples_of
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import load_player, read_entry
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


def planned(setup, matches=3000, seconds=math.inf):
    budget = planning.Budget(matches, seconds)
    return planning.plan_book(TIT_FOR_TAT, setup, 0, budget, AtOnce(), lambda: None)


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
    [sample, *_] = samples_of(load_player(opponent, Setup.of(None).sandbox), RULES, 0)
    start = sample.play(planning.TIT_FOR_TAT)
    best = responses.best_response(sample, start, 600, random.Random(0))
    assert payoff(best, RULES) == points / TURNS


@pytest.mark.slow
@pytest.mark.parametrize(("grudgers", "probes"), [(1, True), (30, False)])
def test_it_probes_only_where_the_whole_tree_pays(grudgers, probes):
    grudger = {"name": "Grudger", "weight": grudgers}
    book = planned(setup_of("Cooperator", "Tit For 2 Tats", grudger)).book
    assert branches.is_consistent(book.certain)
    assert any(line[:15] != outcomes("R" * 15) for line in book.lines) == probes


@pytest.mark.slow
def test_axelrod_gives_the_printed_player_the_planned_score(tmp_path):
    game = {
        "opponents": ["Cooperator", "Grudger", "Alternator", "Detective", "Prober", "Bully"],
        "turns": TURNS,
        "payoffs": {"reward": 4, "sucker": -1, "temptation": 7, "punishment": 0},
    }
    opening = planned(Setup.of({"game": game}))
    worth, rules = opening.simulation.worth, opening.simulation.rules
    code = print_player(TIT_FOR_TAT, appraisal.annotated_lines(opening), rules)
    score = reference_figures(saved(tmp_path, code), **game)["score"]
    assert score == pytest.approx(worth(opening.book.matches))
    assert worth(opening.before.matches) + 0.5 < score <= appraisal.identity_known(opening)
    assert "# For Alternator." in code


@pytest.mark.slow
def test_a_random_opponent_counts_over_many_seeds_and_is_not_memorised():
    opening = planned(setup_of("Random", "Cooperator"), 1500)
    assert len(opening.book.lucky) >= 8
    assert len(opening.book.certain) == 1
    assert all(len(line) < 10 for line in opening.book.guesses)


def test_with_no_time_the_book_is_the_cores_own_play():
    opening = planned(setup_of("Cooperator", "Defector"), math.inf, 1e-9)
    assert opening.book == opening.before
    assert appraisal.annotated_lines(opening) == {}


def test_the_core_takes_over_at_the_first_unexpected_reply_and_has_seen_every_turn(tmp_path):
    source = player_file(tmp_path, COUNTING).read_text()
    code = print_player(Core(source, "Evolvo", False), {outcomes("T" * TURNS): ""}, RULES)
    path = saved(tmp_path, code)
    assert code.startswith(source)
    assert own_moves(path, "Cooperator") == "D" * TURNS
    assert own_moves(path, "TitForTat") == "DDCCCCD" + "C" * 13
    assert own_moves(path, "Cooperator", turns=8) == "CCCCCCDC"


def test_the_player_equals_its_clone_after_a_reset(tmp_path):
    path = saved(tmp_path, print_player(TIT_FOR_TAT, {outcomes("RT" * 10): ""}, RULES))
    axl, player = library.load(), axelrod_player(path)
    axl.Match((player, axl.Defector()), TURNS).play()
    player.reset()
    assert player == player.clone()
    assert player.name.startswith("Tit For Tat with book ")
    assert axl.Classifiers["makes_use_of"](player) == {"length"}


def test_a_player_with_a_book_can_be_a_core(tmp_path):
    first = print_player(TIT_FOR_TAT, {outcomes("RT" * 10): ""}, RULES)
    second = print_player(Core(first, "Evolvo", False), {outcomes("RTTTT"): ""}, RULES)
    assert own_moves(saved(tmp_path, second), "Cooperator") == "CDDDD" + "C" * 15


@pytest.mark.parametrize("seed", range(20))
def test_a_line_is_printed_as_an_expression_of_its_letters(seed):
    rng = random.Random(seed)
    runs = ("".join(rng.choices("RSTP", k=rng.randint(1, 9))) for _ in range(30))
    letters = "".join(each * rng.choice((1, 1, 2, 20)) for each in runs)
    name = 'x\nraise SystemExit """ EVOLVE-BLOCK-START'
    code, names = print_player(TIT_FOR_TAT, {outcomes(letters): name}, RULES), {}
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
    appraisal.require_unchanged_play(entry, core, setup)
    path = saved(tmp_path, print_player(core, {}, RULES))
    assert own_moves(path, "Alternator", 4) == ("CCDD" if "angry" in function else "CCDC")


@pytest.mark.slow
def test_a_core_that_cannot_be_a_base_class_is_refused(tmp_path):
    body = COUNTING.replace("super()", "super(Evolvo, self)")
    entry, setup = read_entry(str(player_file(tmp_path, body))), setup_of("Cooperator")
    with pytest.raises(UsageError, match=r"write super\(\) instead"):
        appraisal.require_unchanged_play(entry, core_of(entry, setup), setup)
