"""A Python strategy file: which code in it plays, and which of its lines may change."""

import ast
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from openevolve_lite.programs.blocks import Source

Definition = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class PythonFile:
    code: str
    tree: ast.Module

    @classmethod
    def parse(cls, code: str) -> "PythonFile | None":
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return cls(code, ast.parse(code))
        except (SyntaxError, ValueError, RecursionError):
            return None

    @cached_property
    def lines(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def source(self) -> Source:
        return Source.parse(self.code)

    @cached_property
    def player(self) -> ast.ClassDef | None:
        """The class that plays: `Evolvo`, else the last that derives from one of axelrod's."""
        imported = {
            (alias.asname or alias.name).partition(".")[0]
            for node in self.tree.body
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
            if (getattr(node, "module", None) or alias.name).startswith("axelrod")
        }
        players: dict[str, ast.ClassDef] = {}
        last = None
        for node in self.tree.body:
            match node:
                case ast.ClassDef(name, bases):
                    roots = {ast.unparse(base).partition(".")[0] for base in bases}
                    if name == "Evolvo" or roots & {"Player", *imported, *players}:
                        last = players[name] = node
                case ast.Assign([ast.Name(name)], ast.Name(other)) if other in players:
                    players[name] = players[other]
        return players.get("Evolvo", last)

    @property
    def is_plain(self) -> bool:
        """Whether the class that plays derives from axelrod's Player and from nothing else."""
        bases = self.player.bases if self.player else []
        return [ast.unparse(base).rpartition(".")[2] for base in bases] == ["Player"]

    @cached_property
    def strategy(self) -> ast.FunctionDef | None:
        """The method or function that makes the moves."""
        return member(self.player or self.tree, "strategy")

    @cached_property
    def returns_pairs(self) -> bool:
        """Whether `strategy` returns a move and a memory, as a contest function does."""
        function = self.strategy
        if not function:
            return False
        inner = {
            node
            for statement in function.body
            for scope in ast.walk(statement)
            if isinstance(scope, ast.FunctionDef)
            for node in ast.walk(scope)
        }
        returned = (
            node.value
            for node in ast.walk(function)
            if isinstance(node, ast.Return) and node not in inner
        )
        names = [argument.arg for argument in function.args.args[1:2]]
        return any(map(_is_pair, returned)) or any(name.startswith("mem") for name in names)

    @cached_property
    def names_moves(self) -> bool:
        """Whether the file's `C` and `D` are axelrod's two actions."""
        values: dict[str, str] = {}
        for node in self.tree.body:
            match node:
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(given)):
                    values |= zip(map(ast.unparse, targets), map(ast.unparse, given), strict=False)
                case ast.Assign([ast.Name(name)], value) if name in ("C", "D"):
                    values[name] = ast.unparse(value)
        return all(values.get(move, "").endswith(f"Action.{move}") for move in "CD")

    def is_editable(self, first: int, last: int) -> bool:
        """Whether these lines, counted from 1, all lie in one evolve-block."""
        return self.source.editable_lines.issuperset(range(first, last + 1))

    def top_of(self, statement: ast.stmt) -> int:
        """The statement's first line, or that of the decorators and comments that belong to it."""
        decorators = getattr(statement, "decorator_list", [])
        line: int = min(each.lineno for each in (statement, *decorators))
        indent = self.indent_of(statement)
        while (
            self.lines[line - 2].startswith(f"{indent}#")
            and self.is_editable(line - 1, line - 1)
            and line - 1 not in self._last_lines
        ):
            line -= 1
        return line

    @cached_property
    def _last_lines(self) -> set[int | None]:
        """A line that looks like a comment is none if a statement's string ends on it."""
        return {node.end_lineno for node in ast.walk(self.tree) if isinstance(node, ast.stmt)}

    def indent_of(self, statement: ast.stmt) -> str:
        line = self.lines[statement.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def starts_line(self, statement: ast.stmt) -> bool:
        return statement.col_offset == len(self.indent_of(statement))

    def replaced(self, first: int, last: int, lines: Sequence[str], indent: str = "") -> str | None:
        """The code with `lines` in place of lines `first` to `last`, unless one is frozen."""
        if "\t" in indent:
            lines = [line.replace("    ", "\t") for line in lines]
        new = [indent + line if line else "" for line in lines]
        code = "\n".join([*self.lines[: first - 1], *new, *self.lines[last:]])
        intact = self.is_editable(first, last) and Source.parse(code).frozen == self.source.frozen
        return code if intact else None

    def inserted(self, before: ast.stmt, lines: Sequence[str]) -> str | None:
        """The code with `lines` above a statement, if an evolve-block reaches there."""
        line = self.top_of(before)
        while self.starts_line(before):
            if code := self.replaced(line, line - 1, lines, self.indent_of(before)):
                return code
            line -= 1
            if line < 1 or line in self._last_lines or self.lines[line - 1].strip()[:1] not in "#":
                break
        return None

    def outline(self) -> str:
        """Equal for files that differ only in comments, docstrings and the text of `name`."""
        tree = ast.parse(self.code)
        for node in ast.walk(tree):
            if isinstance(node, Definition | ast.Module):
                node.body = [each for each in statements_of(node) if not _is_name(node, each)]
        return ast.dump(tree)


def _is_name(scope: ast.AST, statement: ast.stmt) -> bool:
    match scope, statement:
        case ast.ClassDef(), ast.Assign([ast.Name("name")], ast.Constant(str())):
            return True
    return False


def _is_pair(value: ast.expr | None) -> bool:
    if isinstance(value, ast.IfExp):
        return _is_pair(value.body) or _is_pair(value.orelse)
    return isinstance(value, ast.Tuple | ast.List) and len(value.elts) == 2


def member(scope: ast.Module | ast.ClassDef, name: str) -> ast.FunctionDef | None:
    found = [each for each in scope.body if isinstance(each, ast.FunctionDef) and each.name == name]
    return found[-1] if found else None


def statements_of(definition: Definition | ast.Module) -> list[ast.stmt]:
    """Its body without the docstring."""
    return definition.body[ast.get_docstring(definition, clean=False) is not None :]


def assigned_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
    return None


def last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno
