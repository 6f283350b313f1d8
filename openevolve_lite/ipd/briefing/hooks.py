"""The evaluator's hooks that inform a model."""

from collections.abc import Sequence

from openevolve_lite.ipd.briefing import description
from openevolve_lite.ipd.briefing.interfaces import interface_of
from openevolve_lite.ipd.settings import Config, Setup


def describe(config: Config = None, suffix: str = ".py", programs: Sequence[str] = ()) -> str:
    setup, interface = Setup.of(config), interface_of(programs, suffix)
    self_play = bool(setup.search.hall_of_fame)
    if interface:
        return description.describe(setup, self_play, interface)
    return description.describe(setup, self_play)
