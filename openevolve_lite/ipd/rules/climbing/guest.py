"""The sandbox's side of a step whose statistics are untrusted.

All that a step needs is loaded on import, in the zygote, since a guest may open no file.
"""

import os
import pickle
import re
import sys
import time
from typing import Any

from numba.core.errors import NumbaError

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.engine import Matches, play
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.players.compiled import CompiledPlayer
from openevolve_lite.ipd.rules.climbing.ascent import Ascent, ascend
from openevolve_lite.ipd.rules.compiled import compiler_of
from openevolve_lite.ipd.rules.fitting import RESULT
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.ipd.rules.vocabulary import Statistic
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.sandbox import Channel, report_failure

# Printed as Python, a statistic takes about a hundred times as long.
_MOST_MICROSECONDS = 3


def serve(channel: Channel) -> None:
    ascent: Ascent = pickle.loads(channel.receive())
    names = ", ".join(each.name for each in ascent.proposed.inventions or ascent.rules.inventions)

    def fail(raised: Any) -> None:
        """Compiled code cannot pass an error up to its caller."""
        error = f"{raised.exc_type.__name__}: {raised.exc_value}"
        report_failure(CandidateError("statistic", f"{names}: in a match, {error}"))
        os._exit(0)

    sys.unraisablehook = fail
    try:
        microseconds = _time_of_a_turn(ascent.rules)
    except NumbaError as error:
        raise CandidateError("statistic", f"{names}: does not compile. {_gist(error)}") from None
    if microseconds > _MOST_MICROSECONDS:
        raise CandidateError("statistic", f"{names}: too slow. Keep to a few hundred steps a turn.")
    result = ascend(ascent)
    result.rules = result.rules._replace(inventions=())
    channel.send(RESULT.dump_json(result))


def _time_of_a_turn(rules: RuleList) -> float:
    """In microseconds, with every invention at work."""
    player = CompiledPlayer("", compiler_of(rules.inventions).kernel(rules, rules.inventions))
    matches = Matches.of(generated.drawn(0, 100), Rules(noise=0.05), 0)
    began = time.process_time()
    play(player, matches)
    return (time.process_time() - began) * 1e6 / int(matches.luck.turns.sum())


def _gist(error: NumbaError) -> str:
    """The cause and the line from one of Numba's long messages."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    lines = [each.strip() for each in text.splitlines()]
    cause = [each for each in lines if each and not each.startswith("Failed in")][:2]
    place = re.search(r'<(\w+)>"?,? (?:line |\()(\d+)', text)
    return " ".join(cause)[:300] + (f" (line {place[2]} of {place[1]})" if place else "")


def _warm_up() -> None:
    """One tiny step, which loads the library, the kernels and the parts of Numba that compile."""
    source = (
        "def warm(turn, seen: list):\n    return sum(seen[:2]) + math.exp(max(turn, 1.0) ** -1)"
    )
    rules = RuleList(inventions=(Statistic.of(source),))
    setup = Setup.of({"game": {"turns": 2}})
    code = "def strategy(ours, theirs):\n    return True"
    ascend(Ascent(code, ".py", setup, rules, RuleList(), (), 1, 1, 0))


_warm_up()
