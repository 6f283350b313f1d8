"""Players that work through their whole history at each turn. Here they keep running totals."""

import itertools
import math
from collections import deque
from typing import Any

from openevolve_lite.ipd.axelrod_adapter.fast_forms.tables import Form
from openevolve_lite.ipd.axelrod_adapter.objects import OTHER, OWN, D
from openevolve_lite.ipd.axelrod_adapter.stream import Stream
from openevolve_lite.ipd.game import COOPERATE, DEFECT, MIRRORED, Payoffs
from openevolve_lite.ipd.players.player import Play


def majority(player: Any) -> Form:
    memory, threshold = player.memory, int(player.soft)

    def play(_: Stream) -> Play:
        votes: deque[int] = deque()
        lead = 0
        while True:
            vote = 1 if (yield lead >= threshold) & 1 else -1
            lead += vote
            if memory:
                votes.append(vote)
                if len(votes) > memory:
                    lead -= votes.popleft()

    return play


def q_learner(player: Any) -> Form:
    pairs = zip(OWN, OTHER, strict=True)
    rewards = [float(player.payoff_matrix[own][other]) for own, other in pairs]
    rate, discount = player.learning_rate, player.discount_rate
    greedy = 1.0 - player.action_selection_parameter
    recent_moves = (1 << player.memory_length) - 1

    def play(stream: Stream) -> Play:
        # Before the first turn it imagines one, at random.
        move, other = stream.random_choice() is D, int(stream.random_choice() is D)
        values: dict[tuple[int, int, int], list[float]] = {}
        before = [0.0, 0.0]
        recent = cooperations = 0
        for turn in itertools.count():
            now = values.setdefault((min(turn, player.memory_length), recent, cooperations), [0, 0])
            target = rewards[2 * move + other] + discount * max(now)
            before[move] = (1.0 - rate) * before[move] + rate * target
            move = now[1] > now[0] if stream.random() < greedy else stream.random_choice() is D
            before = now
            other = (yield move) & 1
            recent = (2 * recent + other) & recent_moves
            cooperations += 1 - other

    return play


def _looks_random(defections: int, turns: int, alpha: float) -> bool:
    """A chi-squared test, with one degree of freedom, against a fair coin."""
    return math.erfc(abs(2 * defections - turns) / math.sqrt(2 * turns)) >= alpha


def graaskamp(player: Any) -> Form:
    def play(stream: Stream) -> Play:
        outcome = yield COOPERATE
        defections, echoes, twin, surprise = 0, True, True, None
        for turn in itertools.count(1):
            own, other = outcome >> 1, outcome & 1
            defections += other
            twin = twin and own == other
            if turn < 56:
                move = other or turn == 50
            elif _looks_random(defections, turn, player.alpha):
                break
            elif echoes or twin:
                move = other
            else:
                surprise = surprise or turn + stream.randint(5, 15)
                move = turn == surprise
                if move:
                    surprise = turn + stream.randint(5, 15)
            outcome = yield move
            echoes = echoes and outcome & 1 == own
        while True:
            yield DEFECT

    return play


def stein_and_rapoport(player: Any) -> Form:
    length = player.match_attributes["length"]

    def play(_: Stream) -> Play:
        defections, other, random = 0, COOPERATE, False
        for turn in itertools.count():
            if turn % 15 == 14:
                random = _looks_random(defections, turn, player.alpha)
            other = (yield 0 < length - turn <= 2 or random or (turn >= 4 and other)) & 1
            defections += other

    return play


def tranquilizer(_: Any) -> Form:
    # It counts points by the usual payoffs, whatever the match pays.
    points = Payoffs().by_outcome

    def play(stream: Stream) -> Play:
        own_total = other_total = 0.0
        streak = since_probe = cooperations = 0
        # What it earned one and two turns after its probes: a running mean and its weight.
        earned = {1: (5.0, 1), 2: (0.0, 1)}
        move = COOPERATE
        for turn in itertools.count(2):
            outcome = yield move
            other = outcome & 1
            own_total += points[outcome]
            other_total += points[MIRRORED[outcome]]
            streak = streak + 1 if other else 0
            cooperations += 1 - other
            if since_probe:
                mean, weight = earned[since_probe]
                own = outcome >> 1
                total = mean * weight + (3 - 3 * other) + 2 * own - own * other
                earned[since_probe] = (total / (weight + 1), weight + 1)
                since_probe = (since_probe + 1) % 3
            if since_probe:
                move = COOPERATE
            elif own_total / turn >= 2.25:
                calm = 0.95 - (earned[1][0] + earned[2][0] - 5) / 15 + 1 / turn**2 - other / 4
                move = since_probe = int(stream.random() > calm)
            elif own_total / turn >= 1.75:
                calm = 0.25 + (cooperations + 1) / turn - streak * 0.25
                move = stream.random() > calm + (own_total - other_total) / 100 + 4 / turn
            else:
                move = other

    return play


def cycle_hunter(_: Any) -> Form:
    def play(_: Stream) -> Play:
        seen: list[int] = []
        periods = list(range(3, 13))
        # Only the shortest period counts, and a constant opponent is left alone.
        while not (periods and 2 * periods[0] <= len(seen) and 0 < sum(seen) < len(seen)):
            move = (yield COOPERATE) & 1
            if periods:
                periods = [p for p in periods if p > len(seen) or seen[-p] == move]
                seen.append(move)
        while True:
            yield DEFECT

    return play


def constant_hunter(_: Any) -> Form:
    def play(_: Stream) -> Play:
        shared = [0]  # both players' cooperations up to each turn
        defections = 0
        for turn in itertools.count():
            steady = False
            if turn >= 8 and 0 < defections < turn:
                quarter, half, most = turn // 4, turn // 2, 3 * turn // 4
                early = 0.5 * shared[half] / half
                middle = 0.5 * (shared[most] - shared[quarter]) / (most - quarter)
                late = 0.5 * (shared[turn] - shared[half]) / (turn - half)
                steady = abs(early - middle) < 0.2 and abs(early - late) < 0.2
            outcome = yield steady
            defections += outcome & 1
            shared.append(shared[-1] + 2 - (outcome >> 1) - (outcome & 1))

    return play


def downing(player: Any) -> Form:
    reward, punishment, sucker, temptation = map(float, player.match_attributes["game"].RPST())

    def play(_: Stream) -> Play:
        # By our move: how often we made it, and how often cooperation followed. An imagined
        # cooperation comes before the first turn.
        made, rewarded = [1, 0], [0, 0]
        before, move = COOPERATE, DEFECT
        for turn in itertools.count():
            outcome = yield move
            rewarded[before] += 1 - (outcome & 1)
            before = outcome >> 1
            made[before] += 1
            if turn:
                alpha, beta = rewarded[0] / made[0], rewarded[1] / max(made[1], 2)
                kind = alpha * reward + (1 - alpha) * sucker
                harsh = beta * temptation + (1 - beta) * punishment
                move = 1 - before if kind == harsh else kind < harsh

    return play


def memory_decay(player: Any) -> Form:
    def play(stream: Stream) -> Play:
        stream.random_seed_int()  # for its one member, Tit For Tat
        memory = bytearray()
        move: int = COOPERATE
        for turn in itertools.count(1):
            move = (yield move) & 1
            memory.append(move)
            if turn >= player.start_strategy_duration:
                if stream.random() <= player.p_memory_alter:
                    memory[stream.randint(0, len(memory))] ^= 1
                if stream.random() <= player.p_memory_delete:
                    del memory[stream.randint(0, len(memory))]
                move = memory.count(0) * player.gain_value + memory.count(1) * player.loss_value < 0

    return play
