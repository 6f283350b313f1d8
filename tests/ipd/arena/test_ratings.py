import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.leaderboard import head_to_head, leaderboard, suggest
from openevolve_lite.ipd.arena.ratings import MAX_PLAYERS, rate, win_chance
from openevolve_lite.ipd.arena.results import Tally


def test_ten_to_one_is_400_points_about_a_mean_of_1500_whatever_the_draws():
    ratings = rate([Tally("a", "b", 60, 4, draws=500), Tally("b", "a", 6, 40)])
    assert (ratings["a"].elo, ratings["b"].elo) == pytest.approx((1700, 1300))
    # Each is half of the gap from the mean, and a log-odds has variance 1/wins + 1/losses.
    expected = 1.96 * 400 / math.log(10) * math.sqrt(1 / 100 + 1 / 10) / 2
    assert ratings["a"].interval == pytest.approx(expected)


def test_a_long_ladder_converges():
    ratings = rate([Tally(f"{n + 1}", f"{n}", 1000, 1) for n in range(60)])
    assert ratings["60"].elo - ratings["0"].elo == pytest.approx(60 * 1200)


def test_an_unbeaten_player_is_finite_first_and_leaves_other_gaps_nearly_exact():
    ratings = rate([Tally("top", "b", 1, 0), Tally("top", "c", 1, 0), Tally("b", "c", 1000, 100)])
    assert ratings["b"].elo < ratings["top"].elo < 2500
    assert ratings["b"].elo - ratings["c"].elo == pytest.approx(400, abs=1)
    assert ratings["top"].interval > ratings["b"].interval
    assert rate([Tally("a", "b", 100, 0)])["a"].elo > rate([Tally("a", "b", 99, 1)])["a"].elo


@pytest.mark.parametrize("sign", [1, -1], ids=["unbeaten", "winless"])
def test_one_game_each_puts_a_perfect_record_beyond_those_it_met(sign):
    tallies = [Tally("new", old, 1, 0) for old in "abc"] + [
        Tally("a", old, 1000, 0) for old in "bc"
    ]
    if sign < 0:
        tallies = [Tally(each.b, each.a, each.wins_a, 0) for each in tallies]
    ratings = rate(tallies)
    assert sign * (ratings["new"].elo - ratings["a"].elo) > 0


def test_unconnected_groups_are_rated_apart():
    tallies = [Tally("a", "b", 9, 1), Tally("x", "y", 5, 5), Tally("y", "z", 5, 5)]
    ratings = rate([*tallies, Tally("a", "meek", 0, 0, draws=10)], ["idle"])
    assert [ratings[name].group for name in "xyzab"] == [1, 1, 1, 2, 2]
    assert ratings["a"].elo + ratings["b"].elo == pytest.approx(3000)
    assert (ratings["meek"].interval, ratings["idle"].interval) == (None, None)
    assert win_chance(ratings["a"], ratings["x"]) == 0.5


names = st.sampled_from("abcdef")
counts = st.sampled_from([0, 0, 1, 2, 50, 10**6, 10**9])


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.builds(Tally, names, names, counts, counts), max_size=12))
def test_any_record_gives_finite_ratings_that_explain_the_wins(tallies):
    ratings = rate(tallies)
    for name, rating in ratings.items():
        assert math.isfinite(rating.elo + (rating.interval or 0))
        met = head_to_head(tallies).get(name, {})
        expected = sum(form.games * win_chance(rating, ratings[by]) for by, form in met.items())
        assert abs(expected - sum(form.wins for form in met.values())) <= 1


def test_intervals_cover_the_truth_about_95_times_in_100():
    rng, truth, covered = random.Random(1), {"a": 1400, "b": 1480, "c": 1620}, 0
    for _ in range(200):
        tallies = []
        for a, b in ("ab", "bc", "ac"):
            wins = sum(
                rng.random() < 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400)) for _ in range(60)
            )
            tallies.append(Tally(a, b, wins, 60 - wins))
        rating = rate(tallies)["c"]
        covered += abs(rating.elo - truth["c"]) <= rating.interval
    assert 180 <= covered <= 198


def test_too_many_players_are_refused():
    with pytest.raises(UsageError, match="limit"):
        rate([], map(str, range(MAX_PLAYERS + 1)))


TALLIES = [
    Tally("a", "b", 6, 4, 0, 100, 110),
    Tally("c", "a", 1, 9, 10, 99, 100),
    Tally("b", "c", 8, 2),
    Tally("a", "a", 5, 5),
]


def test_leaderboard_figures_and_pareto_front():
    rows = leaderboard(TALLIES)
    assert [(row.name, row.games, row.opponents, row.pareto) for row in rows] == [
        ("a", 30, 2, True),
        ("b", 20, 2, True),
        ("c", 30, 2, False),
    ]
    assert [row.win_rate for row in rows] == pytest.approx([0.5, 0.6, 0.1])
    assert [row.margin for row in rows] == pytest.approx([(-100 + 20) / 30, 10, -1])


def test_suggestions_favour_close_and_little_played_opponents():
    choices = suggest("a", TALLIES, ["new"])
    assert [choice.name for choice in choices] == ["new", "b", "c"]
    chance = choices[1].win_chance
    assert choices[1].information == pytest.approx(chance * (1 - chance) / math.sqrt(11))
