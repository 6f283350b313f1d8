import random
from dataclasses import dataclass
from itertools import combinations

import pytest

from openevolve_lite.ipd.profile import Design, profile_player
from openevolve_lite.ipd.profile.games import Game, History, Round, play_games
from openevolve_lite.ipd.profile.metrics import measure


@dataclass
class Rule:
    """Plays `choose(the opponent's moves, a generator)`."""

    choose: object
    name: str = "rule"
    stochastic = repeatable = True

    def play(self, rules, seed, seat):
        seen, rng = [], random.Random(seed)
        while True:
            seen.append((yield int(self.choose(seen, rng))) % 2)


TIT_FOR_TAT = Rule(lambda seen, _: seen[-1:] == [1])
GRUDGER = Rule(lambda seen, _: 1 in seen)
ALL_DEFECT, ALL_COOPERATE = Rule(lambda *_: 1), Rule(lambda *_: 0)
COIN = Rule(lambda _, rng: rng.random() < 0.3)


def letters(moves):
    return "".join("CD"[move] for move in moves)


@pytest.mark.parametrize(
    ("name", "player", "expected"),
    [
        ("Copycat", "CDDCDCCC", "CCDDCDCC"),
        ("Copykitten", "DCDDDCDC", "CCCCDDCC"),
        ("Grudger", "CCDCCCCC", "CCCDDDDD"),
        ("Simpleton", "CDCCDDCC", "CCDDDCDD"),
        ("Detective", "CCDDCDCC", "CDCCDCDC"),
        ("Detective", "CCCDCCCC", "CDCCDDDD"),
    ],
)
def test_opponents(name, player, expected):
    history = play_games(Rule(lambda seen, _: player[len(seen)] == "D"), Design(1, 8))
    assert letters(r.opponent_move for r in history.against(name).games[0].rounds) == expected


def test_random_is_fair_and_seeded_per_game():
    def draws(seed):
        games = play_games(ALL_DEFECT, Design(seed=seed)).against("Random").games
        return [letters(each.opponent_move for each in game.rounds) for game in games]

    assert draws(0) == draws(0)
    assert len({*draws(0), *draws(1)}) == 10
    assert 200 < "".join(draws(0)).count("D") < 300


# Worked out on paper for one game of 10 rounds against each of the seven fixed opponents.
# Tit For Tat meets Detective's CDCCCCCCCC with CCDCCCCCCC, for 29 points.
# Grudger meets its CDCCDDDDDD with CCDDDDDDDD, for 19.
# All Defect takes 50, 10, 14, 18, 14, 30 and 22 points from the opponents in their order.
# All Cooperate meets Detective's CDCCDDDDDD, for 9.
@pytest.mark.parametrize(
    ("player", "expected"),
    [
        (TIT_FOR_TAT, [(60, 70), (7, 7), (10, 10), (1, 1), (2, 20), (63, 63), (188, 70)]),
        (GRUDGER, [(53, 70), (7, 7), (15, 15), (0, 1), (2, 20), (61, 63), (178, 70)]),
        (ALL_DEFECT, [(0, 70), (0, 7), (42, 42), (0, 5), (0, 20), (42, 63), (158, 70)]),
        (ALL_COOPERATE, [(70, 70), (7, 7), (0, 15), (1, 1), (17, 20), (48, 63), (159, 70)]),
    ],
)
def test_metrics_against_values_worked_out_on_paper(player, expected):
    played = play_games(player, Design(2, 10))
    games = [game for game in played.games if game.opponent != "Random"]
    estimates = measure(History("p", played.design, games))
    consistency = estimates.pop("consistency")
    assert (consistency.count, consistency.out_of) == (70, 70)
    assert [(e.count / 2, e.out_of / 2) for e in estimates.values()] == expected
    assert all(e.low == e.value == e.high == e.count / e.out_of for e in estimates.values())


def test_a_rate_with_nothing_to_count_is_none():
    estimates = profile_player(TIT_FOR_TAT, Design(1, 1))
    undefined = [name for name, each in estimates.items() if each.value is None]
    assert undefined == ["retaliation", "forgiveness", "consistency", "lag_one_agreement"]
    assert estimates["cooperation"].low is None


def test_unreadable_rounds_are_left_out():
    def game(number, moves):
        return Game("All Defect", number, [Round(int(m == "D"), 1, m != "?") for m in moves])

    estimates = measure(History("p", Design(2, 4), [game(1, "C?DD"), game(2, "??CD")]))
    assert [(each.count, each.out_of) for each in estimates.values()] == [
        *((2, 5), (1, 1), (3, 4), (0, 0), (2, 5), (1, 2), (3, 4), (3, 5))
    ]


def test_consistency_compares_every_pair_of_games():
    history = play_games(COIN, Design(4, 20))
    equal = [
        a.move == b.move
        for one, two in combinations(history.games, 2)
        if one.opponent == two.opponent != "Random"
        for a, b in zip(one.rounds, two.rounds, strict=True)
    ]
    estimate = measure(history)["consistency"]
    assert (estimate.count, estimate.out_of) == (sum(equal), len(equal))


@pytest.mark.slow
def test_intervals_cover_the_truth_even_when_a_games_moves_go_together():
    class Moody:
        name = "moody"
        stochastic = repeatable = True

        def play(self, rules, seed, seat):
            mood = int(random.Random(seed).random() < 0.3)
            while True:
                yield mood

    for player in (COIN, Moody()):
        runs = [profile_player(player, Design(5, 10, seed))["cooperation"] for seed in range(100)]
        assert 88 <= sum(each.low <= 0.7 <= each.high for each in runs) < 100
