"""The functions that evaluator.py offers the search. See docs/evaluators.md."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from openevolve_lite.evaluation import Brief, EvaluationResult, Mutation, Relative
from openevolve_lite.ipd import description, dialects, scoring
from openevolve_lite.ipd.field import field_of
from openevolve_lite.ipd.fitness import margins
from openevolve_lite.ipd.guards import inheritance
from openevolve_lite.ipd.match import Lockstep
from openevolve_lite.ipd.round_robin import RoundRobin
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.sources import Entry, Kind, as_candidate, read_file

# One round robin cannot tell the best few apart, so these many are scored on the fresh seeds.
SHORTLIST = 3

Config = Mapping[str, Any] | None
# In self-play: by name, the code of the seeds and of the latest champions.
Rivals = Mapping[str, str] | None


def evaluate(
    program_path: str,
    seed: int = 0,
    config: Config = None,
    relatives: Sequence[Relative] = (),
    rivals: Rivals = None,
) -> EvaluationResult:
    """Raises CandidateError if the program fails. With `rivals`, the score is a rating."""
    entry = read_file(Path(program_path))
    setup = _setup(config, rivals, entry.kind)
    candidate = as_candidate(entry, setup.sandbox, setup.evaluator.timeout)
    inherits = relatives and not rivals
    known = inheritance.inherited(entry.content.decode(), relatives, setup) if inherits else {}
    return scoring.score(candidate, setup, seed, known)


def describe(config: Config = None, suffix: str = ".py", programs: Sequence[str] = ()) -> str:
    setup, interface = Setup.of(config), dialects.interface_of(programs, suffix)
    self_play = bool(setup.search.hall_of_fame)
    if interface:
        return description.describe(setup, self_play, interface)
    return description.describe(setup, self_play)


def mutate(brief: Brief, seed: int, suffix: str = ".py", config: Config = None) -> Mutation | None:
    setup = Setup.of(config)
    if setup.search.hall_of_fame:
        # Games are won by the lead over the rival, so that is what a new rule must raise.
        game = setup.game.model_copy(update={"payoffs": margins(setup.game.payoffs)})
        setup = setup.model_copy(update={"game": game})
    return dialects.mutate(brief, suffix, setup, seed)


def simplify(
    code: str,
    seeds: Sequence[int],
    suffix: str = ".py",
    config: Config = None,
    rivals: Rivals = None,
) -> str:
    setup = _setup(config, rivals, "prison" if suffix == ".asm" else "python")
    return dialects.simplify(code, suffix, seeds, setup)


def baselines(seeds: Sequence[int], config: Config = None) -> dict[str, list[float]]:
    """The field's best player, scored as a candidate on these seeds. Self-play has no field."""
    setup = Setup.of(config)
    if setup.search.hall_of_fame:
        return {}
    players = field_of(setup).players
    totals = RoundRobin(setup, len(players), setup.game.rules, 0, 1).scores().sum((1, 2))
    scores = {
        players[at].name: [
            scoring.score(Lockstep(players[at]), setup, seed).metrics["combined_score"]
            for seed in seeds
        ]
        for at in (-totals).argsort(kind="stable")[:SHORTLIST]
    }
    best = max(scores, key=lambda name: sum(scores[name]))
    return {best: scores[best]}


def _setup(config: Config, rivals: Rivals, kind: Kind) -> Setup:
    setup = Setup.of(config)
    if not rivals:
        return setup
    entries = tuple(Entry(name, kind, code.encode()) for name, code in rivals.items())
    return setup.model_copy(update={"rivals": entries})
