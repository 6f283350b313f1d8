"""Statistics as data: what each needs and what it means, read from its function's source."""

import ast
import copy
import functools
import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from openevolve_lite.ipd.rules import statistics

Kind = Literal["bool", "int", "float"]

MEMORY_SIZE = 256
# Where a clause takes its bound.
BLANK = re.compile(r"\{%?\}")


@dataclass(frozen=True)
class Statistic:
    name: str
    kind: Kind
    # For a rule's sentence: one clause, and perhaps its opposite. See `statistics.py`.
    clauses: tuple[str, ...] = ()
    # Its function, with any comments. A reading has none.
    source: str = field(default="", repr=False)
    # The function's parameters, of three sorts.
    inputs: tuple[str, ...] = ()
    memories: tuple[str, ...] = ()
    numbers: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, source: str) -> "Statistic":
        """From the source of one function, whose parameters are all plain ones."""
        function = _function(source)
        parameters, defaults = function.args.args, function.args.defaults
        given = parameters[: len(parameters) - len(defaults)]
        tuned = zip(parameters[len(given) :], map(ast.literal_eval, defaults), strict=True)
        memories = [it.arg for it in given if _text(it.annotation).startswith("list")]
        kinds: dict[str, Kind] = {"bool": "bool", "int": "int"}
        paragraphs = (ast.get_docstring(function) or "").split("\n\n")
        texts = [" ".join(each.split()) for each in paragraphs if each]
        return cls(
            function.name,
            kinds.get(_text(function.returns), "float"),
            tuple([each for each in texts if BLANK.search(each)] or texts[:1]),
            source,
            tuple(each.arg for each in given if each.arg not in memories),
            tuple(memories),
            tuple((parameter.arg, number) for parameter, number in tuned),
        )

    @functools.cached_property
    def function(self) -> ast.FunctionDef:
        return _function(self.source)

    @property
    def is_kept(self) -> bool:
        """Whether it needs its own value of a turn ago."""
        return self.name in self.inputs

    @functools.cached_property
    def is_long(self) -> bool:
        """Whether it is printed as a function, and computed only where a rule needs it."""
        return bool(self.source) and not self.expression

    @property
    def is_share(self) -> bool:
        return any("{%}" in clause for clause in self.clauses)

    @functools.cached_property
    def expression(self) -> ast.expr | None:
        """Its value, if it is one of ours and all of it is a `return`. That is written in line."""
        body = self.function.body[bool(self.clauses) :] if self.source else []
        is_short = len(body) == 1 and not self.memories and STATISTICS.get(self.name) == self
        return body[0].value if is_short and isinstance(body[0], ast.Return) else None

    def written(self, names: Mapping[str, str]) -> ast.expr:
        """Its `expression`, with these texts in place of the names."""
        assert self.expression
        expression = copy.deepcopy(self.expression)
        for node in ast.walk(expression):
            if isinstance(node, ast.Name):
                node.id = names.get(node.id, node.id)
        return expression


def _function(source: str) -> ast.FunctionDef:
    [function] = ast.parse(source).body
    assert isinstance(function, ast.FunctionDef)
    return function


def _text(node: ast.expr | None) -> str:
    return ast.unparse(node) if node else ""


def _flag(name: str, clause: str) -> Statistic:
    return Statistic(name, "bool", (clause.format("defected"), clause.format("cooperated")))


# What the match itself tells a statistic. Each format has its own way to read these.
READINGS = {
    each.name: each
    for each in (
        Statistic("turn", "int", ("{} turns have been played",)),
        Statistic("turns_left", "float", ("{} turns are left",)),
        _flag("we_defected", "we just {}"),
        _flag("they_defected", "they just {}"),
        _flag("provoked", "we {} the turn before last"),
        _flag("they_had_defected", "they {} the turn before last"),
        *(Statistic(payoff, "float") for payoff in "RSTP"),
    )
}
# Each comes after those that it needs.
STATISTICS = READINGS | {
    name: Statistic.of(inspect.getsource(function))
    for name, function in vars(statistics).items()
    if inspect.isfunction(function)
}

Vocabulary = Mapping[str, Statistic]


def is_whole(statistic: Statistic) -> bool:
    """Whether its bounds are whole numbers. `turns_left` is a float only as it may be infinite."""
    return statistic.kind != "float" or statistic.name == "turns_left"


def with_inputs(names: Iterable[str], vocabulary: Vocabulary = STATISTICS) -> list[Statistic]:
    """These statistics and all that they need, in an order in which they can be computed."""
    wanted = set(names)
    for statistic in reversed([*vocabulary.values()]):
        if statistic.name in wanted:
            wanted.update(statistic.inputs)
    return [statistic for name, statistic in vocabulary.items() if name in wanted]
