"""Each reply is judged by what its child does, and by the frozen text."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openevolve_lite.errors import CandidateError
from openevolve_lite.llm import Reply
from openevolve_lite.programs.blocks import Source
from openevolve_lite.search.mutators.llm.replies import answer_of, apply_answer
from openevolve_lite.search.mutators.llm.replies.variants import MAX_VARIANTS, read_variants

START, END = "    # EVOLVE-BLOCK-START\n", "    # EVOLVE-BLOCK-END\n"
IMPORTS = "import numbers as axl\nimport os\n\nC, D = os.path.curdir, os.path.pardir\n\n\n"
CLASS = "class Evolvo(axl.Number):\n"
BLOCK = '''\
    """Echoes."""

    name = "Evolvo"

    def __init__(self):
        self.limit = 2

    def strategy(self, turn):
        if turn > self.limit:
            return D
        return C
'''
PARENT = IMPORTS + CLASS + START + BLOCK + END
NEW = BLOCK.replace("turn > self", "turn < self")
CHILD = IMPORTS + CLASS + START + NEW + END
METHOD = "def strategy(self, turn):\n    return {}\n"


def child(text, parent=PARENT, suffix=".py"):
    code = apply_answer(parent, answer_of(Reply("m", text=text, finish_reason="stop")), suffix)
    assert Source.parse(code).frozen == Source.parse(parent).frozen
    return code


def failure(text, parent=PARENT, suffix=".py"):
    with pytest.raises(CandidateError) as caught:
        child(text, parent, suffix)
    return caught.value.kind


def edit(search, replace):
    return f"<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE\n"


def fence(code, label="python"):
    return f"Here it is:\n```{label}\n{code}```\nThat should help.\n"


def player(code):
    space = {"__name__": "child"}
    exec(code, space)
    return space["Evolvo"]()


def indented(code):
    return textwrap.indent(code, "    ")


FLIP = edit("        if turn > self.limit:", "        if turn < self.limit:")
OLD_IF, NEW_IF = (f"if turn {sign} self.limit:\n    return D" for sign in "><")


@pytest.mark.parametrize(
    "text",
    [
        FLIP,
        FLIP + "In short:\n" + FLIP,
        FLIP.replace("\n", "\r\n"),
        FLIP.replace("\n", "  \n", 2),
        fence(FLIP, "diff"),
        edit(OLD_IF, NEW_IF),
        edit(OLD_IF.replace("    ", "\t"), NEW_IF.replace("    ", "\t")),
        edit(OLD_IF.replace("    ", "  "), NEW_IF.replace("    ", "  ")),
        edit(OLD_IF.replace("    ", " " * 12), NEW_IF.replace("    ", " " * 12)),
        edit(f"\n{OLD_IF}\n", f"\n{NEW_IF}\n"),
        edit(f"```python\n{OLD_IF}\n```", f"```python\n{NEW_IF}\n```"),
        edit("if turn > self.limit:", "        if turn < self.limit:"),
        edit("turn > self.limit", "turn < self.limit"),
        edit(START + BLOCK + END, START + NEW + END),
        edit("self.limit = 2", "self.limit = 7") + FLIP + edit("self.limit = 7", "self.limit = 2"),
        f"<think>{edit('return C', 'return D')}</think>{FLIP}",
        f"{fence(METHOD.format('D'))}</think>\n{fence(CHILD)}",
        *(fence(CHILD, label) for label in ("py", "Python", "", "python title=a.py")),
        fence(CHILD).replace("\n", "\r\n"),
        f"Sure: ```python\n{CHILD}```",
        f"```python\n{CHILD}",
        CHILD,
        f"Try this.\n\n{CHILD}\nIt is better.",
        fence(PARENT) + fence(CHILD),
        fence(CHILD) + fence(PARENT),
        fence(CHILD) + fence("print(Evolvo().strategy(1))\n") + fence("pip install x\n", "bash"),
        fence(CHILD) + fence(METHOD.format("D")),
        fence(CHILD.replace("Evolvo(", "Better(")),
        fence(CHILD.replace("    ", "\t")),
        fence(indented(CHILD)),
        fence(CHILD + '\nif __name__ == "__main__":\n    print(Evolvo())\n'),
        fence("from os import path\nC = path.curdir\nD = path.pardir\n" + CLASS + NEW),
        fence(textwrap.dedent(NEW)),
        fence(f"def strategy(self, turn):\n{indented(NEW_IF)}\n    return C\n"),
    ],
)
def test_every_spelling_of_one_change_gives_the_same_child(text):
    assert child(text) == CHILD


@pytest.mark.parametrize("head", [IMPORTS + CLASS, CLASS, ""])
@pytest.mark.parametrize("start", [START, START.lstrip(), ""])
@pytest.mark.parametrize("end", [END, END + END, ""])
def test_rewrite_of_file_class_or_block_with_any_markers(head, start, end):
    assert child(fence(head + start + NEW + end)) == CHILD


@pytest.mark.parametrize(
    "code",
    [
        "import math\n" + CLASS + indented(METHOD.format("math.floor(4.5)")),
        "import math\n" + METHOD.format("math.floor(4.5)"),
        "import math\n\n" + indented(METHOD.format("math.floor(4.5)")),
        START + indented("import math\n" + METHOD.format("math.floor(4.5)")) + END,
        "from math import pow\n" + METHOD.format("4 * isinstance(pow(1, 1), float)"),
        "def four():\n    return N\nN: int = 4\n" + CLASS + indented(METHOD.format("four()")),
        CLASS + START + indented(METHOD.format("four()")) + END + "def four():\n    return 4\n",
        "N = 2\nT = [N for _ in 'ab']\n" + CLASS + indented(METHOD.format("sum(T)")),
        "N = 4\n" + METHOD.format("N"),
        "N = 2\n" + METHOD.format("self.N + self.limit"),
        "class Box:\n    n = 4\n" + CLASS + indented(METHOD.format("Box.n")),
        "class Other(axl.Number):\n    N = 4\n" + indented(METHOD.format("Other.N")),
        METHOD.format("self._twice()") + "def _twice(self):\n    return 2 * self.limit\n",
        METHOD.format('len("""\n  x""")'),
        "import math; N = 4\n" + CLASS + indented(METHOD.format("math.floor(N)")),
        "import math\n```\nand\n```python\n" + METHOD.format("math.floor(4.5)"),
        "def __init__(self):\n    self.n = 4\n```\nand\n```python\n" + METHOD.format("self.n"),
    ],
)
def test_what_a_rewrite_defines_outside_the_class_still_works(code):
    first = child(fence(code))
    assert player(first).strategy(0) == 4
    assert player(child(fence(METHOD.format("5")), first)).strategy(0) == 5
    assert failure(fence(first), first) == "unchanged"


def test_carried_names_outlive_later_rewrites_and_can_be_replaced():
    first = child(fence("def n():\n    return 1\n" + METHOD.format("n()")))
    assert player(child(fence(METHOD.format("n() + 1")), first)).strategy(0) == 2
    second = child(fence("def n():\n    return 3\n" + METHOD.format("n()")), first)
    assert player(second).strategy(0) == 3
    assert second.count("def n") == 1
    assert player(second).__doc__ == "Echoes."


def test_an_import_that_an_edit_puts_in_the_class_body_reaches_the_methods():
    text = edit('name = "Evolvo"', 'import math\nname = "Evolvo"') + edit(
        "return C", "return math.e"
    )
    assert player(child(text)).strategy(0) == pytest.approx(2.71828, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (edit("return X", "return D"), "search_missing"),
        (edit("", "return D"), "search_missing"),
        (edit("imit = 2", "imit = 3"), "search_missing"),
        (FLIP + edit("return X", "return D"), "search_missing"),
        (edit("return C", "return D") + edit("return D", "return C"), "search_ambiguous"),
        (edit("self.limit", "self.most"), "search_ambiguous"),
        (edit("import os", "import os\nimport random"), "frozen_edit"),
        (edit(END, ""), "frozen_edit"),
        (edit(CLASS + START, "class Evolvo:\n" + START), "frozen_edit"),
        (edit("        return C\n" + END, END + "        return C\n"), "frozen_edit"),
        (edit("        return C", "        return C\n" + END + START), "frozen_edit"),
        (FLIP.replace(">>>>>>> REPLACE\n", ""), "bad_edit"),
        (FLIP.replace("=======\n", ""), "bad_edit"),
        ("".join(edit(n, n) for n in range(99)), "bad_edit"),
        (edit("return C", "return C  "), "unchanged"),
        (fence(PARENT), "unchanged"),
        (fence(CHILD.replace("C, D =", "D, C =")), "frozen_edit"),
        (fence(CHILD.replace("axl.Number", "axl.Real")), "frozen_edit"),
        (fence(CHILD + "Evolvo.limit = 9\n"), "frozen_edit"),
        (fence("name = 1\n" + CLASS + NEW), "name_clash"),
        (fence("from math import *\n" + CLASS + NEW), "star_import"),
        (fence(CLASS + "    # ... rest of the code unchanged\n    name = 'x'\n"), "incomplete"),
        (fence("if turn < 3:\n    return D\n"), "no_code"),
        (fence("{}\n", "json"), "no_code"),
        ("Defect more often.", "no_code"),
        ("I'm sorry, but I can't help with that.", "refusal"),
        ("<think>" + FLIP, "empty"),
        (" \n", "empty"),
    ],
)
def test_named_failures(text, kind):
    assert failure(text) == kind


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply("m", text=None, finish_reason="stop"), "empty"),
        (Reply("m", text=None, finish_reason="length"), "truncated"),
        (Reply("m", text=FLIP, finish_reason="length"), "truncated"),
        (Reply("m", text=FLIP, refusal="No."), "refusal"),
        (Reply("m", text=FLIP, finish_reason="content_filter"), "refusal"),
    ],
)
def test_a_reply_that_did_not_finish_is_never_a_program(reply, kind):
    with pytest.raises(CandidateError, match=kind):
        answer_of(reply)


def test_a_syntax_error_stays_in_the_child_for_the_repair():
    broken = CHILD.replace("self.limit:", "self.limit")
    assert child(fence(broken)) == broken
    assert child(fence(broken.replace(START, "").replace(END, ""))) == broken
    assert child(fence(CHILD), broken) == CHILD
    assert child(edit("if turn < self.limit", "if turn < self.limit:"), broken) == CHILD


def test_a_parent_keeps_its_line_ends():
    assert child(FLIP, PARENT.replace("\n", "\r\n")) == CHILD.replace("\n", "\r\n")


def test_a_file_without_markers_evolves_whole():
    parent, expected = IMPORTS + CLASS + BLOCK, IMPORTS + CLASS + NEW
    assert child(FLIP, parent) == expected
    assert child(fence(CHILD), parent) == expected
    assert player(child(fence(METHOD.format("self.limit")), parent)).strategy(0) == 2


def test_a_method_alone_goes_into_a_class_that_lies_wholly_inside_the_block():
    parent = IMPORTS + START.lstrip() + CLASS + BLOCK + END.lstrip()
    assert player(child(fence(METHOD.format("self.limit")), parent)).strategy(0) == 2


MODULE = """\
# A search.
import math
# EVOLVE-BLOCK-START
def step():
    return 1

def search():
    return step()
# EVOLVE-BLOCK-END
def run():
    return search()
"""


def test_a_block_of_functions():
    expected = MODULE.replace("return 1", "return 2")
    unmarked = "".join(line for line in expected.splitlines(True) if "EVOLVE" not in line)
    assert child(fence(unmarked), MODULE) == expected
    assert child(fence("def step():\n    return 2\n"), MODULE) == expected
    assert "START\nimport os\n" in child(fence("import os\n" + expected), MODULE)
    assert failure(fence(expected.replace("return search()", "return 9")), MODULE) == "frozen_edit"


C_FILE = """\
#include <stdio.h>
int f(int x)
{
    // EVOLVE-BLOCK-START
    if (x) {
        return 1;
    }
    // EVOLVE-BLOCK-END
}
"""
TWO = "int a() {\n/* EVOLVE-BLOCK-START */\n1;\n/* EVOLVE-BLOCK-END */\n}\n"
TWO += TWO.replace("a()", "b()").replace("1;", "3;")


@pytest.mark.parametrize("parent", [C_FILE, C_FILE + "int main() {\n}\n", TWO])
def test_other_languages(parent):
    expected = parent.replace("1;", "2;")
    unmarked = "".join(line for line in expected.splitlines(True) if "EVOLVE" not in line)
    spellings = [fence(expected, "c"), edit("1;", "2;"), expected]
    for text in spellings + [fence(unmarked, "c")] * (parent != TWO):
        assert child(text, parent, ".c") == expected
    assert failure(fence(expected.replace("int", "long"), "c"), parent, ".c") == "frozen_edit"


def test_a_closing_brace_of_the_block_is_not_taken_for_frozen_text():
    text = fence("if (x) {\n    return 2;\n}\n", "c")
    assert child(text, C_FILE, ".c") == C_FILE.replace("1;", "2;")


def test_one_block_of_several_is_ambiguous():
    assert failure(fence("2;\n", "c"), TWO, ".c") == "ambiguous_block"


@pytest.mark.parametrize("value", ["(" * 5000, "-" * 50_000 + "1", "1" + "+1" * 900, "'\0'"])
def test_code_too_deep_to_analyse_is_left_to_the_sandbox(value):
    assert value in child(fence(CLASS + indented(METHOD.format(value))))


PIECES = [*CHILD.splitlines(), *FLIP.splitlines(), "```", "```python", "</think>", "x = (", "\t1"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([PARENT, MODULE, TWO, BLOCK]))
def test_any_reply_keeps_the_frozen_text_or_fails_by_name(pieces, parent):
    for text in ("\n".join(pieces), fence("\n".join(pieces) + "\n")):
        try:
            assert child(text, parent, ".c" if parent == TWO else ".py") != parent
        except CandidateError as error:
            assert error.message


PROMPT = "Answer the question.\n{question}\n"
EXAMPLE = 'Answer like this:\n```{}\n{{"answer": 1}}\n```\nBe brief, and say no more.\n'


@pytest.mark.parametrize(
    "text", ["Think first.\n", EXAMPLE.format("json"), EXAMPLE.format(""), "Think first.\n" * 2]
)
@pytest.mark.parametrize("form", ["{}", "\n{}\n", "```text\n{}```", "Here:\n````md\n{}````\nDone."])
def test_a_text_is_taken_whole_with_or_without_a_fence_around_it(text, form):
    assert apply_answer(PROMPT, form.format(text), ".txt", bare=True) == text


def test_a_bare_reply_counts_only_where_it_may_have_been_asked_for():
    assert failure("No idea.", PROMPT, ".txt") == "no_code"
    assert apply_answer("SELECT 1;\n", "SELECT 2;", ".sql", bare=True) == "SELECT 2;\n"
    assert apply_answer("x = 1\n", "x = 2", bare=True) == "x = 2\n"
    with pytest.raises(CandidateError, match="refusal"):
        apply_answer(PROMPT, "I cannot help with that.", ".txt", bare=True)


@pytest.mark.parametrize("label", ["", "json"])
def test_a_fence_inside_a_string_does_not_end_the_code(label):
    code = f'HELP = """\n{EXAMPLE.format(label)}"""\n'
    assert child(fence(code) + fence("1\n", "output"), "HELP = ''\n") == code


@pytest.mark.parametrize(
    ("suffix", "line", "search"),
    [
        (".py", "x = 5", "x = 5  # first try"),
        (".py", "x = 5  # old", "# the value\nx = 5  # reworded"),
        (".py", "x = '#5'", "x = '#5' # a string"),
        (".c", "x = 5;", "x = 5; // first try"),
        (".asm", "LOADI R0, #5", "LOADI R0, #5 ; first try"),
    ],
)
def test_search_may_differ_in_its_comments(suffix, line, search):
    assert child(edit(search, "new"), f"a\n{line}\nb\n", suffix) == "a\nnew\nb\n"
    assert failure(edit(search, "new"), f"{line}\n{line}\n", suffix) == "search_ambiguous"
    assert failure(edit(search.replace("5", "6"), "new"), f"{line}\n", suffix) == "search_missing"


def test_variants_are_told_apart_by_their_headings():
    change = edit("a", "b")
    answer = (
        f"Thoughts.\nIDEA: one\n```python\n# IDEA: a comment\n```\n"
        f"**ALSO 2:** two\n{change}### IDEA: no code\n\nIDEA:\nthree\n\nwhy\n{change}"
        f"ALSO: four\n{change}"
    )
    found = [(each.idea, each.base) for each in read_variants(answer)]
    assert found == [("one", None), ("two", 0), ("three", None), ("four", 2)]
    assert len(read_variants(f"IDEA: again\n{change}" * 99)) == MAX_VARIANTS
    assert read_variants("Good morning.")[0].idea == ""
    assert read_variants(f"Be kind.\n\n{change}") == [("Be kind.", f"Be kind.\n\n{change}", None)]


def test_a_heading_inside_an_edit_is_part_of_the_code():
    change = edit("a", "    # IDEA: a comment\nb")
    assert read_variants(f"Idea: one\n{change}") == [("one", change, None)]


def test_code_before_an_also_is_the_variant_that_it_builds_on():
    found = read_variants(f"Be kind.\n{edit('a', 'b')}ALSO: kinder\n{edit('b', 'c')}")
    assert [(each.idea, each.base) for each in found] == [("Be kind.", None), ("kinder", 0)]
