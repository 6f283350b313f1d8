"""Statistics that a model, or anyone else, has written: the form that they must have.

These checks are for clear messages and sound printing. What makes an invention safe is that it
only ever runs in the sandbox.
"""

import ast
import builtins
import dataclasses
import keyword
import re
import textwrap
from contextlib import suppress

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.ipd.rules.vocabulary import STATISTICS, Statistic, Vocabulary

MAX_INVENTIONS, MAX_MEMORIES, MAX_LINES = 12, 6, 60

_FUNCTIONS = {"abs", "bool", "float", "int", "len", "math", "max", "min", "range", "round", "sum"}
# The printed program and the compiled one use these names.
_TAKEN = {"C", "D", "axl", "length", "me", "memory", "math", "opponent", "ours", "self", "theirs"}
_TAKEN |= {"carray", "classifier", "clone", "history", "name", "reset", "strategy", "table"}
_TAKEN |= {"cooperations", "defections", "floats_at", "match_attributes", "state_distribution"}
_ALLOWED = (
    *(ast.Assign, ast.AugAssign, ast.Break, ast.Continue, ast.Expr, ast.For, ast.If, ast.Pass),
    *(ast.Return, ast.While, ast.Attribute, ast.BinOp, ast.BoolOp, ast.Call, ast.Compare),
    *(ast.Constant, ast.IfExp, ast.Name, ast.Slice, ast.Subscript, ast.Tuple, ast.UnaryOp),
    *(ast.boolop, ast.cmpop, ast.expr_context, ast.operator, ast.unaryop),
)
_IMPORT = re.compile(r"^[ \t]*import math[ \t]*\n", re.MULTILINE)


def source_of(function: ast.FunctionDef, code: str) -> str:
    """A function's own lines in some code, without its indent, decorators or `import math`."""
    lines = code.split("\n")[function.lineno - 1 : function.end_lineno]
    return _IMPORT.sub("", textwrap.dedent("\n".join(lines)) + "\n")


def checked(source: str, vocabulary: Vocabulary) -> Statistic:
    """One function as a statistic over this vocabulary. Raises CandidateError with what to mend."""
    try:
        [function] = ast.parse(source).body
        assert isinstance(function, ast.FunctionDef)
    except (SyntaxError, ValueError, RecursionError, AssertionError) as error:
        raise CandidateError("statistic", f"A statistic must be one function: {error}") from None
    if problem := _head_problem(function, vocabulary):
        raise CandidateError("statistic", f"{function.name}: {problem}.")
    statistic = Statistic.of(source)
    if problem := _parameter_problem(statistic, vocabulary) or _body_problem(function):
        raise CandidateError("statistic", f"{function.name}: {problem}.")
    if statistic.clauses:
        return statistic
    return dataclasses.replace(statistic, clauses=(function.name.replace("_", " "),))


def _head_problem(function: ast.FunctionDef, vocabulary: Vocabulary) -> str | None:
    name, given = function.name, function.args
    is_taken = name in vocabulary or name in _TAKEN or hasattr(builtins, name)
    if is_taken or keyword.issoftkeyword(name) or re.search(r"^_|^update|_memory$", name):
        return "that name is taken, so choose another"
    if len(vocabulary) - len(STATISTICS) >= MAX_INVENTIONS:
        return f"a program may have {MAX_INVENTIONS} statistics of its own"
    if (function.end_lineno or 0) > MAX_LINES:
        return f"a statistic may have {MAX_LINES} lines"
    if given.posonlyargs or given.kwonlyargs or given.vararg or given.kwarg:
        return "use plain parameters, with no * or /"
    numbers = (ast.unparse(each) for each in given.defaults)
    if not all(re.fullmatch(r"-?\d{1,9}(\.\d+)?(e-\d+)?", each) for each in numbers):
        return "a default must be a plain number; a memory is written `name: list`, with none"
    if not _starts_own_line(function):
        return "start its body on a line of its own"
    return None


def _starts_own_line(function: ast.FunctionDef) -> bool:
    head: list[ast.stmt | ast.arg | ast.expr] = [
        function,
        *function.args.args,
        *function.args.defaults,
    ]
    return function.body[0].lineno > max(each.lineno for each in head)


def _parameter_problem(statistic: Statistic, vocabulary: Vocabulary) -> str | None:
    if unknown := [it for it in statistic.inputs if it not in vocabulary and it != statistic.name]:
        return (
            f"`{unknown[0]}` is neither a reading nor a statistic defined above. A memory is "
            f"written `{unknown[0]}: list`, and a number to tune has a default"
        )
    if len(statistic.memories) > MAX_MEMORIES:
        return f"a statistic may have {MAX_MEMORIES} memories"
    return None


def _body_problem(function: ast.FunctionDef) -> str | None:
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    stored = {it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
    known = _FUNCTIONS | stored | {each.arg for each in function.args.args}
    for node in nodes:
        if not isinstance(node, _ALLOWED):
            text = ast.unparse(node).partition("\n")[0][:60]
            return (
                f"`{text}` is not allowed; use only numbers, tuples, memories, loops and branches"
            )
        if isinstance(node, ast.Name) and node.id not in known:
            return f"`{node.id}` is not defined; a reading or a statistic must be a parameter"
        if isinstance(node, ast.Attribute) and not re.fullmatch(
            r"math\.[a-z]\w*", ast.unparse(node)
        ):
            return f"`{ast.unparse(node)[:60]}` is not allowed; the only module is `math`"
    return None


def merged(rules: RuleList, other: RuleList) -> RuleList:
    """The rules with those of another program's inventions whose names are free, as tuned there."""
    for statistic in other.inventions:
        with suppress(CandidateError):
            rules = rules._replace(
                inventions=(*rules.inventions, checked(statistic.source, rules.vocabulary))
            )
            for number, value in other.numbers(statistic).items():
                rules = rules.with_number(statistic.name, number, value)
    return rules
