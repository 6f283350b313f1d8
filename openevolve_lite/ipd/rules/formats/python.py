"""Rules in Python: in an axelrod Player, an autoevolve function or a contest function.

Where a Player's whole class may change, the rules are that class, and it keeps its statistics from
turn to turn. Elsewhere they are the body of `strategy`, which goes through the match anew each
turn. That would be too slow for statistics with a memory, so only a class has those.
"""

import ast
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from openevolve_lite.ipd.rules.formats import labels
from openevolve_lite.ipd.rules.formats.notation import MOVES, Notation, indented, rules_in
from openevolve_lite.ipd.rules.formats.python_file import PythonFile, last_line, statements_of
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT, RuleList
from openevolve_lite.ipd.rules.vocabulary import STATISTICS, with_inputs

_DOCSTRING = '"""The first rule that fits decides."""'
_LENGTH = 'length = self.match_attributes["length"]'
# How a class takes each reading.
_READINGS = {
    "turn": ["turn = len(ours)"],
    # axelrod gives a length of -1, or an infinite one, where it is unknown.
    "turns_left": [_LENGTH, 'turns_left = length - len(ours) if length > 0 else float("inf")'],
    "we_defected": ["we_defected = ours[-1] == D"],
    "they_defected": ["they_defected = theirs[-1] == D"],
    "provoked": ["provoked = ours[-2:-1] == [D]"],
    "they_had_defected": ["they_had_defected = theirs[-2:-1] == [D]"],
    **{name: ['R, P, S, T = map(float, self.match_attributes["game"].RPST())'] for name in "RSTP"},
}
_RECOUNT = [
    "we_defected = they_defected = False",
    "for turn, moves in enumerate(zip(ours, theirs), 1):",
    "    provoked, they_had_defected = we_defected, they_defected",
    "    we_defected, they_defected = moves[0] == D, moves[1] == D",
]
_RECOUNTABLE = [
    name
    for name in STATISTICS
    if not any(it.memories or it.name in ("turns_left", *"RSTP") for it in with_inputs([name]))
]
_PLAYER_FRAME = """import axelrod as axl
C, D = axl.Action.C, axl.Action.D
class Evolvo(axl.Player):
    def strategy(self, opponent):
        pass"""
_PLAIN_ANNOTATIONS = {"bool", "list", "list[bool]"}


@dataclass(frozen=True)
class PythonLayout:
    file: PythonFile

    has_no_limit = True

    @property
    def takes_inventions(self) -> bool:
        return self.is_class

    @cached_property
    def rules(self) -> RuleList | None:
        function, scope = self.file.strategy, self.file.player or self.file.tree
        return rules_in(function, scope.body, self.file.code) if function else None

    @cached_property
    def is_exact(self) -> bool:
        """The rules are printed into a bare frame of ours, so nothing of the file is trusted."""
        frame = PythonFile.parse(self._bare_frame)
        if not frame or self.rules is None or not self.rules.tested <= self._known(self.rules):
            return False
        again = PythonFile.parse(PythonLayout(frame).code(self.rules) or "")
        return bool(again and again.outline() == self.file.outline())

    @cached_property
    def highest_bounds(self) -> Mapping[str, float]:
        return dict.fromkeys(STATISTICS if self.is_class else _RECOUNTABLE, math.inf)

    @cached_property
    def is_class(self) -> bool:
        """Whether the rules become the whole class: a plain Player that no other code mentions."""
        player = self.file.player
        if not (player and self.file.is_plain and statements_of(player)):
            return False
        others = (ast.walk(each) for each in self.file.tree.body if each is not player)
        names = {node.id for nodes in others for node in nodes if isinstance(node, ast.Name)}
        return player.name not in names and self._class_with(["pass"]) is not None

    def code(self, rules: RuleList) -> str | None:
        if not rules.tested <= self._known(rules):
            return None
        return self._class_with(self._class(rules)) if self.is_class else self._as_body(rules)

    def _known(self, rules: RuleList) -> set[str]:
        return set(rules.vocabulary if self.is_class else _RECOUNTABLE)

    @property
    def _bare_frame(self) -> str:
        function = self.file.strategy
        if self.file.player or not function:
            return _PLAYER_FRAME

        def typed(text: str, sign: str, annotation: ast.expr | None) -> str:
            is_plain = annotation and ast.unparse(annotation) in _PLAIN_ANNOTATIONS
            return f"{text}{sign}{ast.unparse(annotation)}" if annotation and is_plain else text

        parameters = ", ".join(typed(it.arg, ": ", it.annotation) for it in function.args.args[:2])
        head = typed(f"def strategy({parameters})", " -> ", function.returns)
        return f"{head}:\n    return True{', None' * self.file.returns_pairs}"

    def _class(self, rules: RuleList) -> list[str]:
        assert self.file.player
        notation = Notation(rules, "self.")
        names = [each.name for each in rules.needed]
        readings = dict.fromkeys(line for name in names for line in _READINGS.get(name, ()))
        body = [
            "ours, theirs = self.history, opponent.history",
            *self._actions,
            *("if not ours:", f"    return {MOVES[rules.opening]}"),
            *readings,
            *notation.updates(),
            "",
            *notation.decisions(),
        ]
        uses = {"length": "turns_left" in names, "game": not set("RSTP").isdisjoint(names)}
        start = ["def __init__(self):", *indented(["super().__init__()", *notation.beginnings()])]
        return [
            labels.name_line(self.file.player.name, f"{body}{[*map(rules.numbers, rules.needed)]}"),
            *labels.classifier_lines(False, [name for name, is_used in uses.items() if is_used]),
            "",
            *([*start, ""] if notation.beginnings() else []),
            *(line for each in notation.functions() for line in ("@staticmethod", *each, "")),
            "def strategy(self, opponent):",
            *indented([_DOCSTRING, *body]),
        ]

    def _class_with(self, lines: list[str]) -> str | None:
        assert self.file.player
        first, last = statements_of(self.file.player)[0], last_line(self.file.player)
        return self.file.replaced(self.file.top_of(first), last, lines, self.file.indent_of(first))

    @property
    def _actions(self) -> list[str]:
        imported = ["from axelrod import Action", "", "C, D = Action.C, Action.D"]
        return [] if self.file.names_moves else imported

    def _as_body(self, rules: RuleList) -> str | None:
        file, function = self.file, self.file.strategy
        parameters = [*function.args.posonlyargs, *function.args.args] if function else []
        if not function or len(parameters) < 2 or not statements_of(function):
            return None
        first, second = (each.arg for each in parameters[:2])
        if file.player:
            start = [f"ours, theirs = {first}.history[:], {second}.history[:]", *self._actions]
        elif file.returns_pairs:
            start = [f"ours, theirs = {first}.tolist()", "C, D = 1, 0"]
        else:
            start = [f"ours, theirs = {first}, {second}", "C, D = True, False"]
        notation, ending = Notation(rules), ", None" * (file.returns_pairs and not file.player)
        recount = [*notation.beginnings(), *_RECOUNT, *indented(notation.updates())]
        lines = [
            *start,
            *("if not ours:", f"    return {MOVES[rules.opening]}{ending}"),
            *(recount if rules.rules else []),
            "",
            *notation.decisions(ending),
        ]
        top, last = function.body[0], last_line(function)
        if not file.starts_line(top):
            return None
        # A docstring may lie outside the evolve-block.
        return file.replaced(
            file.top_of(top), last, [_DOCSTRING, *lines], file.indent_of(top)
        ) or file.replaced(
            file.top_of(statements_of(function)[0]), last, lines, file.indent_of(top)
        )


def read(code: str) -> PythonLayout | None:
    """None if the evolve-blocks do not let rules make all of the moves."""
    file = PythonFile.parse(code)
    if not file or (file.player and file.player.decorator_list):
        return None
    layout = PythonLayout(file)
    is_wrapped = not layout.is_class and file.strategy and file.strategy.decorator_list
    return layout if not is_wrapped and layout.code(TIT_FOR_TAT) else None
