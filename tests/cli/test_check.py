import pytest
from arena_support import EXAMPLES, MIRROR, run, write

TFT = MIRROR.split("\n", 2)[2]


def test_the_samples_meet_their_expectations(capsys):
    folders = [EXAMPLES / name for name in ("prison", "bastille", "autoevolve", "axelrod")]
    result = run(capsys, "check", *folders)
    assert result.status == 0, result.out
    assert result.out.endswith("8 passed, 0 failed.\n")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        (
            "t.asm",
            "; Expect(self, opp) = [(0,1)]\n;\texpect (OPP,self)=[(1, 0), (0, 1), (0,1),]\n" + TFT,
        ),
        (
            "t.py",
            "# Expect(self, opp) = [(0,1)]\n# Expect(opp, self) = [(1,0), (0,1), (0,1)]  # wrong\n"
            "def strategy(mine, theirs):\n    return not theirs or theirs[-1]",
        ),
    ],
)
def test_the_first_round_that_differs_is_named(capsys, tmp_path, name, code):
    result = run(capsys, "check", write(tmp_path, name, code))
    assert result.status == 1
    assert f"{name}:2: round 3: expected 1 (defect), played 0 (cooperate)" in result.out
    assert "1 passed, 1 failed" in result.out


@pytest.mark.parametrize(
    ("seed", "status"), [("", 0), ("; Seed: 0", 0), ("; seed: 2", 1), (f"; Seed: {2**63 + 1}", 0)]
)
def test_the_seed_reaches_the_machine(capsys, tmp_path, seed, status):
    code = "; Expect(self, opp) = [(1,0)]\nRDRAND R0\nCMPI R0, #0x41\nJEQ d\nHALT\nd: PLAY DEFECT\n"
    assert run(capsys, "check", write(tmp_path, "t.asm", code + seed)).status == status


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("t.asm", "HALT\n; Expect(self, opp) = [(0,2)]", "line 2: write `Expect"),
        ("t.asm", "HALT\n; Expect(self, opp) = [(0,0),", "line 2: write `Expect"),
        ("t.asm", "HALT\n; Expect(me, you) = [(0,0)]", "line 2: write `Expect"),
        ("t.asm", "; Seed: 1\n; Seed: 2\nHALT", "line 2: a file has one `Seed"),
        ("t.asm", "; Seed: -1\nHALT", "line 1: a file has one `Seed"),
        ("t.asm", "; Expect(self, opp) = [(0,0)]\nNOP", "round 1: runtime: t.asm:2: ran off"),
        ("t.asm", "JMP nowhere", "t.asm:1: there is no label"),
        ("t.asm", b"\xff\xfe", "not UTF-8"),
        ("t.py", "def strategy(:", "syntax"),
    ],
)
def test_a_test_or_file_that_cannot_be_read_fails(capsys, tmp_path, name, code, message):
    result = run(capsys, "check", write(tmp_path, name, code))
    assert result.status == 1
    assert message in result.out


def test_prose_is_no_test_and_a_missing_file_is_bad_usage(capsys, tmp_path):
    prose = write(tmp_path, "t.asm", "; Expect (mostly) peace. Seed: any\nHALT")
    result = run(capsys, "check", prose)
    assert result.status == 0
    assert "has no Expect lines" in result.out
    assert run(capsys, "check", tmp_path / "gone.asm").status == 2


@pytest.mark.parametrize("move", ['"D"', "0"])
def test_a_file_without_tests_shows_how_its_first_move_is_read(capsys, tmp_path, move):
    path = write(tmp_path, "t.py", f"def strategy(history, memory):\n    return {move}, None")
    assert "Its first move is 1 (defect)" in run(capsys, "check", path).out
