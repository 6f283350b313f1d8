"""A starter file for each format that the arena plays. Each is Tit For Tat."""

from typing import NamedTuple


class Starter(NamedTuple):
    title: str
    summary: str
    code: str


STARTERS = {
    "function.py": Starter(
        "A Python function",
        "The simplest. It is given both players' moves so far, and returns its next one.",
        """\
def strategy(my_history, opp_history):
    # Both are lists of earlier moves. True cooperates and False defects.
    if not opp_history:
        return True
    return opp_history[-1]
""",
    ),
    "player.py": Starter(
        "An axelrod player",
        "A class for the Python library axelrod. It can keep notes on itself during a game.",
        """\
import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    name = "My strategy"

    def strategy(self, opponent):
        if not opponent.history:
            return C
        return opponent.history[-1]
""",
    ),
    "memory.py": Starter(
        "A Python function with memory",
        "The format of carykh's tournament. What it returns as memory comes back next turn.",
        """\
def strategy(history, memory):
    # Row 0 of the NumPy array is your moves and row 1 your opponent's. 1 cooperates, 0 defects.
    if history.shape[1] == 0:
        return 1, memory
    return history[1, -1], memory
""",
    ),
    "machine.asm": Starter(
        "Assembly for prison",
        "At most 256 bytes for a small machine. Each turn starts at the top and ends at PLAY.",
        """\
        LOAD R0, LASTOPP    ; 0 if they cooperated, and on the first turn
        CMP R0, DEFECT
        JEQ punish
        PLAY COOPERATE
punish: PLAY DEFECT
""",
    ),
    "program.sh": Starter(
        "A program in any language",
        "A Linux executable or a #! script, by Bastille's protocol: it writes its move as one "
        "byte, 1 to cooperate or 0 to defect, and reads the other's. Flush after each byte.",
        """\
#!/bin/sh
# Cooperate once, then send back each byte that arrives.
printf '\\001'
exec cat
""",
    ),
}
