"""The climb's shortcuts, each against the plain way."""

import random

import numpy as np
import pytest
from rule_programs import PROGRAMS, covering_lists, layout

from openevolve_lite.ipd.engine import Matches, Opponents, play
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.rules.climbing.climb import Climb
from openevolve_lite.ipd.rules.climbing.edits import Choice, Editor
from openevolve_lite.ipd.rules.climbing.sampling import samples_of
from openevolve_lite.ipd.rules.player import as_written, compiled_player
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT
from openevolve_lite.ipd.rules.vocabulary import STATISTICS
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.sandbox import SandboxSettings

GAME = {"opponents": ["Tit For 2 Tats", "Random", "Alternator", "Grudger"], "turns": 24}
GAME["unseen_opponents"] = 8


@pytest.mark.parametrize("kind", PROGRAMS)
@pytest.mark.parametrize(
    "rules",
    [
        Rules(turns=30, noise=0.1),
        Rules(prob_end=0.05, payoffs={"benefit": 2.3, "cost": 0.7}, noise=0.05),
    ],
    ids=["noise", "another game"],
)
def test_printed_rules_make_the_moves_of_their_kernel(kind, rules):
    matches = Matches.of(Opponents.equal(generated.drawn(0, 100).players[::8]), rules, 0)
    for listed in covering_lists(random.Random(2), kind, 2 if kind == "assembly" else 3):
        code = layout(kind).code(listed).encode()
        entry = Entry("rules", "prison" if kind == "assembly" else "python", code)
        written = as_written(as_player(entry, SandboxSettings()))
        wanted = play(written, matches).outcomes
        assert np.array_equal(play(compiled_player(listed), matches).outcomes, wanted)


def climbed(game):
    objective, rng = objective_of(Setup.of({"game": GAME | game})), random.Random(0)
    bounds = {name: 12 for name, each in STATISTICS.items() if each.clauses}
    choice, samples = Choice(bounds, list(bounds)), samples_of(objective, rng, False)
    climb = Climb(TIT_FOR_TAT, objective, samples, choice, 0.0002, lambda rules: True, rng)
    before = climb.score
    climb.run(600_000)
    assert climb.score > before and climb.rules.rules
    return climb, Editor(climb.rules, climb.screens, choice, rng)


@pytest.mark.parametrize("game", [{}, {"noise": 0.1}, {"turns": None, "prob_end": 0.05}])
def test_a_draft_departs_in_just_the_matches_and_turns_that_a_screen_finds(game):
    climb, editor = climbed(game)
    for screen in climb.screens:
        before = play(compiled_player(climb.rules), screen.matches)
        assert np.array_equal(before.counts, screen.counts)
        drafts = filter(None, (editor.propose() for _ in range(150)))
        for draft in (each for each in drafts if not each.changes_all):
            differs = play(draft.player, screen.matches).outcomes != before.outcomes
            _, found, turns = screen.departures(draft, screen.everything, len(screen.everything))
            assert found.tolist() == np.flatnonzero(differs.any(1)).tolist()
            assert turns.tolist() == differs.argmax(1)[found].tolist()


def test_drafts_for_a_payoff_meet_generated_opponents_and_other_lengths():
    samples = samples_of(objective_of(Setup.of({"game": GAME})), random.Random(0), False)
    assert [each.matches.rules.turns for each in samples] == [24, 6, 96]
    assert sum(each.weights.sum() for each in samples) == pytest.approx(1)
    met = {player for each in samples for player in each.matches.opponents.players}
    assert len(met) > 100 and met.isdisjoint(generated.unseen().players)
