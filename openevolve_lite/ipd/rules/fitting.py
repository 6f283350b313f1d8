"""Fits rules to a model's statistics. Those are untrusted, so the climb runs in the sandbox."""

import ast
import functools
import pickle

from pydantic import TypeAdapter, ValidationError

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.rules.climbing.ascent import Ascent, Result
from openevolve_lite.ipd.rules.formats.layout import Layout
from openevolve_lite.ipd.rules.formats.notation import UPDATE, rule_of
from openevolve_lite.ipd.rules.formats.python_file import PythonFile
from openevolve_lite.ipd.rules.inventions import checked, source_of
from openevolve_lite.ipd.rules.rule_list import MAX_CONDITIONS, MAX_RULES, Condition, Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import is_whole
from openevolve_lite.sandbox import Zygote

RESULT = TypeAdapter(Result)
# What the compiler and the screens need, beyond what the config allows a candidate.
_MEMORY_MB = 1024


def proposal_in(text: str, rules: RuleList, layout: Layout) -> tuple[RuleList, RuleList]:
    """Read statistics, and any rules written under them as `if ...: return D`.

    Gives the rules at hand with the new statistics, and a list of only what was proposed. A
    statistic with the name of an earlier invention replaces it. Raises CandidateError.
    """
    if not layout.takes_inventions:
        raise CandidateError("statistic", "Only a Player class can have statistics of its own.")
    try:
        body = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError) as error:
        raise CandidateError("syntax", f"{error}") from None
    sources = {each.name: each.source for each in rules.inventions}
    functions = [each for each in body if isinstance(each, ast.FunctionDef)]
    names = [each.name.removeprefix(UPDATE) for each in functions]
    if not functions:
        raise CandidateError("statistic", "The reply defines no statistic.")
    for name, function in zip(names, functions, strict=True):
        sources[name] = source_of(function, text).replace(function.name, name, 1)
    result = rules._replace(
        inventions=(), tuned=tuple(it for it in rules.tuned if it[0] not in names)
    )
    for name in _in_order(sources):
        statistic = checked(sources[name], result.vocabulary)
        result = result._replace(inventions=(*result.inventions, statistic))
    # A rule that tests a statistic as a flag has no sense once that is a number, and the reverse.
    for old in rules.inventions:
        result = (
            result if result.vocabulary[old.name].kind == old.kind else result.without(old.name)
        )
    suggested = (rule_of(each, result.vocabulary) for each in body if isinstance(each, ast.If))
    new = tuple(each for each in result.inventions if each.name in names)
    return result, RuleList(tuple(filter(None, suggested))[:MAX_RULES], inventions=new)


def _in_order(sources: dict[str, str]) -> list[str]:
    """The names, each after those that its function takes. A circle is left for `checked`."""
    ordered: dict[str, None] = {}

    def add(name: str, above: frozenset[str]) -> None:
        if name in sources and name not in above and name not in ordered:
            file = PythonFile.parse(sources[name])
            for node in ast.walk(file.tree) if file else ():
                if isinstance(node, ast.arg):
                    add(node.arg, above | {name})
            ordered[name] = None

    for name in sources:
        add(name, frozenset())
    return list(ordered)


@functools.cache
def _zygote() -> Zygote:
    return Zygote(f"{__package__}.climbing.guest")


def ascend_in_sandbox(ascent: Ascent) -> Result:
    """Raises CandidateError if a statistic fails or is too slow."""
    sandbox = ascent.setup.sandbox
    roomy = sandbox.model_copy(update={"memory_mb": sandbox.memory_mb + _MEMORY_MB})
    with _zygote().spawn("serve", roomy, ascent.setup.evaluator.timeout * ascent.rounds) as guest:
        answer = guest.ask(pickle.dumps(ascent))
    try:
        result = RESULT.validate_json(answer)
        result.rules = _sound(result.rules._replace(inventions=ascent.rules.inventions))
    except (ValidationError, KeyError, ValueError):
        raise CandidateError("protocol", "the statistics' process sent no rules") from None
    result.worths = {it.name: result.worths.get(it.name, 0) for it in ascent.rules.inventions}
    result.edits = ["fit"] * bool(result.edits)
    return result


def _sound(rules: RuleList) -> RuleList:
    """Rules from the sandbox, of which nothing but known names and numbers may be printed."""
    vocabulary, moves = rules.vocabulary, {rules.opening, *(each.move for each in rules.rules)}
    sizes = {len(each.conditions) for each in rules.rules}
    if not (moves <= {0, 1} and sizes <= set(range(1, MAX_CONDITIONS + 1))):
        raise ValueError
    if len(rules.rules) > MAX_RULES or not all(vocabulary[name].clauses for name in rules.tested):
        raise ValueError

    def plain(condition: Condition) -> Condition:
        """JSON does not tell 3 from 3.0."""
        is_count = is_whole(vocabulary[condition.statistic]) and not condition.bound % 1
        return condition._replace(bound=int(condition.bound)) if is_count else condition

    plain_rules = (Rule(tuple(map(plain, each.conditions)), each.move) for each in rules.rules)
    sound = rules._replace(rules=tuple(plain_rules), tuned=())
    for name, number, value in rules.tuned:
        sound = sound.with_number(name, number, type(dict(vocabulary[name].numbers)[number])(value))
    return sound
