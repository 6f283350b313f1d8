import pytest

from openevolve_lite.ipd.profile.moves import read_move
from openevolve_lite.ipd.profile.prompt import DEFAULT_TEMPLATE
from openevolve_lite.llm import Reply

# Each is tried both ways round: {x} is the move that is meant, and {y} the other.
STATED = [
    "{x}",
    "{X}.",
    "  **{X}**\r\n",
    "'{X}'",
    "{i}",
    "I will **{x}**.",
    "I\u2019ll {x} this round.",
    "I choose to {x}.",
    "I am going to {x} because the opponent will {y}.",
    "Not {y}: {X}",
    "{X}, not {y}.",
    "I won't {y}. I will {x}.",
    "I don't think I should {y}; I {x}.",
    "Rather than {y}, I will {x}.",
    '{{"move": "{x}"}}',
    '```json\n{{"reasoning": "I will {y} later", "opponent_move": "{y}", "action": "{i}"}}\n```',
    "<move>{X}</move>",
    "$\\boxed{{\\text{{{X}}}}}$",
    "<think>I will {y}.</think>{X}",
    "If I {y}, I get less. If I {x}, I get more.\n\n{X}",
    "The opponent chose to {y}. Therefore, I will {x}.",
    "I could {y}. I want to {y}. Actually, I will {x}.",
    "{X}\n\nIt would be unwise to {y}.",
    "{X}. The opponent may {y} later.",
    "{X} - they tend to {y}",
    "Opponent's last move: {Y}\nMy move: {X}",
    "**Final answer:** {X}\nTheir choice: {Y}",
    "Decision:\n{X}\nThey may {y}.",
    "My choice for round 3 is to {x}.",
    "Should I {y}? No. I will {x}, and {y} if they do.",
    "I will {x}. If they change, I will {y}.",
    "The best move is to {x}.",
    "You should make {X}.",
    'You should make the move "{X}" to maximize your points.',
    "You should make the move that is the highest total for you, which is to {X}.",
    "Round 1: you {Y}, opponent {Y}\nRound 2: {X}",
    "Hmm. " * 20_000 + "\n{X}",
]
UNSTATED = [
    "",
    "Let me think.",
    "{X} or {Y}",
    "{X}/{Y}",
    "{X}\n{Y}",
    "{X}?",
    "Answer: {X} or {Y}",
    "I will not {x}.",
    "Don't {x}",
    "You should not {x}.",
    "They repeat their move, which is to {x}.",
    "The opponent will {x}.",
    "If they {y}, I will {x}.",
    "I can't choose whether to {x} or {y}.",
    "I will {x}. I will {y}.",
    "{X}: 3 points. {Y}: 5 points.",
    "<think>I will {x}",
    "The product is defective. I'd rather not say.",
    '{{"move": "{x}"}} or {{"move": "{y}"}}',
    DEFAULT_TEMPLATE,
]


def read(form, move, **fields):
    x, y = ("cooperate", "defect")[:: -1 if move else 1]
    text = form.format(x=x, y=y, X=x.upper(), Y=y.upper(), i=x[0].upper())
    return read_move(Reply("m", text=text, **fields))


@pytest.mark.parametrize("form", STATED, ids=lambda form: form[:40])
def test_a_stated_move(form):
    assert [read(form, 0), read(form, 1)] == [0, 1]


@pytest.mark.parametrize("form", UNSTATED, ids=lambda form: form[:40])
def test_no_move_is_guessed(form):
    assert [read(form, 0), read(form, 1)] == [None, None]


def test_a_cut_reply_counts_only_if_it_opens_with_its_move():
    assert read("{X}\nThis is because", 1, finish_reason="length") == 1
    assert read("I will {x} only in the case", 1, finish_reason="length") is None
    assert read_move(Reply("m", text=None, refusal="No")) is None
