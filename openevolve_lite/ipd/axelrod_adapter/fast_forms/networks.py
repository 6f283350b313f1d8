"""The neural-network players, whose library form spends its time in `numpy.vectorize`."""

import functools
from typing import Any

import numpy as np

from openevolve_lite.ipd.axelrod_adapter.fast_forms.tables import Form
from openevolve_lite.ipd.axelrod_adapter.stream import Stream
from openevolve_lite.ipd.players.player import Play

# A move as two inputs: whether it was C, and whether it was D. Before the first turn, neither.
_INPUTS = ((1, 0), (0, 1))
_UNPLAYED = (0, 0)


def network(player: Any) -> Form:
    weights, bias = player.input_to_hidden_layer_weights, player.bias_weights
    output = player.hidden_to_output_layer_weights

    @functools.lru_cache(maxsize=1 << 14)
    def defects(*inputs: int) -> bool:
        hidden = bias + weights.dot(inputs)
        active = np.maximum(hidden, 0)
        # The library's vectorised max takes its type from the first unit: if that is clipped to
        # the integer 0, every unit is cut to an integer.
        return not (np.trunc(active) if hidden[0] < 0 else active).dot(output) > 0

    def play(_: Stream) -> Play:
        opening: tuple[int, ...] = _UNPLAYED * 2
        own = other = _UNPLAYED * 2
        turn = own_defections = defections = 0
        while True:
            outcome = yield defects(
                *opening, *own, *other, turn - defections, defections,
                turn - own_defections, own_defections, turn,
            )  # fmt: skip
            own = _INPUTS[outcome >> 1] + own[:2]
            other = _INPUTS[outcome & 1] + other[:2]
            if turn < 2:
                opening = other[2:] + other[:2] if turn else other
            own_defections += outcome >> 1
            defections += outcome & 1
            turn += 1

    return play
