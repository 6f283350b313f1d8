"""The opponents that a config asks for: weights, arguments, files and the held-out share."""

import pytest
import yaml
from arena_support import COOPERATOR, DEFECTOR, MIRROR, run, write

from openevolve_lite.ipd.opponents import files
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.settings import Setup

SIX = ["Tit For Tat", "Defector", "Cooperator", "Alternator", "Grudger", "Prober"]


@pytest.fixture
def evaluate(tmp_path, capsys):
    """The config lies in `tmp_path`, which is not the working folder."""

    def ran(*flags, **game):
        config = write(tmp_path, "config.yaml", yaml.safe_dump({"game": {"turns": 10} | game}))
        return run(capsys, "evaluate", "Defector", "-c", config, *(flags or ["--json"]))

    return ran


@pytest.fixture
def folder(tmp_path):
    for name, text in {
        "b.asm": DEFECTOR,
        "A.ASM": COOPERATOR,
        "c.py": "def strategy(history, memory):\n    return 1, None\n",
        "more/d.asm": MIRROR,
        "README.md": "Notes",
        "LICENSE": "Terms",
        "__init__.py": "",
        "._b.asm": b"\0\5\26\7",
    }.items():
        write(tmp_path, f"the entries/{name}", text)


def scores(ran):
    assert ran.status == 0, ran.err
    return ran.json["artifacts"]["opponent_scores"]


def held_out(**game):
    return field_of(Setup.of({"game": {"opponents": SIX} | game})).held_out


def test_the_score_is_the_weighted_mean(evaluate):
    ran = evaluate(opponents=[{"name": "Cooperator", "weight": 3}, "Defector"])
    assert ran.json["score"] == pytest.approx((3 * 5 + 1) / 4)


def test_an_extra_opponent_that_is_in_the_field_only_gets_its_weight():
    heavy = {"extra_opponents": [{"name": "grudger", "weight": 7}]}
    field, usual = field_of(Setup.of({"game": heavy})), field_of(Setup())
    assert field.names == usual.names
    assert field.weights == tuple(7 if name == "Grudger" else 1 for name in usual.names)


def test_arguments_reach_the_constructor_and_the_match_is_axelrods(evaluate):
    axl = library.load()
    C, D = axl.Action.C, axl.Action.D
    machine = {"transitions": [[1, "C", 1, "D"], [1, "D", 1, "C"]], "initial_action": "D"}
    opponents = [
        axl.GTFT(p=0.1),
        axl.GTFT(p=0.9),
        axl.Cycler("CCD"),
        axl.FSMPlayer(((1, C, 1, D), (1, D, 1, C)), 1, D),
    ]
    expected = axl.Tournament(
        [axl.Defector(), *opponents],
        turns=10,
        repetitions=1,
        edges=[(0, at) for at in (1, 2, 3, 4)],
        seed=0,
    ).play(progress_bar=False)
    listed = [
        {"name": "GTFT", "args": {"p": 0.1}},
        {"name": "GTFT", "args": {"p": 0.9}},
        {"name": "Cycler", "args": {"cycle": "CCD"}},
        {"name": "FSMPlayer", "args": machine},
    ]
    found = scores(evaluate(opponents=listed))
    assert list(found) == [str(each) for each in opponents]
    assert list(found.values()) == pytest.approx(expected.payoff_matrix[0][1:])


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("the entries", ["A", "b", "c"]),
        ("the entries/", ["A", "b", "c"]),
        ("the entries/*", ["A", "b", "c"]),
        ("the entries/[bc].*", ["b", "c"]),
        ("**/*.asm", ["b", "d"]),
        ("the entries/more/d.asm", ["d"]),
    ],
)
def test_a_folder_or_a_pattern_stands_for_its_players(written, names, folder, evaluate):
    assert list(scores(evaluate(opponents=[written]))) == names


def test_each_file_of_a_folder_gets_its_weight_and_can_be_excluded(folder, evaluate):
    listed = [{"name": "the entries", "weight": 2}, "Defector"]
    ran = evaluate(opponents=listed, excluded_opponents=["c"])
    assert ran.json["score"] == pytest.approx((2 * 5 + 2 * 1 + 1) / 5)


@pytest.mark.parametrize(
    ("opponents", "message"),
    [
        (["Tit For Tot"], "Did you mean 'Tit For Tat'"),
        (["Darwin"], "reads its opponent's code"),
        (["Random: 0.1, 2"], "It takes p"),
        (["Random: 0.1)(2"], "It takes p"),
        (["Random: often"], "It takes p"),
        (["Rondom: 0.1"], "Did you mean 'Random: 0.5'"),
        (["Defector", "defector"], "two opponents named 'Defector'"),
        ([{"name": "GTFT", "args": {"q": 1}}], "It takes p"),
        ([{"name": "GTFT", "args": {"p": "often"}}], "does not work with the args"),
        ([{"name": "GTFT", "weight": 0}], "weight"),
        ([{"name": "GTFT", "weight": float("nan")}], "weight"),
        ([{"name": "GTFT", "wieght": 2}], "wieght"),
        ([{"weight": 2}], "name"),
        ([{"name": "the entries", "args": {"p": 1}}], "Only a library strategy takes"),
        (["the entries/*.md"], "matches no player's file"),
        (["the entries/README.md"], "strategy(history, memory)"),
        (["absent/e.py"], "Cannot read"),
    ],
)
def test_a_wrong_opponent_is_exit_2_and_explained(opponents, message, folder, evaluate):
    ran = evaluate(opponents=opponents)
    assert (ran.status, ran.out) == (2, "")
    assert message in " ".join(ran.err.split())


def test_too_many_files_and_too_few_opponents_are_refused(folder, evaluate, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILES", 2)
    assert "over the limit of 2" in " ".join(evaluate(opponents=["the entries"]).err.split())
    assert "leaves no opponent" in evaluate(opponents=SIX, excluded_opponents=SIX).err


def test_an_opponent_that_fails_is_named_and_is_not_the_candidates_failure(tmp_path, evaluate):
    write(tmp_path, "brittle.py", "def strategy(mine, theirs):\n    return all(theirs) or 1 / 0")
    ran = evaluate(opponents=["Defector", "brittle.py", "Grudger"])
    assert (ran.status, ran.out) == (1, "")
    assert all(word in ran.err for word in ("opponent brittle", "ZeroDivisionError"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("payoffs", ["snowdrift", "stag-hunt", {"benefit": 3, "cost": 1}])
def test_undefined_opponents_are_left_out_by_name_unless_they_were_asked_for(payoffs, evaluate):
    ran = evaluate(payoffs=payoffs)
    missing = set(field_of(Setup()).names) - set(scores(ran))
    assert 0 < len(missing) < 15
    assert all(" ".join(ran.err.split()).count(name) == 1 for name in missing)
    assert evaluate(payoffs=payoffs, excluded_opponents=sorted(missing)).err == ""
    for key in ("opponents", "extra_opponents"):
        refused = evaluate(payoffs=payoffs, **{key: [min(missing)]})
        assert refused.status == 2
        assert min(missing) in " ".join(refused.err.split())


def test_a_named_set_and_printed_arguments_are_opponents(evaluate):
    first = [str(each()) for each in library.load().axelrod_first_strategies]
    ran = evaluate(opponents=["Axelrod first strategies", "Random: 0.1"])
    assert list(scores(ran)) == [*first, "Random: 0.1"]
    rest = field_of(Setup.of({"game": {"excluded_opponents": ["axelrod_first_strategies"]}}))
    assert len(rest) == 222 - len(first)


@pytest.mark.parametrize("points", [1e308, -1e308, 10**400, float("inf"), float("nan")])
def test_a_payoff_that_would_overflow_is_refused(points, evaluate):
    ran = evaluate(payoffs={"reward": points})
    assert ran.status == 2
    assert "game.payoffs.reward" in ran.err


def test_the_holdout_depends_on_its_seed_and_not_on_the_order():
    shares = [held_out(holdout=0.5, holdout_seed=seed) for seed in range(4)]
    assert {len(each) for each in shares} == {3}
    assert len(set(shares)) > 2
    assert held_out(holdout=0.5, holdout_seed=1, opponents=SIX[::-1]) == shares[1]


def test_the_folds_cover_the_field_once():
    folds = [held_out(holdout=0.25, holdout_seed=5, holdout_fold=at) for at in range(4)]
    assert sorted(name for each in folds for name in each) == sorted(SIX)
    with pytest.raises(ValueError, match="from 0 to 3"):
        held_out(holdout=0.25, holdout_fold=4)


def test_one_opponent_is_always_left_to_search_on():
    assert len(held_out(holdout=0.99)) == len(SIX) - 1


def test_evaluate_names_the_held_out_opponents_and_leaves_them_out(evaluate):
    game = {"opponents": SIX, "holdout": 0.34, "holdout_seed": 2}
    ran = evaluate(**game)
    assert set(ran.json["held_out"]) == held_out(**game) == set(SIX) - set(scores(ran))
    assert f"(2): {'; '.join(ran.json['held_out'])}" in evaluate("--seed", 0, **game).out
