"""Finds the players in a Python file by reading it, and chooses one of them."""

import ast
import warnings


def parsed(code: str) -> ast.Module:
    """An empty module if the code does not parse. Playing it will explain the error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def player_names(code: str) -> list[str]:
    """The top-level classes that descend from a class of axelrod's and have a strategy."""
    library: set[str] = set()
    has_strategy: dict[str, bool] = {}
    for node in parsed(code).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                if (getattr(node, "module", None) or alias.name).partition(".")[0] == "axelrod":
                    library.add(alias.asname or alias.name.partition(".")[0])
        elif isinstance(node, ast.ClassDef):
            bases = [ast.unparse(base) for base in node.bases]
            inherited = [
                has_strategy.get(base, base.rpartition(".")[2] != "Player")
                for base in bases
                if base in has_strategy
                or base.partition(".")[0] in library
                or ("*" in library and base == "Player")
            ]
            if inherited:
                defined = any(getattr(each, "name", "") == "strategy" for each in node.body)
                has_strategy[node.name] = defined or any(inherited)
    return [name for name, plays in has_strategy.items() if plays]


def _candidates(code: str) -> list[str]:
    """`Evolvo` if the file has one, else its players. A private class is the last resort."""
    names = player_names(code)
    for node in parsed(code).body:
        targets = map(ast.unparse, node.targets) if isinstance(node, ast.Assign) else []
        if "Evolvo" in (getattr(node, "name", ""), *targets):
            return ["Evolvo"]
    return [name for name in names if not name.startswith("_")] or names[-1:]


def player_name(code: str) -> str | None:
    """The class that plays, or None if the strategy is a function."""
    return next(iter(_candidates(code)), None)


def choices(code: str) -> list[str]:
    """The players among which one must be chosen. There are none if the file is one player."""
    return names if len(names := _candidates(code)) > 1 else []


def with_choice(code: str, name: str) -> str:
    """The code with that class as its player. So the choice travels with it, into any store."""
    return code if name == "Evolvo" else f"{code.rstrip()}\n\n\nEvolvo = {name}\n"
