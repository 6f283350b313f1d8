"""Makes a winner worth reading: drops what never changes a move, and says whom each rule is for."""

import ast
import dataclasses
import functools
import math
import re
import textwrap
import time
from collections import Counter
from collections.abc import Sequence

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Relative
from openevolve_lite.ipd.guards import rulebook
from openevolve_lite.ipd.guards.conditions import test_of
from openevolve_lite.ipd.guards.inheritance import inherited
from openevolve_lite.ipd.guards.matches import Matches
from openevolve_lite.ipd.guards.rule import Rule
from openevolve_lite.ipd.guards.statements import MARKER, cuttable, is_relied_on
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.ipd.settings import Setup

MAX_CUTS = 200
# Judged once, from an estimate. With a deadline, every slow winner would depend on the clock.
MAX_SECONDS = 600
NAMES_SHOWN = 4
NAME_WIDTH = 48


class _Trial:
    """Plays variants of the winner on the search's seeds."""

    def __init__(self, code: str, seeds: Sequence[int], setup: Setup) -> None:
        self._code, self._seeds, self._setup = code, seeds, setup
        self._results = []
        # The least, because a first evaluation also pays for start-up.
        self.seconds = math.inf
        for seed in seeds:
            began = time.monotonic()
            self._results.append(scoring.score(self._player(code), setup, seed))
            self.seconds = min(self.seconds, time.monotonic() - began)
        self.matches = Matches(each for result in self._results for each in result.traces.items())

    def _player(self, code: str) -> PythonPlayer:
        return PythonPlayer("variant", code, self._setup.sandbox, self._setup.evaluator.timeout)

    def can_stand_in(self, code: str) -> bool:
        """It makes the winner's moves, and runs in the other conditions in which that runs."""
        alike = self.losses(code, first_only=True) == {}
        return alike and all(self._runs(code, setup) for setup in self._other_conditions)

    @functools.cached_property
    def _other_conditions(self) -> list[Setup]:
        """They reach code that the search's matches do not, such as a guard against a zero."""
        game = self._setup.game
        setups = [
            self._setup.model_copy(update={"game": game.model_copy(update=dict(rules))})
            for rules in game.conditions.values()
            if rules != game.rules and game.objective != "robust"
        ]
        return [setup for setup in setups if self._runs(self._code, setup)]

    def _runs(self, code: str, setup: Setup) -> bool:
        try:
            scoring.score(self._player(code), setup, self._seeds[0])
        except CandidateError:
            return False
        return True

    def losses(
        self, code: str, like: str = "", first_only: bool = False
    ) -> dict[str, float] | None:
        """What the variant loses against each opponent whose matches change. None if it fails.

        `like` is code that plays as the winner does, and differs from the variant in few rules.
        """
        losses: dict[str, float] = {}
        played = 0
        for seed, before in zip(self._seeds, self._results, strict=True):
            relatives = [Relative(like, before, same_seed=True)] if like else []
            known = inherited(code, relatives, self._setup)
            try:
                after = scoring.score(self._player(code), self._setup, seed, known)
            except CandidateError:
                return None
            played += 1
            for case, trace in before.traces.items():
                if after.traces[case] != trace:
                    losses[case] = losses.get(case, 0) + before.cases[case] - after.cases[case]
            if losses and first_only:
                break
        return {case: loss / played for case, loss in losses.items()}


def simplify(code: str, seeds: Sequence[int], setup: Setup) -> str:
    try:
        trial = _Trial(code, seeds, setup)
    except CandidateError:
        return code
    book = rulebook.read(code)
    ruled = bool(book and book.rules)
    simpler = _without_idle_rules(book, trial) if book and ruled else code
    if min(MAX_CUTS, len(list(cuttable(simpler, ruled)))) * trial.seconds <= MAX_SECONDS:
        simpler = _without_idle_statements(simpler, trial, ruled)
    simpler = _with_true_names(simpler) if ruled else simpler
    return simpler if simpler == code or trial.can_stand_in(simpler) else code


def _without_idle_rules(book: rulebook.Rulebook, trial: _Trial) -> str:
    rules: list[Rule] = []
    comments: dict[Rule, str] = {}
    waiting = [_plainest(rule, trial.matches) for rule in book.rules]
    while waiting:
        rule = waiting.pop(0)
        losses = trial.losses(book.code(rules + waiting), like=book.code([*rules, rule, *waiting]))
        if losses != {}:
            rules.append(rule)
            comments[rule] = _purpose(losses or {})
    return book.code(rules, comments)


def _with_true_names(code: str) -> str:
    """A plan's name and docstring describe its code only until that is tuned or mutated."""
    for found in re.finditer(r'^([ \t]+)def (\w+)\(.*\n\s+""".*"""$', code, re.MULTILINE):
        indent, name = found.groups()
        source = rulebook.method_named(name)
        if source and textwrap.indent(source, indent) not in code:
            head = re.sub('""".*"""', f'"""Began as {name}; the search changed it."""', found[0])
            code = re.sub(
                rf"(def |self\.){name}\b", rf"\1altered_{name}", code.replace(found[0], head)
            )
    return code


def _plainest(rule: Rule, matches: Matches) -> Rule:
    holds = rule.holds(matches)
    for condition in reversed(rule.conditions):
        fewer = dataclasses.replace(
            rule, conditions=tuple(each for each in rule.conditions if each != condition)
        )
        if test_of(condition) and np.array_equal(fewer.holds(matches), holds):
            rule = fewer
    return rule


def _purpose(losses: dict[str, float]) -> str:
    helped = sorted((case for case in losses if losses[case] > 0), key=lambda case: -losses[case])
    if not helped:
        return "Changes some moves, without a gain that we could measure."
    # The library's names end with their parameters, which only matter between namesakes.
    stems = {case: case.partition(": ")[0] for case in helped[:NAMES_SHOWN]}
    counts = Counter(stems.values())
    named = [
        f"{_in_comment(case if counts[stem] > 1 else stem)} ({losses[case]:+.2f})"
        for case, stem in stems.items()
    ]
    more = f" and {len(helped) - NAMES_SHOWN} more" if len(helped) > NAMES_SHOWN else ""
    return f"For {', '.join(named)}{more}."


def _in_comment(name: str) -> str:
    """A name is the user's text, and must stay a comment that is no marker."""
    plain = "".join(each if each.isprintable() else " " for each in name)
    return textwrap.shorten(MARKER.sub("", plain), NAME_WIDTH, placeholder="...") or "?"


def _without_idle_statements(code: str, trial: _Trial, ruled: bool) -> str:
    """From the last line up, so that the numbers of the lines still to come stay right."""
    lines = code.split("\n")
    for _ in range(2):
        cut = len(lines) + 1
        for _node, first, last in list(cuttable("\n".join(lines), ruled))[:MAX_CUTS]:
            if last >= cut or is_relied_on("\n".join(lines), first, last):
                continue
            shorter = lines[: first - 1] + lines[last:]
            if not lines[first - 2].strip() and not "".join(lines[last : last + 1]).strip():
                del shorter[first - 2]
            if trial.can_stand_in("\n".join(shorter)):
                lines, cut = shorter, first - 1
        if cut > len(lines):
            break
    return "\n".join(lines) if ruled else _with_purposes(lines, trial)


def _with_purposes(lines: list[str], trial: _Trial) -> str:
    code = "\n".join(lines)
    for node, first, last in list(cuttable(code, ruled=False))[:MAX_CUTS]:
        if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Return) and not node.orelse:
            plain = code.split("\n")
            if losses := trial.losses("\n".join(plain[: first - 1] + plain[last:])):
                indent = plain[node.lineno - 1][: node.col_offset] + "# "
                comment = textwrap.fill(
                    _purpose(losses),
                    rulebook.WIDTH,
                    initial_indent=indent,
                    subsequent_indent=indent,
                )
                lines[node.lineno - 1] = f"{comment}\n{lines[node.lineno - 1]}"
    return "\n".join(lines)
