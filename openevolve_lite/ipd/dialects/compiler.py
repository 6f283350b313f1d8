"""Turns guard rules into prison instructions."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from openevolve_lite.ipd.dialects.dialect import USUAL
from openevolve_lite.ipd.guards.rule import Rule, When

MEMORY = 8

_PLAY = {"C": "PLAY COOPERATE", "D": "PLAY DEFECT"}
# The move after CC, CD, DC and DD.
_REPLIES = {
    "cooperate": "CCCC",
    "defect": "DDDD",
    "tit_for_tat": "CDCD",
    "anti_tit_for_tat": "DCDC",
    "win_stay_lose_shift": "CDDC",
}
_ENDING = re.compile(r"(opponent|self)\.history\[-\d:\] == \[([CD](?:, [CD])*)\]")
_COUNT = re.compile(r"opponent\.defections ([<>=]=) (\d{1,3})")
_UNLESS = {"<=": "JGT", ">=": "JLT", "==": "JNE"}


class Registers(NamedTuple):
    work: str
    plan: str = ""
    # A bit for each of the opponent's last moves, the latest lowest.
    recent: str = ""
    defections: str = ""


class _State(NamedTuple):
    """A value of the plan's register: moves to make, and then a plan."""

    moves: str
    plan: str


class _Inexpressible(Exception):
    pass


def _byte(value: int) -> str:
    # In hexadecimal, which the tuner leaves alone, so that the comments stay true.
    return f"#0x{value % 256:02x}"


class Compiler:
    """Writes one prelude."""

    def __init__(self, registers: Registers, turns: int | None) -> None:
        self._registers, self._work, self._turns = registers, registers.work, turns
        self._states = [_State("", USUAL)]
        self._used: set[str] = set()

    def can_write(self, rule: Rule) -> bool:
        try:
            Compiler(self._registers, self._turns).prelude([rule], str)
        except _Inexpressible:
            return False
        return True

    def prelude(self, rules: Sequence[Rule], comment: Callable[[Rule], str]) -> list[str]:
        lines: list[str] = []
        has_round = False
        for number, rule in enumerate(rules, 1):
            skip = f"rule_{number + 1}" if number < len(rules) else "plans"
            tests = self._when(rule.when, f"rule_{number}_due", skip)
            for condition in rule.conditions:
                tests += self._test(condition, skip, None if rule.when.every else rule.when.turn)
            lines += [comment(rule), *[f"LOAD {self._work}, ROUND"] * (not has_round), *tests]
            lines += [*self._action(rule), *["JMP plans"] * (not rule.script and skip != "plans")]
            lines.append(f"{skip}:")
            has_round = not any(each.startswith("LOAD") for each in tests)
        # Writing a state may add the one that follows it.
        for number, state in enumerate(self._states):
            if number:
                lines.append(f"; {', then '.join(filter(None, state))}")
                lines += [f"CMPI {self._registers.plan}, {_byte(number)}", f"JNE past_{number}"]
                lines += [*self._state(state, f"plan_{number}"), f"past_{number}:"]
        lines = [*self._bookkeeping(), *lines]
        return [each if each[0] == ";" or each[-1] == ":" else f"    {each}" for each in lines]

    def _register(self, purpose: str) -> str:
        if not (name := str(getattr(self._registers, purpose))):
            raise _Inexpressible
        self._used.add(purpose)
        return name

    def _bookkeeping(self) -> list[str]:
        work, _, recent, count = self._registers
        lines = []
        if "recent" in self._used:
            lines += [f"ADD {recent}, {recent}  ; the opponent's last moves, a bit each"]
            lines += [f"ADD {recent}, {work}"]
        if "defections" in self._used:
            lines += [f"CMPI {count}, {_byte(127)}  ; its defections, held at 127", "JEQ rule_1"]
            lines += [f"ADD {count}, {work}", "rule_1:"]
        return [f"LOAD {work}, LASTOPP", *lines] if lines else []

    def _when(self, when: When, due: str, skip: str) -> list[str]:
        work = self._work
        if not when.every:
            return [f"CMPI {work}, {_byte(self._turn(when))}", f"JNE {skip}"]
        lines = [f"TEST {work}, {_byte(when.every - 1)}", f"JNE {skip}"] * (when.every > 1)
        if when.turn > 127 or when.every & (when.every - 1):
            raise _Inexpressible
        if when.turn:
            # From 128 on, the round reads as negative.
            lines += [f"CMPI {work}, {_byte(0)}", f"JLT {due}"]
            lines += [f"CMPI {work}, {_byte(when.turn)}", f"JLT {skip}", f"{due}:"]
        return lines

    def _turn(self, when: When) -> int:
        turn = when.turn if when.turn >= 0 else (self._turns or 0) + when.turn
        if not 0 <= turn <= 255:
            raise _Inexpressible
        return turn

    def _test(self, condition: str, skip: str, turn: int | None) -> list[str]:
        if (found := _COUNT.fullmatch(condition)) and int(found[2]) < 127:
            count = self._register("defections")
            return [f"CMPI {count}, {_byte(int(found[2]))}", f"{_UNLESS[found[1]]} {skip}"]
        if not (found := _ENDING.fullmatch(condition)):
            raise _Inexpressible
        moves = found[2].replace(", ", "")
        if found[1] == "opponent" and (len(moves) > 1 or self._registers.recent):
            return self._ending(moves, skip, whole=len(moves) in (turn, MEMORY))
        if len(moves) > 1:
            raise _Inexpressible
        return self._last("LASTOPP" if found[1] == "opponent" else "LASTSELF", moves, skip)

    def _last(self, reading: str, move: str, skip: str) -> list[str]:
        wanted = _PLAY[move].removeprefix("PLAY ")
        return [f"LOAD {self._work}, {reading}", f"CMP {self._work}, {wanted}", f"JNE {skip}"]

    def _ending(self, moves: str, skip: str, whole: bool = False) -> list[str]:
        if len(moves) > MEMORY:
            raise _Inexpressible
        work, recent = self._work, self._register("recent")
        bits, mask = int(moves.replace("C", "0").replace("D", "1"), 2), _byte(2 ** len(moves) - 1)
        if whole:
            return [f"CMPI {recent}, {_byte(bits)}", f"JNE {skip}"]
        if not bits or len(moves) == 1:
            return [f"TEST {recent}, {mask}", f"{'JEQ' if bits else 'JNE'} {skip}"]
        masked = [f"LOADI {work}, {mask}", f"AND {work}, {recent}"]
        return [*masked, f"CMPI {work}, {_byte(bits)}", f"JNE {skip}"]

    def _action(self, rule: Rule) -> list[str]:
        play = [_PLAY[move] for move in rule.script[:1]]
        if not rule.plan:
            if len(rule.script) > 1:
                raise _Inexpressible
            return play
        return [self._enter(_State(rule.script[1:], rule.plan)), *play]

    def _enter(self, state: _State) -> str:
        if state not in self._states:
            self._states.append(state)
        return f"LOADI {self._register('plan')}, {_byte(self._states.index(state))}"

    def _state(self, state: _State, label: str) -> list[str]:
        if state.moves:
            return [self._enter(_State(state.moves[1:], state.plan)), _PLAY[state.moves[0]]]
        return self._plan(state.plan, label)

    def _plan(self, name: str, label: str) -> list[str]:
        if found := re.fullmatch(r"(\w+?)_until_([1-9]\d*)_then_(\w+)", name):
            test = self._test(f"opponent.defections <= {int(found[2]) - 1}", label, None)
            first, then = self._plan(found[1], f"{label}a"), self._plan(found[3], f"{label}b")
            return [*test, *first, f"{label}:", *then]
        # Only a period that divides 256 keeps its phase when the round wraps.
        if found := re.fullmatch("cycle_([CD]{2}|[CD]{4})", name):
            return [f"LOAD {self._work}, ROUND", *self._cycle(found[1], label)]
        if name in _REPLIES or re.fullmatch("reply_[CD]{4}", name):
            return self._reply(_REPLIES.get(name, name[-4:]), label)
        found = re.fullmatch(r"punish_(\d)_in_([1-9])", name)
        if not found or found[1] not in ("1", found[2]):
            raise _Inexpressible
        move, other = "CD" if found[1] == "1" else "DC"
        return [*self._ending(move * int(found[2]), label), _PLAY[move], f"{label}:", _PLAY[other]]

    def _reply(self, moves: str, label: str) -> list[str]:
        """Four moves are chosen by our last move and then the opponent's; two, by the latter."""
        first, second = moves[: len(moves) // 2], moves[len(moves) // 2 :]
        if len(set(moves)) == 1:
            return [_PLAY[moves[0]]]
        if first == second:
            return self._reply(first, label)
        test = self._last("LASTSELF" if len(moves) == 4 else "LASTOPP", "C", label)
        after_c, after_d = self._reply(first, f"{label}c"), self._reply(second, f"{label}d")
        return [*test, *after_c, f"{label}:", *after_d]

    def _cycle(self, moves: str, label: str) -> list[str]:
        half = len(moves) // 2
        if len(set(moves)) == 1:
            return [_PLAY[moves[0]]]
        early, late = self._cycle(moves[:half], f"{label}e"), self._cycle(moves[half:], f"{label}l")
        return [f"TEST {self._work}, {_byte(half)}", f"JNE {label}", *early, f"{label}:", *late]
