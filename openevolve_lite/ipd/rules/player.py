"""Rules as a player, and how a file is known to hold nothing but rules."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from openevolve_lite.disk.starter import STARTER
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.entry import Entry, Limits
from openevolve_lite.ipd.players.player import Decision, Explaining, Play, Player
from openevolve_lite.ipd.rules.formats import exact_rules
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.sandbox import refusal

if TYPE_CHECKING:
    from openevolve_lite.ipd.engine.kernel import Kernel
    from openevolve_lite.ipd.players.compiled import CompiledPlayer

_SUFFIXES = {"python": ".py", "prison": ".asm"}


def compiled_player(rules: RuleList, name: str = "Rules") -> "CompiledPlayer":
    """Rules that have no code yet, such as a draft. Not for inventions, outside the sandbox."""
    from openevolve_lite.ipd.players.compiled import CompiledPlayer
    from openevolve_lite.ipd.rules.compiled import compiler_of

    return CompiledPlayer(name, compiler_of(rules.inventions).kernel(rules))


@dataclass(frozen=True)
class RulePlayer:
    """A program that is just what we would print for its rules, so it plays as their kernel."""

    rules: RuleList
    # The same program as the code that it is, for the plain path.
    written: Player
    _kernel: "list[Kernel]" = dataclasses.field(default_factory=list, compare=False, repr=False)

    repeatable = True

    @property
    def name(self) -> str:
        return self.written.name

    @property
    def stochastic(self) -> bool:
        """As any other file of its kind, so that its opponents' luck is the same."""
        return self.written.stochastic

    def kernel(self, rules: Rules) -> "Kernel":
        if not self._kernel:
            self._kernel.append(compiled_player(self.rules).compiled)
        return self._kernel[0]

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        return self.written.play(rules, seed, seat)

    def decisions(self, rules: Rules, matches: Sequence[tuple[int, bytes]]) -> list[list[Decision]]:
        assert isinstance(self.written, Explaining)
        return self.written.decisions(rules, matches)


def as_written(player: Player) -> Player:
    """A player as its file's own kind, for a caller that needs its code and not its speed."""
    return player.written if isinstance(player, RulePlayer) else player


def recognised(entry: Entry, limits: Limits, make: Callable[[Entry, Limits], Player]) -> Player:
    """The player that `make` gives, but as a kernel if its file is nothing but our rules.

    Such a file is our own code, as the shipped initial programs are. So where there is no sandbox
    they still play, and a run without a model works on any machine.
    """
    suffix = _SUFFIXES.get(entry.kind)
    code = entry.content.decode() if suffix else ""
    rules = exact_rules(code, suffix) if suffix else None
    rules = None if rules and rules.inventions else rules
    if (rules or code.strip() in _shipped()) and refusal(limits.sandbox):
        unconfined = limits.sandbox.model_copy(update={"enabled": False})
        limits = dataclasses.replace(limits, sandbox=unconfined)
    return RulePlayer(rules, make(entry, limits)) if rules else make(entry, limits)


@functools.cache
def _shipped() -> set[str]:
    return {path.read_text(encoding="utf-8").strip() for path in STARTER.glob("seeds/*.py")}
