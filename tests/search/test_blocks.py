import pytest

from openevolve_lite.errors import UsageError
from openevolve_lite.programs.blocks import Source


@pytest.mark.parametrize(
    "style",
    ["# {}", "\t#{}", "// {}", "/* {} */", "<!-- {} -->", "-- {}", "REM {}", "' {}", "x  # {}"],
)
@pytest.mark.parametrize("opening", ["START", "BEGIN", "start"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comment_styles(style, opening, newline):
    start, end = (style.format(f"EVOLVE-BLOCK-{word}") for word in (opening, "END"))
    code = newline.join(["a", start, "b", "c", end, "d", start, "e", end])
    source = Source.parse(code)
    assert source.blocks == (f"b{newline}c{newline}", f"e{newline}")
    assert source.editable_lines == {3, 4, 8}
    assert source.with_blocks(source.blocks) == code


def test_a_file_that_only_mentions_markers_is_one_block():
    code = 'x = "EVOLVE-BLOCK-START"\n# EVOLVE-BLOCK-START and EVOLVE-BLOCK-END mark a block\ny'
    source = Source.parse(code)
    assert (source.blocks, source.editable_lines) == ((code,), {1, 2, 3})


BLOCK = "# EVOLVE-BLOCK-START\nx = 1\n# EVOLVE-BLOCK-END\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("quoted", [BLOCK, "EVOLVE-BLOCK-START marks the block.\n"])
@pytest.mark.parametrize(
    "docstring",
    ['#!python\n"""As in:\n{}"""\n', "def f():  # why\n    r'''\n{}    Like so:\n    '''\n"],
)
def test_markers_in_a_docstring_are_only_examples(docstring, quoted, newline):
    text = docstring.format(quoted)
    code = f"{text}{BLOCK}".replace("\n", newline)
    assert Source.parse(code).blocks == (f"x = 1{newline}",)
    assert Source.parse(f"{code}class A:\n    '''\n{quoted}'''").blocks == (f"x = 1{newline}",)


@pytest.mark.parametrize(
    ("code", "blocks"),
    [
        (f'KERNEL = """\n{BLOCK}"""\n{BLOCK}', 2),
        (f'ASK = """Answer:\n"""\n{BLOCK}"""Later."""\n{BLOCK}', 2),
        (f'Follow this:\n"""\n{BLOCK}"""\n', 1),
        (2 * BLOCK.replace("x = 1", 'def f():\n    """'), 2),
    ],
)
def test_other_triple_quotes_hide_no_marker(code, blocks):
    assert len(Source.parse(code).frozen) == blocks + 1 and Source.parse(code).frozen[0]


def test_a_new_block_cannot_run_into_its_marker():
    source = Source.parse("# EVOLVE-BLOCK-START\n# EVOLVE-BLOCK-END\n")
    assert source.editable_lines == set()
    assert source.with_blocks(["x"]) == "# EVOLVE-BLOCK-START\nx\n# EVOLVE-BLOCK-END\n"


@pytest.mark.parametrize(
    ("words", "line"), [("START", 2), ("END", 2), ("START START END", 3), ("START END END", 4)]
)
def test_unbalanced_markers_name_their_line(words, line):
    with pytest.raises(UsageError, match=f"line {line},"):
        Source.parse("x\n" + "".join(f"# EVOLVE-BLOCK-{word}\n" for word in words.split()))
