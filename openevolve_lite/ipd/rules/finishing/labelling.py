"""Gives a Player class what axelrod's own tests ask for: a name, a classifier and a full reset."""

import ast
import re

from openevolve_lite.ipd.rules.formats import labels
from openevolve_lite.ipd.rules.formats.notation import indented
from openevolve_lite.ipd.rules.formats.python_file import (
    PythonFile,
    assigned_name,
    last_line,
    member,
    statements_of,
)

_MATCH_ATTRIBUTES = ("length", "game", "noise")


def labelled(code: str, drew_chance: bool) -> str:
    """Frozen labels stay as they are, and so does a file that has no Player class."""
    file = PythonFile.parse(code)
    if not file or not (player := file.player):
        return code
    words = {getattr(node, field, None) for node in ast.walk(file.tree) for field in ("id", "attr")}
    texts = {node.value for node in ast.walk(file.tree) if isinstance(node, ast.Constant)}
    uses = texts.intersection(_MATCH_ATTRIBUTES) if "match_attributes" in words else set()
    stochastic = drew_chance or not words.isdisjoint(("random", "_random"))
    # A class that builds on one of the library's inherits a classifier that may say more.
    if file.is_plain or stochastic or uses:
        code = _with(code, "classifier", labels.classifier_lines(stochastic, map(str, uses)))
    if (lazy := _lazy_attributes(player)) and not member(player, "reset"):
        # Not through `vars`, which would take the winner out of lockstep.
        attempt = "try:\n    del self.{}\nexcept AttributeError:\n    pass"
        forgetting = [line for name in lazy for line in attempt.format(name).split("\n")]
        body = ['"""Also forget what `__init__` does not set."""', *forgetting, "super().reset()"]
        code = _with(code, "reset", ["def reset(self):", *indented(body), ""])
    return _with(code, "name", [labels.name_line(_stem(player), file.outline())])


def _with(code: str, name: str, lines: list[str]) -> str:
    """The lines in place of the class's attribute, or else as early in the class as they can go."""
    file = PythonFile.parse(code)
    assert file and file.player
    statements = statements_of(file.player)
    if old := next((each for each in statements[::-1] if assigned_name(each) == name), None):
        return file.replaced(old.lineno, last_line(old), lines, file.indent_of(old)) or code
    if lines[0].startswith("def "):
        statements = [each for each in statements if isinstance(each, ast.FunctionDef)]
    return next(filter(None, (file.inserted(each, lines) for each in statements)), code)


def _stem(player: ast.ClassDef) -> str:
    """The name that it has, less the digest from an earlier run."""
    for statement in player.body:
        value = getattr(getattr(statement, "value", None), "value", None)
        if assigned_name(statement) == "name" and isinstance(value, str):
            return labels.stem_of(re.sub(r"[^\w .,:+-]", "", value)) or player.name
    return player.name


def _lazy_attributes(player: ast.ClassDef) -> list[str]:
    """Those that only later methods set. axelrod's `reset` just runs `__init__` again."""

    def stored(scope: ast.AST | None) -> set[str]:
        return {
            node.attr
            for node in (ast.walk(scope) if scope else ())
            if isinstance(node, ast.Attribute)
            and isinstance(node.ctx, ast.Store)
            and ast.unparse(node.value) == "self"
        }

    return sorted(stored(player) - stored(member(player, "__init__")))
