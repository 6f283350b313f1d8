"""Which numbers the tuner changes, and how far."""

import pytest

from openevolve_lite.search.mutators import tokens, tuner


def tried(code, suffix=".py"):
    return [each for seed in range(4) for each in tuner.generation(code, suffix, seed, ())]


@pytest.mark.parametrize(
    ("code", "tuned"),
    [
        ("é = h[-3] + q.pop(1) + 7", ["7"]),
        ("x = len(h) >= 3 and h[-3] and len(h) > 50", ["50"]),
        ("n = len(h)\nx = 0.5 if n < 2 else h[n - 2]", ["0.5"]),
        ("self.state = 2\nx = table[self.state] * 9", ["9"]),
        ("t = [0.5] * 4\nfor i in range(4):\n    t[i] += 6", ["0.5", "6"]),
        ("window = 10\nx = h[-window:] == h[-2:]", ["10"]),
        ("x = a.sum(axis=1) > 5 << 2", ["5"]),
    ],
)
def test_indices_and_the_like_are_left_alone(code, tuned):
    assert [each.text for each in tokens.tokens(code, ".py", "number")] == tuned


def test_indices_are_left_alone_in_other_languages():
    assert [each.text for each in tokens.tokens("x = a[2] * 3; // 4", ".c", "number")] == ["3"]


@pytest.mark.slow
def test_marked_numbers_come_first_and_stay_in_their_ranges():
    code = (
        "other = 0.25\n"
        "share = 0.5  # tune 0.4..0.9\n"
        "pair = (-2, 30, 'ab'[1])  # Tune: -5 to 5, [20, 40]\n"
        "note = '# tune 1..9', 3\n"
    )
    scopes = [{} for _ in range(24)]
    for each, scope in zip(tried(code), scopes, strict=True):
        exec(each, scope)
        assert (scope["other"], scope["note"][1], scope["pair"][2]) == (0.25, 3, "b")
    for values, low, high in (
        ({each["share"] for each in scopes}, 0.4, 0.9),
        ({each["pair"][0] for each in scopes}, -5, 5),
        ({each["pair"][1] for each in scopes}, 20, 40),
    ):
        assert len(values) > 4 and low <= min(values) and max(values) <= high
        assert {type(each) for each in values} == {type(low)}


@pytest.mark.parametrize(
    ("code", "suffix", "marked"),
    [
        ("CMPI R0, #5 ; tune 1..9\n", ".asm", True),
        ("x = 12  # tune 1..9\n", ".py", True),
        ("x = 5  # fine-tune later\n", ".py", False),
        ("x = 5\n# tune 1..9\n", ".py", False),
        ("x = 5  # tune 1..9\n# EVOLVE-BLOCK-START\ny = 1\n# EVOLVE-BLOCK-END\n", ".py", False),
    ],
)
def test_what_counts_as_a_mark(code, suffix, marked):
    assert tuner.has_marks(code, suffix) == marked


def test_a_divisor_never_becomes_zero():
    assert "x = y % 0" not in tried("x = y % 2") + tried("x = y % 1")
