"""A prison program as a player. It needs no sandbox: the machine can reach nothing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from openevolve_lite.disk.files import read_text
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.entry import Kind
from openevolve_lite.ipd.players.player import Decision, Play
from openevolve_lite.ipd.players.prison.assembler import assemble
from openevolve_lite.ipd.players.prison.machine import Machine


class PrisonPlayer:
    repeatable = True

    def __init__(self, name: str, code: str) -> None:
        self.name = name
        self._program = assemble(code, f"{name}.asm")
        self.stochastic = any(step.operation == "RDRAND" for step in self._program.instructions)

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        machine = Machine(self._program, rules.payoffs, seed, seat)
        while True:
            machine.observe((yield machine.move()))

    def decisions(self, rules: Rules, matches: Sequence[tuple[int, bytes]]) -> list[list[Decision]]:
        def watch(seed: int, outcomes: bytes) -> Iterator[Decision]:
            machine = Machine(self._program, rules.payoffs, seed, 0)
            for outcome in outcomes:
                yield Decision(machine.move(), machine.line)
                machine.observe(outcome)

        return [list(watch(*each)) for each in matches]


def _read(path: Path) -> bytes | None:
    return read_text(path).encode() if path.suffix.lower() == ".asm" else None


KIND = Kind(
    "prison",
    "a .asm file of prison assembly",
    lambda entry, _: PrisonPlayer(entry.name, entry.content.decode()),
    _read,
)
