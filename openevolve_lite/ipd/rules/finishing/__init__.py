"""Makes a run's winner ready to publish, without changing a move that it made in the search.

It drops the rules and statements that never matter, and labels the player as axelrod expects.
"""

from collections.abc import Sequence

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.rules.finishing.labelling import labelled
from openevolve_lite.ipd.rules.finishing.original import Original
from openevolve_lite.ipd.rules.finishing.statements import cuts
from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.formats.layout import Layout
from openevolve_lite.ipd.rules.formats.python_file import PythonFile
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.ipd.settings import Setup

MAX_CUTS = 200
# Judged once, from an estimate. With a deadline, every slow winner would depend on the clock.
MAX_SECONDS = 600


def finished(code: str, suffix: str, kind: str, seeds: Sequence[int], setup: Setup) -> str:
    try:
        original = Original(code, kind, seeds, setup)
    except CandidateError:
        return code
    layout = layout_of(code, suffix)
    if layout and layout.rules and layout.is_exact:
        code = _without_idle_rules(layout, layout.rules, original) or code
    elif kind == "python":
        code = _without_idle_statements(code, original)
        with_labels = labelled(code, original.stochastic)
        code = with_labels if original.plays_like(with_labels) else code
    return code if len(code) <= setup.max_code_length else original.code


def _without_idle_rules(layout: Layout, rules: RuleList, original: Original) -> str | None:
    """Printing them anew also mends the sentences of rules whose numbers were edited.

    A rule that never decides against the field may be there for other opponents or lengths, where
    the climb has tried it. So only a rule that is there twice, or is hidden by another, goes.
    """
    for at, rule in reversed(list(enumerate(rules.rules))):
        if any(set(each.conditions) <= set(rule.conditions) for each in rules.rules[:at]):
            rules = rules.spliced(at, at + 1)
    code = layout.code(rules.trimmed())
    return code if code and original.plays_like(code) else None


def _without_idle_statements(code: str, original: Original) -> str:
    """Twice over, since a cut may leave a method or a variable with no use."""
    for _ in range(2):
        if not (file := PythonFile.parse(code)):
            break
        spans = list(cuts(file))[:MAX_CUTS]
        if len(spans) * original.seconds > MAX_SECONDS:
            break
        # From the last line up, so that the numbers of the lines still to come stay right.
        highest_cut = len(file.lines) + 1
        for span in spans:
            shorter = span.last < highest_cut and span.cut_from(code)
            if shorter and original.plays_like(shorter):
                code, highest_cut = shorter, span.first
        if code == file.code:
            break
    return code
