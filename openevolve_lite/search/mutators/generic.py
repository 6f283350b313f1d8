"""Blind changes that fit any program: to a number, an operator or a branch."""

import ast
import random
import textwrap
from collections.abc import Callable

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Brief, Mutation
from openevolve_lite.programs.blocks import Source, keeps_frozen
from openevolve_lite.search.mutators import tokens
from openevolve_lite.seeding import derive_rng

_ATTEMPTS = 30
_SWAPS = [
    ("<", "<=", ">", ">="),
    ("==", "!=", "<=", ">="),
    ("and", "or"),
    ("&&", "||"),
    ("+", "-", "*"),
]

Operator = Callable[[str, Brief, str, random.Random], str]


def mutate(brief: Brief, suffix: str, limit: int, seed: int) -> Mutation:
    """A child of at most `limit` characters."""
    rng, parent = derive_rng(seed, "generic"), brief.parent.code
    for _ in range(_ATTEMPTS):
        [name] = rng.choices(list(_OPERATORS), _WEIGHTS)
        code = _OPERATORS[name](parent, brief, suffix, rng)
        fits = code != parent and len(code) <= limit
        if fits and keeps_frozen(code, parent) and _parses(code, suffix):
            return Mutation(code, name)
    if len(parent) > limit:
        reason = f"the parent has {len(parent):,} characters, and max_code_length is {limit:,}"
        raise CandidateError("too_long", reason)
    raise CandidateError("unchanged", "the built-in mutator found nothing to change in the blocks")


def _parses(code: str, suffix: str) -> bool:
    return suffix != ".py" or _tree(code) is not None


def _change_constant(code: str, brief: Brief, suffix: str, rng: random.Random) -> str:
    numbers = tokens.tokens(code, suffix, "number")
    chosen = rng.sample(numbers, min(len(numbers), 1))
    steps = rng.gauss(0, rng.choice((0.1, 1, 1, 4)))
    return tokens.substitute(code, ((each, tokens.shifted(each, steps)) for each in chosen))


def _change_operator(code: str, brief: Brief, suffix: str, rng: random.Random) -> str:
    operators = tokens.tokens(code, suffix, "operator")
    if not operators:
        return code
    token = rng.choice(operators)
    family = next(family for family in _SWAPS if token.text in family)
    return tokens.substitute(code, [(token, rng.choice(family))])


def _drop_branch(code: str, brief: Brief, suffix: str, rng: random.Random) -> str:
    branches = _branches(code)
    if not branches:
        return code
    lines, branch = code.split("\n"), rng.choice(branches)
    return "\n".join(lines[: branch.lineno - 1] + lines[branch.end_lineno :])


def _borrow_branch(code: str, brief: Brief, suffix: str, rng: random.Random) -> str:
    donor = rng.choice(brief.mates).code if brief.mates else ""
    theirs, ours = _branches(donor), _branches(code)
    if not (theirs and ours):
        return code
    gift, place = rng.choice(theirs), rng.choice(ours)
    text = textwrap.dedent("\n".join(donor.split("\n")[gift.lineno - 1 : gift.end_lineno]))
    lines = code.split("\n")
    lines.insert(
        place.lineno - 1, textwrap.indent(text, lines[place.lineno - 1][: place.col_offset])
    )
    return "\n".join(lines)


def _branches(code: str) -> list[ast.If]:
    tree, editable = _tree(code), Source.parse(code).editable_lines
    return [
        node
        for node in (ast.walk(tree) if tree else ())
        if isinstance(node, ast.If)
        and editable.issuperset(range(node.lineno, (node.end_lineno or 0) + 1))
    ]


def _tree(code: str) -> ast.Module | None:
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return None


_OPERATORS: dict[str, Operator] = {
    "constant": _change_constant,
    "condition": _change_operator,
    "drop branch": _drop_branch,
    "borrow branch": _borrow_branch,
}
_WEIGHTS = (5, 2, 1, 1)
