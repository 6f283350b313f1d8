"""Rules in Python: in an axelrod Player, an autoevolve function or a contest function.

They take one of three shapes.

- Where a Player's whole class may change, rules that stand alone are that class. It keeps its
  statistics up to date from turn to turn.
- Elsewhere, rules that stand alone are the body of `strategy`, and count from the histories.
- Rules in front of other code are a function `by_rule` within `strategy`, so that their names
  cannot clash with that code's. On a turn that a rule decides, the code behind does not run.
"""

import ast
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from openevolve_lite.ipd.rules.formats import labels
from openevolve_lite.ipd.rules.formats.notation import MOVES, Notation, indented, move_of, rules_in
from openevolve_lite.ipd.rules.formats.python_file import (
    PythonFile,
    last_line,
    statements_of,
)
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT, RuleList
from openevolve_lite.ipd.rules.vocabulary import STATISTICS

RULES_FUNCTION = "by_rule"
_DOCSTRING = '"""The first rule that fits decides."""'
_INHERITED = ["def strategy(self, opponent):", "    return super().strategy(opponent)", ""]
_RUNNING, _RECOUNTING = Notation("self."), Notation()


class _Calling(NamedTuple):
    """How a format hands the histories to `strategy`, and how that returns a move."""

    # An expression for the two histories as lists.
    histories: str
    # The statements that define C and D.
    moves: list[str]
    # What is returned after the move.
    ending: str = ""
    # An expression for the announced length, where there is one.
    length: str | None = None


@dataclass(frozen=True)
class PythonLayout:
    # The program without any `by_rule` of ours.
    file: PythonFile
    function: ast.FunctionDef
    rules: RuleList

    kind = "python"

    @cached_property
    def vocabulary(self) -> Mapping[str, float]:
        return {name: math.inf for name in STATISTICS if name != "turns_left" or self.file.player}

    @cached_property
    def replaceable(self) -> bool:
        wrapped = any(each and each.decorator_list for each in (self.file.player, self.function))
        return not wrapped and self.code(TIT_FOR_TAT) is not None

    def code(self, rules: RuleList) -> str | None:
        if rules.alone:
            return self._as_class(rules) or self._as_body(rules)
        if not rules.rules:
            return self.file.code
        calling = self._calling
        inner = _body(rules, calling._replace(ending=""), _RECOUNTING)
        lines = [
            f"def {RULES_FUNCTION}(ours, theirs):",
            *indented([_DOCSTRING, *inner, "return None"]),
            "",
            f"if (ruled := {RULES_FUNCTION}({calling.histories})) is not None:",
            f"    return ruled{calling.ending}",
        ]
        places = (self.file.inserted(each, lines) for each in statements_of(self.function))
        return next(filter(None, places), None)

    @cached_property
    def _calling(self) -> _Calling:
        arguments = self.function.args
        first, second = [each.arg for each in (*arguments.posonlyargs, *arguments.args)][:2]
        if self.file.player:
            histories = f"{first}.history[:], {second}.history[:]"
            return _Calling(histories, self._actions, length=f'{first}.match_attributes["length"]')
        if self.file.returns_pairs:
            return _Calling(f"*{first}.tolist()", ["C, D = 1, 0"], ending=f", {second}")
        return _Calling(f"{first}, {second}", ["C, D = True, False"])

    @property
    def _actions(self) -> list[str]:
        imported = ["from axelrod import Action", "", "C, D = Action.C, Action.D"]
        return [] if self.file.names_moves else imported

    def _as_body(self, rules: RuleList) -> str | None:
        body, calling = self.function.body, self._calling
        statements = statements_of(self.function)
        if not statements or not self.file.starts_line(body[0]):
            return None
        histories = f"ours, theirs = {calling.histories.removeprefix('*')}"
        lines = [histories, *_body(rules, calling, _RECOUNTING)]
        last, indent = last_line(body[-1]), self.file.indent_of(body[0])
        return self.file.replaced(
            self.file.top_of(body[0]), last, [_DOCSTRING, *lines], indent
        ) or self.file.replaced(self.file.top_of(statements[0]), last, lines, indent)

    def _as_class(self, rules: RuleList) -> str | None:
        player = self.file.player
        if not player or not self._class_is_free:
            return None
        calling = _Calling("", self._actions, length='self.match_attributes["length"]')
        body = ["ours, theirs = self.history, opponent.history", *_body(rules, calling, _RUNNING)]
        start = ["super().__init__()", *(f"{name} = 0" for name in _RUNNING.kept(rules))]
        lines = [
            labels.name_line(player.name, repr(rules)),
            *labels.classifier_lines(False, ["length"] if "turns_left" in rules.statistics else []),
            "",
            *(["def __init__(self):", *indented(start), ""] if len(start) > 1 else []),
            "def strategy(self, opponent):",
            *indented([_DOCSTRING, *body]),
        ]
        first = statements_of(player)[0]
        span = self.file.top_of(first), last_line(player)
        return self.file.replaced(*span, lines, self.file.indent_of(first))

    @cached_property
    def _class_is_free(self) -> bool:
        """Whether the class is a plain Player, and no other code in the file mentions it."""
        player = self.file.player
        assert player
        return self.file.is_plain and not any(
            isinstance(node, ast.Name) and node.id == player.name
            for statement in self.file.tree.body
            if statement is not player
            for node in ast.walk(statement)
        )


def _body(rules: RuleList, calling: _Calling, notation: Notation) -> list[str]:
    opening = "None" if rules.opening is None else MOVES[rules.opening]
    length = [f"length = {calling.length}"] if "turns_left" in rules.statistics else []
    return [
        *calling.moves,
        "if not ours:",
        f"    return {opening}{calling.ending}",
        *length,
        *notation.definitions(rules),
        "",
        *notation.decisions(rules, calling.ending),
    ]


def read(code: str) -> PythonLayout | None:
    """None if the evolve-blocks leave no place for rules."""
    file = PythonFile.parse(code)
    if file and file.player and not file.strategy and statements_of(file.player):
        file = PythonFile.parse(file.inserted(statements_of(file.player)[0], _INHERITED) or "")
    if not file or not (function := file.strategy):
        return None
    if len(function.args.posonlyargs + function.args.args) < 2:
        return None
    for layout in (_standing_alone(file, function), _in_front(file, function)):
        known = layout and layout.rules.statistics <= layout.vocabulary.keys()
        again = PythonFile.parse(layout.code(layout.rules) or "") if layout and known else None
        if again and again.outline() == file.outline():
            return layout
    bare = PythonLayout(file, function, RuleList())
    has_place = any(file.inserted(each, ["pass"]) for each in statements_of(function))
    return bare if has_place else None


def _standing_alone(file: PythonFile, function: ast.FunctionDef) -> PythonLayout | None:
    tests = [each for each in function.body if isinstance(each, ast.If)]
    if not tests or (opening := move_of(tests[0])) is None:
        return None
    layout = PythonLayout(file, function, RuleList(rules_in(tests[1:]), opening))
    return layout if layout.replaceable else None


def _in_front(file: PythonFile, function: ast.FunctionDef) -> PythonLayout | None:
    for inner, call in zip(function.body, function.body[1:], strict=False):
        if isinstance(inner, ast.FunctionDef) and inner.name == RULES_FUNCTION:
            behind = PythonFile.parse(file.replaced(inner.lineno, last_line(call), []) or "")
            if behind and (bare := behind.strategy):
                return PythonLayout(behind, bare, RuleList(rules_in(inner.body)))
    return None
