"""A player that is a kernel and nothing else, such as a generated opponent or a probe."""

from dataclasses import dataclass

from openevolve_lite.ipd.engine.kernel import Kernel
from openevolve_lite.ipd.engine.loops import play_kernel
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Play


@dataclass(frozen=True, eq=False)
class CompiledPlayer:
    name: str
    compiled: Kernel
    stochastic: bool = False

    repeatable = True

    def kernel(self, rules: Rules) -> Kernel:
        return self.compiled

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        return play_kernel(self.compiled, rules, seed, seat)
