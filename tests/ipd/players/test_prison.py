import ctypes
import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.players.prison import PrisonPlayer, assemble
from openevolve_lite.ipd.players.prison.assembler import FORMS
from openevolve_lite.ipd.players.prison.machine import READINGS, REGISTERS, Machine

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
byte = st.integers(-128, 127)
CC, CD, DC, DD = range(4)


def boot(code, seed=1, seat=0, payoffs=None):
    return Machine(assemble(code.replace("/", "\n"), "t.asm"), payoffs or Payoffs(), seed, seat)


def r0(code, outcomes=(), **options):
    machine = boot(code + "/HALT", **options)
    for outcome in outcomes:
        machine.observe(outcome)
    machine.move()
    return machine.cells[0]


@seeded
@given(byte, byte)
def test_arithmetic_is_that_of_a_signed_byte(a, b):
    quotient = math.trunc(Fraction(a, b)) if b else 0
    expected = {"ADD": a + b, "SUB": a - b, "AND": a & b, "OR": a | b, "XOR": a ^ b}
    expected |= {"DIV": quotient, "MOD": int(math.fmod(a, b)) if b else 0, "MOV": b}
    for mnemonic, value in expected.items():
        assert r0(f"LOADI R0, #{a}/LOADI R1, #{b}/{mnemonic} R0, R1") == ctypes.c_int8(value).value


@seeded
@given(byte, byte)
def test_jumps_follow_signed_comparisons_which_arithmetic_leaves_alone(a, b):
    for compare, left, right in [
        ("CMP R0, R1", a, b),
        (f"CMPI R0, #{b}", a, b),
        ("CMP R0, DEFECT", a, 1),
        (f"TEST R0, #{b}", a & b, 0),
    ]:
        taken = {"JEQ": left == right, "JNE": left != right, "JLT": left < right}
        for jump, expected in (taken | {"JGT": left > right, "JMP": True}).items():
            code = f"LOADI R0, #{a}/LOADI R1, #{b}/{compare}/SUB R0, R0/{jump} d/HALT/d:PLAY DEFECT"
            assert boot(code).move() == expected


@seeded
@given(byte, byte, st.integers(1, 127))
def test_scratch_is_addressed_by_six_bits(written, read, value):
    code = f"LOADI R1, #{written}/LOADI R2, #{value}/STORE SCRATCH[R1], R2"
    found = r0(f"{code}/LOADI R3, #{read}/LOAD R0, SCRATCH[R3]")
    assert found == (value if written & 63 == read & 63 else 0)


@pytest.mark.parametrize(
    ("code", "outcomes", "expected"),
    [
        *[(f"LOAD R0, {reading}", [], 0) for reading in READINGS if reading != "OPPID"],
        ("LOAD R0, LASTSELF", [DC], 1),
        ("LOAD R0, LASTOPP", [DC], 0),
        ("LOAD R0, LASTOPP", [CD], 1),
        ("LOAD R0, ROUND", [CC] * 127, 127),
        ("LOAD R0, ROUND", [CC] * 128, -128),
        ("LOAD R0, SCORESELF", [DC, DD, CC], 9),
        ("LOAD R0, SCOREOPP", [DC, DD, CC], 4),
        ("LOAD R0, SCORESELF", [CC] * 100, 127),
        ("LOAD R0, LASTPAYOFFSELF", [CC, DC], 5),
        ("LOADI R0, #0x0f", [], 15),
        ("LOADI R0, #0xFF", [], -1),
        ("LOADI R0, #010", [], 10),
        ("LOADI R0, #127/INC R0", [], -128),
        ("LOADI R0, #-128/LOADI R1, #-1/DIV R0, R1", [], -128),
    ],
)
def test_readings_and_edges(code, outcomes, expected):
    assert r0(code, outcomes) == expected


def test_oppid_is_the_other_seat():
    assert [r0("LOAD R0, OPPID", [CC], seat=seat) for seat in (0, 1)] == [1, 0]


def test_scores_under_other_payoffs_stay_bytes():
    assert r0("LOAD R0, SCORESELF", [CD] * 3, payoffs=Payoffs(sucker=-50.5)) == -128


def test_rdrand_is_xorshift64():
    # From state 1 the generator reaches 0x40822041, 0x100041060c011441, 0x9b1e842f6e862629.
    for seed in (0, 1):
        assert [r0("/".join(["RDRAND R0"] * n), seed=seed) for n in (1, 2, 3)] == [0x41, 0x41, 0x29]


def test_no_flag_is_set_at_first_and_state_lasts_between_rounds():
    machine = boot("JEQ d/JLT d/JGT d/INC R0/CMPI R0, #2/JLT c/c: CMP R0, R0/HALT/d: PLAY DEFECT")
    assert [machine.move(), machine.move(), machine.cells[0]] == [0, 1, 1]
    assert boot("JNE d/HALT/d: PLAY DEFECT").move() == 1


def test_the_256th_instruction_may_play_but_not_the_257th():
    loop = "again: INC R0/CMPI R0, #85/JNE again/PLAY DEFECT"
    assert [boot(loop).move(), boot("NOP/" + loop).move()] == [1, 0]


def test_running_off_the_end_names_line_and_round():
    play = PrisonPlayer("p", "LOAD R0, ROUND\nCMPI R0, #1\nJEQ end\nHALT\nend:").play(Rules(), 1, 0)
    next(play)
    with pytest.raises(CandidateError, match=r"p\.asm:3: ran off the end in round 2"):
        play.send(CC)


def test_size_counts_opcodes_and_operands():
    full = "LOAD R0, ROUND/" * 84 + "a: JMP a/NOP/PLAY DEFECT"
    assert len(boot(full).program.instructions) == 87
    with pytest.raises(CandidateError, match=r"t\.asm:88: .* 256 bytes"):
        boot(full + "/NOP")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("; only a comment", "t.asm:1: the program has no instructions"),
        ("NOP/PLY DEFECT", "t.asm:2: unknown instruction 'PLY'; did you mean PLAY?"),
        ("MOV R0, R4", "t.asm:1: MOV cannot take 'R0, R4'; write `MOV R0-R3, R0-R3`"),
        ("LOADI R0, 5", "write `LOADI R0-R3, #number`"),
        ("PLAY", "PLAY cannot take no operand"),
        ("HALT R0", "write `HALT`"),
        ("LOADI R0, #256", "#256 does not fit in a byte"),
        ("LOADI R0, #" + "9" * 5000, "LOADI cannot take"),
        ("defect: NOP//JMP defct", "t.asm:3: there is no label 'defct'; did you mean defect?"),
        ("ab: NOP/AB: JMP Ab", "there is no label 'Ab'"),
        ("a:/a: NOP", "t.asm:2: the label 'a' is defined twice"),
    ],
)
def test_errors_give_file_line_and_cause(code, message):
    with pytest.raises(CandidateError) as caught:
        boot(code)
    assert caught.value.kind == "syntax"
    assert message in caught.value.message


def test_letter_case_and_spacing_do_not_matter():
    clean = boot("top: LOAD R0, SCRATCH[R1]/CMPI R0, #0x0f/JEQ top/PLAY DEFECT")
    typed = boot("Top :\tload\tr0,scratch[ r1 ] ; a: b/cmpi r0 ,#0X0F\r/jeq TOP/  play defect;")
    assert typed.program == clean.program


WORDS = [*FORMS, *REGISTERS, *READINGS, "DEFECT", "SCRATCH[", "]", "#", "-", "0x", "7", "a", "a:"]
soup = st.lists(st.sampled_from([*WORDS, *" ,;:\n\t"]) | st.text(max_size=2)).map("".join)
OPERANDS = {
    "register": st.sampled_from(REGISTERS),
    "number": st.integers(-128, 255).map("#{}".format),
    "move": st.sampled_from(["COOPERATE", "DEFECT"]),
    "reading": st.sampled_from(READINGS),
    "scratch": st.sampled_from(REGISTERS).map("SCRATCH[{}]".format),
    "label": st.sampled_from(["top", "end"]),
}
statement = st.one_of(
    st.tuples(st.just(mnemonic), *(OPERANDS[kind] for kind in form)).map(" ".join)
    for mnemonic, forms in FORMS.items()
    for form in forms
)


@seeded
@given(st.lists(soup | statement, max_size=4))
def test_no_text_ends_in_a_traceback(lines):
    try:
        assert Machine(assemble("\n".join(lines), "t.asm"), Payoffs(), 1, 0).move() in (0, 1)
    except CandidateError as error:
        assert error.message.startswith("t.asm:")


@seeded
@given(st.lists(statement, max_size=30), st.lists(st.integers(0, 3), max_size=5), st.integers(0))
def test_any_program_keeps_to_bytes_and_leaves_constants_alone(lines, outcomes, seed):
    machine = boot("/".join(["top:", *lines, "end: HALT"]), seed=seed)
    constants = machine.cells[-256:]
    for outcome in outcomes:
        assert machine.move() in (0, 1)
        machine.observe(outcome)
    assert all(-128 <= value <= 127 for value in machine.cells + machine.scratch)
    assert machine.cells[-256:] == constants


def test_binary_numbers():
    assert r0("LOADI R0, #0b101") == 5


def test_a_label_with_a_dot_belongs_to_the_label_above_it():
    code = "one:/JMP .end/INC R0/.end:/INC R0/two:/JMP .end/LOADI R0, #9/.end:/INC R0"
    assert r0(code) == 2
