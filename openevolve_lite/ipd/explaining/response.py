"""The search for a best response: the opponent that earns most against one player.

A responder is a script, with a reaction for each turn. A reaction is four bits, one for each
outcome of the last turn, and a set bit defects. Against a player that uses no chance the plain
reactions, cooperate and defect, are enough. The player is a black box, so scripts are bred: what
is found can be earned, but more may be possible.
"""

import itertools
import math
import time

import numpy as np

from openevolve_lite.ipd.engine import Luck, Matches, Opponents, Played, play
from openevolve_lite.ipd.engine.kernel import Pointer, Seat, kernel
from openevolve_lite.ipd.engine.matches import SEED_LIMIT, Floats, Ints
from openevolve_lite.ipd.explaining.findings import BestResponse, mean_and_error
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.players.compiled import CompiledPlayer
from openevolve_lite.ipd.players.player import Moves, Player

COOPERATE, DEFECT = 0b0000, 0b1111
ROUNDS = 40
# The scripts that may be parents, and the longest cycle that an edit writes.
ELITE, LONGEST_CYCLE = 24, 12
# Against a player that uses chance: the matches that judge a script, and those that score the best.
TRIES, FRESH_TRIES = 6, 200


@kernel
def _respond(me: Seat, table: Pointer[int]) -> int:
    """The table has the scripts' length, and then the scripts. The seed says which one plays."""
    return table[1 + table[0] * me.seed + me.turn] >> me.outcome & 1


def best_response(
    player: Player, met: Played, turns: int, seed: int, deadline: float = math.inf
) -> BestResponse | None:
    """Play about so many `turns`, under the rules of `met`: the player's matches with a field.

    Those rules have a fixed length and no noise. None if the `deadline` passes, as it may for a
    player that needs a process for each match: half a search would make it look safe.
    """
    rules, rng = met.matches.rules, np.random.default_rng(seed)
    length, is_random = rules.longest, met.stochastic
    tries = TRIES if is_random else 1
    brood = max(ELITE, turns // (ROUNDS * length * tries))
    exhaustive = 2**length <= brood * ROUNDS and not is_random
    # A field's opponents may know a way in that no small edit would find.
    theirs = DEFECT * (met.outcomes[:, :length] & 1)
    scripts = _openings(length, length) if exhaustive else _first_scripts(theirs, 4 * brood)
    for done in range(1 if exhaustive else ROUNDS):
        if done:
            if time.monotonic() > deadline:
                return None
            scripts = np.concatenate([scripts, _edited(scripts, brood, rng)])
        played = _played(player, rules, scripts, rng.integers(SEED_LIMIT, size=tries))
        is_random |= played.stochastic
        if not is_random:
            scripts = DEFECT * (played.outcomes[::tries] & 1)
        scripts = _best(scripts, earned(played).reshape(-1, tries).mean(-1))
    if is_random:
        seeds = rng.integers(SEED_LIMIT, size=FRESH_TRIES // 4)
        payoffs = earned(_played(player, rules, scripts, seeds))
        scripts = _best(scripts, payoffs.reshape(len(scripts), -1).mean(-1))
    seeds = rng.integers(SEED_LIMIT, size=FRESH_TRIES if is_random else 1)
    played = _played(player, rules, scripts[:1], seeds)
    payoff, error = mean_and_error(earned(played)) if is_random else (earned(played)[0], 0.0)
    return BestResponse(
        payoff=payoff,
        standard_error=error,
        leaves=played.payoffs.mean(),
        moves="".join("CD"[each & 1] for each in played.trace(0)),
        replies="".join("CD"[each >> 1] for each in played.trace(0)),
        exact=(exhaustive and not is_random) or payoff == max(rules.payoffs.by_outcome),
        random=is_random,
    )


def _played(player: Player, rules: Rules, scripts: Moves, seeds: Ints) -> Played:
    """Script by script, a match for each of the player's seeds."""
    count, length = len(scripts) * len(seeds), scripts.shape[1]
    responder = CompiledPlayer("Responder", _respond(np.append(length, scripts)))
    pairs = np.stack([np.tile(seeds, len(scripts)), np.arange(count) // len(seeds)], -1)
    sides, flips = np.zeros(count, np.int64), np.zeros((count, length), np.uint8)
    luck = Luck(pairs, sides, np.full(count, length), flips)
    return play(player, Matches.with_luck(Opponents.equal([responder]), rules, luck))


def earned(played: Played) -> Floats:
    """By match, the responder's payoff per turn."""
    points = np.array(played.matches.rules.payoffs.by_outcome, float).take(MIRRORED)
    return np.asarray(played.counts @ points / played.counts.sum(-1))


def _best(scripts: Moves, payoffs: Floats) -> Moves:
    """The best few, each once. Of equals the newest come first, so that the search can drift."""
    order = np.argsort(payoffs, kind="stable")[::-1]
    places = {scripts[at].tobytes(): at for at in order[: 20 * ELITE].tolist()}
    return scripts[list(places.values())[:ELITE]]


def _openings(turns: int, length: int) -> Moves:
    """Every way to play the first turns, followed by cooperation."""
    bits = np.arange(2**turns)[:, None] >> np.arange(turns) & 1
    return np.pad(DEFECT * bits, ((0, 0), (0, length - turns))).astype(np.uint8)


def _first_scripts(theirs: Moves, count: int) -> Moves:
    """The opponents' own, each steady reaction, and every short opening before three habits."""
    length = theirs.shape[1]
    opening = min(length, max(1, count // 3).bit_length() - 1)
    openings, later = _openings(opening, length), np.arange(length) >= opening
    habits = (COOPERATE, DEFECT, DEFECT * (np.arange(length) % 2))
    steady = np.arange(DEFECT + 1)[:, None].repeat(length, 1)
    parts = itertools.chain([theirs, steady], (np.where(later, it, openings) for it in habits))
    return np.unique(np.concatenate([*parts]).astype(np.uint8), axis=0)


def _edited(parents: Moves, count: int, rng: np.random.Generator) -> Moves:
    """Children that each differ from a parent in one stretch of turns."""
    length, turn = parents.shape[1], np.arange(parents.shape[1])

    def mostly_small(limit: int) -> Ints:
        """From 1 to the limit, with each doubling as likely as any other."""
        return np.asarray((limit + 1) ** rng.random((count, 1)), np.int64)

    def either(*choices: Ints | int) -> Ints:
        chosen = rng.integers(len(choices), size=(count, 1))
        return np.select([chosen == at for at in range(len(choices))], choices)

    def copied(turns: Ints) -> Ints:
        return np.take_along_axis(old, turns.clip(0, length - 1), 1).astype(np.int64)

    old = parents[mostly_small(len(parents))[:, 0] - 1]
    # Openings and endings matter most.
    anywhere = rng.integers(length, size=(count, 1))
    start = either(anywhere, anywhere, mostly_small(length) - 1, length - mostly_small(length))
    end = start + either(mostly_small(3), mostly_small(length), length)
    cycle, since = mostly_small(LONGEST_CYCLE), turn - start
    shift = either(1, -1) * mostly_small(LONGEST_CYCLE)
    new = either(
        # A new cycle, an earlier stretch over and over, the same moves sooner or later,
        # one reaction, or another parent's moves.
        DEFECT * (rng.integers(2**LONGEST_CYCLE, size=(count, 1)) >> since % cycle & 1),
        copied(start - (loop := either(cycle, mostly_small(length))) + since % loop),
        copied(turn + shift),
        either(COOPERATE, DEFECT, rng.integers(DEFECT + 1, size=(count, 1))),
        parents[rng.integers(len(parents), size=count)].astype(np.int64),
    )
    return np.where((since >= 0) & (turn < end), new, old).astype(np.uint8)
