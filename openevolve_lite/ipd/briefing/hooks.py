"""The evaluator's hooks that inform a model."""

from collections.abc import Sequence

from openevolve_lite.disk import scratch
from openevolve_lite.evaluation import Brief
from openevolve_lite.ipd.briefing import description, invitation
from openevolve_lite.ipd.briefing.advice import advice
from openevolve_lite.ipd.briefing.interfaces import interface_of
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.players.sources import load_player
from openevolve_lite.ipd.rules.formats import exact_rules, layout_of
from openevolve_lite.ipd.settings import Config, Setup


def describe(config: Config = None, suffix: str = ".py", programs: Sequence[str] = ()) -> str:
    """The task, for a model that evolves these initial programs."""
    return description.describe(Setup.of(config), interface_of(programs, suffix))


def invite(code: str, suffix: str = ".py", config: Config = None) -> str:
    """How to write statistics for the `fit` hook. Empty if this program has no place for them.

    Rules are fitted against kernels alone, and self-play's rivals have none.
    """
    layout = layout_of(code, suffix)
    takes_them = layout and layout.takes_inventions and not Setup.of(config).search.hall_of_fame
    return invitation.invitation() if takes_them else ""


def outline(code: str, suffix: str = ".py") -> str:
    """What a model that is invited needs to see of a program. Empty unless that is only rules."""
    rules = exact_rules(code, suffix)
    return invitation.outline(rules) if rules else ""


def advise(brief: Brief, seed: int = 0, config: Config = None, suffix: str = ".py") -> list[str]:
    """Facts from simulation about the parent. Self-play has no field to simulate."""
    setup = Setup.of(config)
    if setup.search.hall_of_fame:
        return []
    with scratch.folder() as folder:
        path = folder / f"program{suffix}"
        path.write_text(brief.parent.code, encoding="utf-8")
        parent = load_player(str(path), setup.sandbox, setup.evaluator.timeout)
    return advice(parent, objective_of(setup), seed)
