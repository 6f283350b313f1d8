"""Reads guard rules from a player's code, and writes them back. All other code stays as it is."""

import functools
import itertools
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from openevolve_lite.ipd.guards import plans
from openevolve_lite.ipd.guards.conditions import ANSWER_RATE
from openevolve_lite.ipd.guards.rule import Rule, When

WIDTH = 100
_DOCSTRING = (
    '"""Rules choose a plan, and moves to make first. A later rule overrules an earlier."""'
)
_TURN, _LENGTH = "turn = len(self.history)", 'length = self.match_attributes["length"]'
_RESET = "self.script, self.plan = [], self."
_RETURN = "return self.script.pop(0) if self.script else self.plan(opponent)"
_MOVES = "global C, D\nfrom axelrod import Action\n\nC, D = Action.C, Action.D\n\n"
_STRATEGY = re.compile(r"^(?:[ \t]+@.*\n)*([ \t]+)def (strategy)\(", re.MULTILINE)
_OUR_NAMES = re.compile(r"(?:\bself\.|\bdef )(?:plan|script)\b")
_WRAPPED = re.compile(r"if \(\n(.*?)\n\s*\):", re.DOTALL)


@dataclass(frozen=True)
class Rulebook:
    before: str
    # The rest of the class: the plans, among them the strategy that the rules were put in front of.
    after: str
    indent: str
    first_plan: str
    rules: tuple[Rule, ...]

    @property
    def frame(self) -> tuple[str, ...]:
        """All but the rules."""
        return (self.before, self.after, self.indent, self.first_plan)

    def code(self, rules: Sequence[Rule], comments: Mapping[Rule, str] | None = None) -> str:
        lines = ["def strategy(self, opponent):", f"    {_DOCSTRING}", f"    {_TURN}"]
        lines += [f"    {_LENGTH}"] * any(rule.when.turn < 0 for rule in rules)
        lines += ["    if turn == 0:", f"        {_RESET}{self.first_plan}"]
        for when, group in itertools.groupby(ordered(rules), key=lambda rule: rule.when):
            lines.append(f"    if {when}:")
            for rule in group:
                lines += (
                    f"        {line}" for line in _lines(rule, (comments or {}).get(rule, ""))
                )
        text = "\n".join([*lines, f"    {_RETURN}", "", ""])
        others = self.before + self.after
        for name in sorted(_methods_called(text + others)):
            if f"def {name}(" not in others:
                text += f"{method_named(name)}\n"
        return self.before + textwrap.indent(text, self.indent) + self.after

    def knows(self, plan: str | None) -> bool:
        return not plan or bool(plans.source(plan)) or f"def {plan}(" in self.before + self.after


def ordered(rules: Sequence[Rule]) -> list[Rule]:
    """In the order in which they are checked. Of two equal rules, the later one counts."""
    unique = list(dict.fromkeys(reversed(rules)))[::-1]
    return sorted(unique, key=lambda rule: rule.when.order)


@functools.lru_cache(maxsize=1024)
def method_named(name: str) -> str | None:
    """The source of a method that rules may call. None for a name that is not one of ours."""
    return ANSWER_RATE if name == "answer_rate" else plans.source(name)


def _methods_called(text: str) -> set[str]:
    called = set(filter(method_named, set(re.findall(r"self\.(\w+)", text))))
    return called.union(*(_methods_called(method_named(name) or "") for name in called))


def _lines(rule: Rule, comment: str) -> Iterator[str]:
    yield from textwrap.wrap(comment, WIDTH - 12, initial_indent="# ", subsequent_indent="# ")
    test = " and ".join(rule.conditions)
    if len(test) > WIDTH - 16:
        first, *rest = rule.conditions
        yield from ("if (", f"    {first}", *(f"    and {each}" for each in rest), "):")
    elif test:
        yield f"if {test}:"
    actions = [f"self.script = [{', '.join(rule.script)}]"] * bool(rule.script)
    actions += [f"self.plan = self.{rule.plan}"] * bool(rule.plan)
    yield from (("    " if test else "") + action for action in actions)


@functools.lru_cache(maxsize=128)
def read(code: str) -> Rulebook | None:
    """None if the code has no `strategy` method to put rules in."""
    methods = list(_STRATEGY.finditer(code))
    if not methods:
        return None
    method = methods[-1]
    indent, before = method[1], code[: method.start()]
    body, found, after = code[method.end() :].partition(f"{_RETURN}\n")
    if found and (parsed := _parse(body)):
        return Rulebook(before, _without_plans(after.removeprefix("\n"), indent), indent, *parsed)
    names = ("usual" + f"_{at}" * (at > 1) for at in itertools.count(1))
    name = next(each for each in names if f"def {each}(" not in code)
    if not re.search(r"^\s*(C, D|\(C, D\)|C) = ", code, re.MULTILINE):
        before += textwrap.indent(_MOVES, indent)
    after = code[method.start() : method.start(2)] + name + code[method.end(2) :]
    # The code may have a plan of its own, or rules that were edited beyond what we can read.
    before, after = (_OUR_NAMES.sub(rf"\g<0>_of_{name}", each) for each in (before, after))
    return Rulebook(before, after, indent, name, ())


def _without_plans(text: str, indent: str) -> str:
    """Drop the methods that `code` writes again when they are needed. Edited ones stay."""
    for name in re.findall(r"def (\w+)\(", text):
        if source := method_named(name):
            text = text.replace(textwrap.indent(source, indent) + "\n", "", 1)
    return text


def _parse(body: str) -> tuple[str, tuple[Rule, ...]] | None:
    body = _WRAPPED.sub(lambda found: f"if {' '.join(found[1].split())}:", body)
    lines = [each for each in body.split("\n")[1:] if each.strip() and each.strip()[0] != "#"]
    depths = sorted({len(each) - len(each.lstrip()) for each in lines})
    rules: list[Rule] = []
    conditions: tuple[str, ...] = ()
    first_plan, when, open_rule = None, None, False
    for line in lines:
        depth, text = depths.index(len(line) - len(line.lstrip())), line.strip()
        test = text[3:-1] if text.startswith("if ") and text.endswith(":") else None
        script = re.fullmatch(r"self\.script = \[([CD](?:, [CD])*)\]", text)
        plan = re.fullmatch(r"self\.plan = self\.(\w+)", text)
        if depth == 0 and text in (_DOCSTRING, _TURN, _LENGTH):
            continue
        if depth == 0 and test and (when := When.parse(test)):
            conditions, open_rule = (), False
        elif depth == 1 and test and when and " or " not in test:
            conditions, open_rule = tuple(test.split(" and ")), False
        elif depth == 1 and when == When(0) and re.fullmatch(rf"{re.escape(_RESET)}\w+", text):
            first_plan = text.removeprefix(_RESET)
        elif depth in (1, 2) and when and (script or plan):
            own = conditions if depth == 2 else ()
            if plan and open_rule and rules[-1].conditions == own:
                rules[-1] = Rule(when, own, plan[1], rules[-1].script)
            else:
                rules.append(
                    Rule(when, own, plan and plan[1], script[1].replace(", ", "") if script else "")
                )
            open_rule = bool(script)
        else:
            return None
    return (first_plan, tuple(rules)) if first_plan else None
