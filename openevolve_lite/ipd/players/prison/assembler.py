"""From `.asm` text to a program that the machine can run."""

import difflib
import re
from collections.abc import Iterable
from reprlib import repr as brief

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.players.prison.machine import (
    ARITHMETIC,
    JUMPS,
    READINGS,
    REGISTERS,
    Instruction,
    MachineCode,
    constant,
)

MAX_BYTES = 256

# For each mnemonic: the kinds of operand that it takes, and the operation that they select.
FORMS: dict[str, dict[tuple[str, ...], str]] = {
    "NOP": {(): "NOP"},
    "HALT": {(): "HALT"},
    "PLAY": {("move",): "PLAY"},
    "MOV": {("register", "register"): "MOV"},
    "LOADI": {("register", "number"): "MOV"},
    "INC": {("register",): "INC"},
    "LOAD": {("register", "reading"): "MOV", ("register", "scratch"): "LOAD"},
    "STORE": {("scratch", "register"): "STORE"},
    "CMP": {("register", "register"): "CMP", ("register", "move"): "CMP"},
    "CMPI": {("register", "number"): "CMP"},
    "TEST": {("register", "number"): "TEST"},
    "RDRAND": {("register",): "RDRAND"},
    **{mnemonic: {("register", "register"): mnemonic} for mnemonic in ARITHMETIC},
    **{mnemonic: {("label",): mnemonic} for mnemonic in JUMPS},
}
_SPELLING = {
    "register": "R0-R3",
    "number": "#number",
    "move": "COOPERATE|DEFECT",
    "reading": "|".join(READINGS),
    "scratch": "SCRATCH[R0-R3]",
    "label": "label",
}
_WORDS = {
    "COOPERATE": ("move", constant(COOPERATE)),
    "DEFECT": ("move", constant(DEFECT)),
    **{name: ("register", cell) for cell, name in enumerate(REGISTERS)},
    **{f"SCRATCH[{name}]": ("scratch", cell) for cell, name in enumerate(REGISTERS)},
    **{name: ("reading", cell) for cell, name in enumerate(READINGS, len(REGISTERS))},
}
_LABEL = re.compile(r"\s*([\w.]+)\s*:")
_NUMBER = re.compile(r"#[-+]?(?:(0X[0-9A-F]{1,16}|0B[01]{1,16})|[0-9]{1,16})")
_OPERAND = re.compile(r"SCRATCH\s*\[\s*\w+\s*\]|[^\s,]+", re.IGNORECASE)


class _Fault(Exception):
    """What is wrong with a line. `assemble` adds which line it is."""


def assemble(text: str, origin: str) -> MachineCode:
    """Raises CandidateError as `origin:line: cause`."""
    labels: dict[str, int] = {}
    statements: list[tuple[int, str, list[str], str]] = []
    instructions = []
    size = number = 0
    # The last label without a dot. One with a dot is local to it.
    scope = ""
    try:
        for number, line in enumerate(text.split("\n"), 1):
            code = line.partition(";")[0]
            start = 0
            while label := _LABEL.match(code, start):
                scope = scope if label[1].startswith(".") else label[1]
                if (name := _qualified(label[1], scope)) in labels:
                    raise _Fault(f"the label {brief(label[1])} is defined twice")
                labels[name] = len(statements)
                start = label.end()
            if words := _OPERAND.findall(code, start):
                mnemonic, operands = words[0].upper(), words[1:]
                _check_form(mnemonic, operands)
                size += 1 if mnemonic == "PLAY" else len(words)
                if size > MAX_BYTES:
                    raise _Fault(f"the program passes the limit of {MAX_BYTES} bytes here")
                statements.append((number, mnemonic, operands, scope))
        if not statements:
            number = 1
            raise _Fault("the program has no instructions")
        for number, mnemonic, operands, scope in statements:
            if mnemonic in JUMPS:
                address = _address(operands[0], scope, labels)
                instructions.append(Instruction(mnemonic, address, 0, number))
            else:
                instructions.append(_encode(mnemonic, operands, number))
    except _Fault as fault:
        raise CandidateError("syntax", f"{origin}:{number}: {fault}") from None
    return MachineCode(origin, tuple(instructions))


def _check_form(mnemonic: str, operands: list[str]) -> None:
    if mnemonic not in FORMS:
        raise _Fault(f"unknown instruction {brief(mnemonic)}{_suggestion(mnemonic, FORMS)}")
    kinds = tuple("label" if mnemonic in JUMPS else _operand(word)[0] for word in operands)
    if kinds not in FORMS[mnemonic]:
        forms = " or ".join(
            f"`{mnemonic} {', '.join(_SPELLING[kind] for kind in form)}".rstrip() + "`"
            for form in FORMS[mnemonic]
        )
        found = brief(", ".join(operands)) if operands else "no operand"
        raise _Fault(f"{mnemonic} cannot take {found}; write {forms}")


def _operand(word: str) -> tuple[str, int]:
    """Its kind and its cell."""
    word = "".join(word.upper().split())
    if number := _NUMBER.fullmatch(word):
        value = int(word[1:], 0 if number[1] else 10)
        # 128 to 255 are the unsigned spelling of a byte, usual for masks.
        if not -128 <= value <= 255:
            raise _Fault(f"{word} does not fit in a byte; use -128 to 127, or #0x00 to #0xff")
        return "number", constant(value)
    return _WORDS.get(word, ("unknown", 0))


def _encode(mnemonic: str, operands: list[str], line: int) -> Instruction:
    parsed = [_operand(word) for word in operands]
    first, second, *_ = [cell for _, cell in parsed] + [0, 0]
    return Instruction(FORMS[mnemonic][tuple(kind for kind, _ in parsed)], first, second, line)


def _qualified(label: str, scope: str) -> str:
    return scope + label if label.startswith(".") else label


def _address(label: str, scope: str, labels: dict[str, int]) -> int:
    if (wanted := _qualified(label, scope)) in labels:
        return labels[wanted]
    alike = [name for name in labels if name.casefold() == wanted.casefold()]
    if not alike and label.startswith("."):
        # A local label that only one scope has can be reached from anywhere.
        alike = [name for name in labels if name.casefold().endswith(label.casefold())]
    if len(alike) != 1:
        raise _Fault(f"there is no label {brief(label)}{_suggestion(label, alike or labels)}")
    return labels[alike[0]]


def _suggestion(word: str, known: Iterable[str]) -> str:
    # Comparing strings is quadratic, and the file is untrusted.
    near = difflib.get_close_matches(word[:40], [name[:40] for name in known][:MAX_BYTES], n=1)
    return f"; did you mean {near[0]}?" if near else ""
