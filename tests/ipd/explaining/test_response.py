"""The search for a best response, on strategies whose best response is known."""

import functools
import math

import pytest

from openevolve_lite.ipd.engine import Matches, Opponents, play
from openevolve_lite.ipd.explaining.response import best_response
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.scripted import scripted

pytestmark = pytest.mark.slow


def respond(name, effort=400_000, **rules):
    player = library.find(name)
    met = play(player, Matches.of(Opponents.equal([scripted([0])]), Rules(**rules), 0))
    return best_response(player, met, effort, 0)


def test_a_search_that_runs_out_of_time_claims_nothing():
    player = library.find("Grudger")
    met = play(player, Matches.of(Opponents.equal([scripted([0])]), Rules(turns=50), 0))
    assert best_response(player, met, 400_000, 0, deadline=-math.inf) is None


@pytest.mark.parametrize(
    ("name", "moves", "points", "exact"),
    [
        ("Cooperator", "D" * 50, 250, True),
        ("Defector", "D" * 50, 50, False),
        ("Tit For Tat", "C" * 49 + "D", 152, False),
        ("Grudger", "C" * 49 + "D", 152, False),
        ("Tit For 2 Tats", "DC" * 24 + "DD", 202, False),
        ("Bully", "D" * 50, 246, False),
        # It cooperates for good with whoever opens with C and D.
        ("Handshake", "C" + "D" * 49, 244, False),
    ],
)
def test_known_responses(name, moves, points, exact):
    found = respond(name, turns=50)
    assert (found.moves, found.payoff, found.exact) == (moves, pytest.approx(points / 50), exact)


@pytest.mark.parametrize("name", ["Evolved FSM 16", "Fortress4", "Predator", "TF1"])
def test_it_earns_all_that_a_machine_can_be_made_to_give(name):
    import axelrod as axl

    machine, (C, D) = library.find(name).strategy(), (axl.Action.C, axl.Action.D)

    @functools.cache
    def most(state, move, turns):
        def after(ours):
            later = most(*machine.fsm.state_transitions[state, ours], turns - 1)
            return axl.Game().score((ours, move))[0] + later

        return max(after(C), after(D)) if turns else 0

    found = respond(name, turns=40)
    assert found.payoff == pytest.approx(
        most(machine.initial_state, machine.initial_action, 40) / 40
    )
    script = axl.MockPlayer([axl.Action[move] for move in found.moves])
    (match := axl.Match((script, machine), 40)).play()
    assert match.final_score_per_turn() == pytest.approx((found.payoff, found.leaves))
    assert "".join(str(theirs) for _, theirs in match.result) == found.replies


def test_a_short_match_is_searched_whole_and_the_payoffs_count():
    found = respond("Tit For Tat", turns=8, payoffs=Payoffs(temptation=9))
    assert found.exact and found.payoff == (4 * 9 + 3) / 8


def test_luck_is_not_sold_as_an_exploit():
    # All that can be done with a coin is to defect, for a mean of (5 + 1) / 2.
    found = respond("Random", turns=30)
    assert found.random and not found.exact and found.moves.count("D") >= 28
    assert found.payoff == pytest.approx(3, abs=4 * found.standard_error + 0.05)
