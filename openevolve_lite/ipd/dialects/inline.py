"""Rules at the top of a `strategy` function's body, above the user's own lines.

That serves `strategy(my_history, opp_history)` files, and Player classes of which only lines inside
the method may change. The text is the stand-in's, put into the function's own words.
"""

import ast
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from openevolve_lite.ipd.dialects.dialect import USUAL, editable, is_marker, rules_in, stand_in
from openevolve_lite.ipd.guards.matches import Matches
from openevolve_lite.ipd.guards.rule import Rule

_OPENING = "# Rules choose a plan, and moves to make first. A later rule overrules an earlier."
_CLOSING = f"# The {USUAL} plan follows."
_PRELUDE = re.compile(
    rf"^[ \t]+{re.escape(_OPENING)}\n(.*?)^[ \t]+{re.escape(_CLOSING)}\n\n?", re.DOTALL | re.M
)
_LOCALS = frozenset({"turn", "length", "last", "ahead", "due"})
_RESET = f'self.script, self.plan = [], "{USUAL}"'
_START = f"if turn == 0:\n    {_RESET}"
# Frozen lines above the block may have returned on the first turns.
_LATE_START = f'if turn <= getattr(self, "last_turn", turn):\n    {_RESET}\nself.last_turn = turn'


@dataclass(frozen=True)
class _Words:
    """Translates between the stand-in's phrases and the function's."""

    table: Mapping[str, str]
    has_lists: bool

    def own(self, text: str) -> str:
        text = re.sub(r"self\.plan = self\.(\w+)", r'self.plan = "\1"', text)
        text = re.sub(r"(?<=def )(\w+)\(self, opponent(?:, )?", r"\1(", text)
        text = re.sub(r"self\.(\w+)\(opponent(?:, )?", r"\1(", text)
        if self.has_lists:
            text = re.sub(
                r'str\(opponent\.history\)\.startswith\("([CD]+)"\)',
                lambda found: f"opponent.history[:{len(found[1])}] == [{', '.join(found[1])}]",
                text,
            )
        return _translated(text, self.table)

    def standard(self, text: str, methods: Sequence[str]) -> str:
        text = _translated(text, {own: phrase for phrase, own in self.table.items()})
        text = re.sub(r'self\.plan = "(\w+)"', r"self.plan = self.\1", text)
        text = re.sub(
            r"opponent\.history\[:\d+\] == \[([CD](?:, [CD])*)\]",
            lambda found: f'str(opponent.history).startswith("{found[1].replace(", ", "")}")',
            text,
        )
        return _translated(text, {name: f"self.{name}(opponent, " for name in methods}, r"\(")


def _translated(text: str, table: Mapping[str, str], ending: str = r'(?![\w"])') -> str:
    phrases = "|".join(map(re.escape, sorted(table, key=len, reverse=True))) or "(?!)"
    return re.sub(rf'(?<![\w."])({phrases}){ending}', lambda found: table[found[1]], text)


@dataclass(frozen=True)
class Inline:
    before: str
    after: str
    indent: str
    words: _Words
    # What must run before the first rule, and the line that rules for the last turns need.
    preamble: str
    length: str
    rules: tuple[Rule, ...]
    # The plans as the program has them now, since a model or the tuner may have edited them.
    plans: Mapping[str, str]

    def nearest(self, rule: Rule, matches: Matches) -> Rule:
        return rule

    def code(self, rules: Sequence[Rule]) -> str:
        if not rules:
            return self.before + self.after
        player = stand_in(rules)
        lines, owner = player.split("\n"), ast.parse(player).body[-1]
        methods = {each.name: each for each in _functions(owner) if each.name != USUAL}
        _reset, *guards = (each for each in methods.pop("strategy").body if type(each) is ast.If)
        parts = [_OPENING, self.preamble, *[self.length] * any(r.when.turn < 0 for r in rules)]
        parts += (
            self.words.own(_text(lines, method)).join("\n\n")
            for name, method in methods.items()
            if f"self.{name}(" in player
        )
        parts += (self.words.own(_text(lines, guard)) for guard in guards)
        if any(rule.script for rule in rules):
            parts.append(self.words.own("if self.script:\n    return self.script.pop(0)"))
        for name in sorted({rule.plan for rule in rules if rule.plan}):
            if name in self.plans:
                parts.append(self.plans[name])
            elif name in methods:
                parts.append(self._plan(methods[name], lines))
        prelude = textwrap.indent("\n".join([*parts, _CLOSING]), self.indent)
        return f"{self.before}{prelude}\n\n{self.after}"

    def _plan(self, method: ast.FunctionDef, lines: list[str]) -> str:
        body = [self.words.own(_text(lines, each)) for each in method.body[1:]]
        branch = textwrap.indent("\n".join([f"# {ast.get_docstring(method)}", *body]), "    ")
        return self.words.own(f'if self.plan == "{method.name}":\n') + branch


def read(code: str, turns: int | None) -> Inline | None:
    """None for a Player whose whole method may change, and where there is no place for rules."""
    found = _PRELUDE.search(code)
    plain = code[: found.start()] + code[found.end() :] if found else code
    if re.search(r"\.(plan|script)\b", plain):
        return None
    lines = plain.split("\n")
    try:
        tree = ast.parse(plain)
        prelude = textwrap.dedent(found[1]) if found else ""
        statements = ast.parse(prelude).body
    except (SyntaxError, ValueError, RecursionError):
        return None
    function, is_method = strategy_in(tree)
    if not function or len(function.args.args) < 2:
        return None
    if is_method and editable(lines, function.lineno - 1):
        return None
    body = function.body[bool(ast.get_docstring(function)) :]
    first = next((each for each in body if editable(lines, each.lineno - 1)), None)
    if not first:
        return None
    at, line = first.lineno - 1, lines[first.lineno - 1].encode()
    indent = line[: first.col_offset].decode()
    if indent.strip():
        # `def strategy(a, b): return True` gets a line for its body.
        lines[at] = f"{indent.rstrip()}\n    {line[first.col_offset :].decode()}"
        return read("\n".join(lines), turns) if at == function.lineno - 1 else None
    while lines[at - 1].lstrip().startswith("#") and not is_marker(lines[at - 1]):
        at -= 1

    words, definitions = _words(tree, function, is_method)
    start = _START if first is body[0] else _LATE_START
    length = 'self.match_attributes["length"]' if is_method else turns
    methods = [each.name for each in statements if isinstance(each, ast.FunctionDef)]
    texts = [_text(prelude.split("\n"), each) for each in statements]
    plan = re.compile(r'if \w+\.plan == "(\w+)":')
    return Inline(
        before="\n".join([*lines[:at], ""]),
        after="\n".join(lines[at:]),
        indent=indent,
        words=words,
        preamble=definitions + words.own(f"turn = len(self.history)\n{start}"),
        length=words.own(f"length = {length}"),
        rules=tuple(rule for each in texts for rule in _rules(words.standard(each, methods))),
        plans={named[1]: each for each in texts if (named := plan.match(each))},
    )


def strategy_in(tree: ast.Module) -> tuple[ast.FunctionDef | None, bool]:
    """The function that plays, and whether it is a method."""
    classes = [each for each in tree.body if isinstance(each, ast.ClassDef) and each.bases]
    for owner in reversed([tree, *sorted(classes, key=lambda each: each.name == "Evolvo")]):
        for function in _functions(owner):
            if function.name == "strategy":
                return function, owner is not tree
    return None, False


def _functions(owner: ast.AST) -> Iterator[ast.FunctionDef]:
    return (each for each in ast.iter_child_nodes(owner) if isinstance(each, ast.FunctionDef))


def _text(lines: list[str], node: ast.stmt) -> str:
    return textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno]))


def _rules(statement: str) -> tuple[Rule, ...]:
    """Empty if the statement is something else."""
    head, separator, tail = stand_in(()).partition("        return ")
    return rules_in(f"{head}{textwrap.indent(statement, ' ' * 8)}\n{separator}{tail}")


def _words(tree: ast.Module, function: ast.FunctionDef, is_method: bool) -> tuple[_Words, str]:
    """Also the lines that define the words, if any."""
    first, second = (each.arg for each in function.args.args[:2])
    taken = {first, second, *(each.id for each in ast.walk(tree) if isinstance(each, ast.Name))}
    table = {name: f"rule_{name}" for name in taken & _LOCALS}
    if not is_method:
        table |= {"self": "strategy", "C": "True", "D": "False"}
        for who, history in (("self", first), ("opponent", second)):
            table |= {f"{who}.history": history, f"{who}.defections": f"{history}.count(False)"}
        return _Words(table, has_lists=True), ""
    table |= {"self": first, "opponent": second}
    bound = {
        node.id if isinstance(node, ast.Name) else node.asname or node.name
        for statement in tree.body
        if isinstance(statement, ast.Assign | ast.Import | ast.ImportFrom)
        for node in ast.walk(statement)
        if isinstance(node, ast.Name | ast.alias)
    }
    if {"C", "D"} <= bound:
        return _Words(table, has_lists=False), ""
    module = next((name for name in ("axl", "axelrod") if name in bound), None)
    action = f"{module}.Action" if module and "Action" not in bound else "Action"
    lines = "" if module or "Action" in bound else "from axelrod import Action\n\n"
    if taken & {"C", "D"}:
        table |= {move: f"{action}.{move}" for move in "CD"}
    else:
        lines += f"C, D = {action}.C, {action}.D\n"
    return _Words(table, has_lists=False), lines
