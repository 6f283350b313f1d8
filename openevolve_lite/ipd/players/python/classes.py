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


def choices(code: str) -> list[str]:
    """The players among which one must be chosen. There are none if the file is one player."""
    names = player_names(code)
    public = [name for name in names if not name.startswith("_")]
    assigned = (node.targets for node in parsed(code).body if isinstance(node, ast.Assign))
    names += [ast.unparse(target) for targets in assigned for target in targets]
    return public if len(public) > 1 and "Evolvo" not in names else []


def with_choice(code: str, name: str) -> str:
    """The code with that class as its player. So the choice travels with it, into any store."""
    return code if name == "Evolvo" else f"{code.rstrip()}\n\n\nEvolvo = {name}\n"
