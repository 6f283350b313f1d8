"""Puts the checks of `containment` into a program's syntax tree."""

import ast

from openevolve_lite.ipd.players.python.guest import offer
from openevolve_lite.ipd.players.python.guest.containment import WATCHED_NAMES, is_reserved, refuse
from openevolve_lite.ipd.players.python.guest.set_order import NewSets, call

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _bound_name(node: ast.AST) -> str | None:
    """The variable to which this node gives a value."""
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    # Definitions, handlers and patterns.
    return getattr(node, "name", None) or getattr(node, "rest", None)


class Checks(NewSets):
    """Make it for a tree, and then visit that."""

    def __init__(self, tree: ast.Module) -> None:
        self.rebinds_shared_names = self._has_text_annotations = False
        methods = selves = 0
        for node in ast.walk(tree):
            name = _bound_name(node)
            selves += name == "self"
            if isinstance(name, str) and _is_special(name) and name not in offer.SPECIAL_NAMES:
                refuse(f"it defines {name}", getattr(node, "lineno", None))
            elif isinstance(node, _FUNCTIONS):
                methods += self._takes_self(node)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                self.rebinds_shared_names = True
            elif isinstance(node, ast.MatchClass) and not offer.PUBLIC.issuperset(node.kwd_attrs):
                refuse("a pattern reads an attribute", node.lineno)
            elif isinstance(node, ast.ImportFrom):
                is_future = node.module == "__future__"
                names = [each.name for each in node.names]
                self._has_text_annotations |= is_future and "annotations" in names
                if special := next(filter(_is_special, names), None):
                    refuse(f"it imports {special}", node.lineno)
        # If `self` is never anything but a parameter, one check as a method starts is enough.
        self._trusts_self = selves == methods

    @staticmethod
    def _takes_self(node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
        return any(each.arg == "self" for each in node.args.args)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        name, is_read = node.attr, isinstance(node.ctx, ast.Load)
        of_self = self._trusts_self and isinstance(node.value, ast.Name) and node.value.id == "self"
        owner = node.value = self.visit(node.value)
        if is_reserved(name):
            if is_read:
                return call("<get>", owner, name, at=node)
            node.value = call("<settable>", owner, name, at=node)
        elif not of_self and not (is_read and name in offer.PUBLIC):
            node.value = _checked("<readable>" if is_read else "<changeable>", owner, name)
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        name = node.id
        is_watched = name in WATCHED_NAMES or _is_special(name)
        if is_watched and isinstance(node.ctx, ast.Load) and name not in ("__name__", "__doc__"):
            return call("<variable>", node, name, at=node)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """`type` is offered as a function, and not as a class."""
        function = node.func
        self.generic_visit(node)
        if isinstance(function, ast.Name) and function.id == "type":
            node.func = function
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        self.generic_visit(node)
        if self._trusts_self and self._takes_self(node):
            me = ast.copy_location(ast.Name("self", ast.Load()), node)
            check = ast.Expr(_checked("<changeable>", me, "self"))
            has_docstring = ast.get_docstring(node, clean=False) is not None
            node.body.insert(has_docstring, _placed(check, node))
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        note = call("<class>", call("<locals>", at=node), at=node)
        node.body.append(_placed(ast.Assign([ast.Name("__noted__", ast.Store())], note), node))
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern can hold no call. It only compares with what it names."""
        node.guard = node.guard and self.visit(node.guard)
        node.body = list(map(self.visit, node.body))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """An annotation that stays text never runs, and a dataclass reads it."""
        if not self._has_text_annotations:
            return self.generic_visit(node)
        node.target, node.value = self.visit(node.target), node.value and self.visit(node.value)
        if not node.simple:
            node.annotation = self.visit(node.annotation)
        return node


def _checked(check: str, owner: ast.expr, name: str) -> ast.expr:
    """A variable that holds one of an instance's own objects passes with no call."""
    checked = call(check, owner, name, at=owner)
    if not isinstance(owner, ast.Name):
        return checked
    kinds = ast.copy_location(ast.Name("<private>", ast.Load()), owner)
    passes = ast.copy_location(
        ast.Compare(call("<type>", owner, at=owner), [ast.In()], [kinds]), owner
    )
    return ast.copy_location(ast.IfExp(passes, owner, checked), owner)


def _placed(statement: ast.stmt, at: ast.AST) -> ast.stmt:
    return ast.fix_missing_locations(ast.copy_location(statement, at))
