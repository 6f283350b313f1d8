"""Mutates and simplifies a program in any dialect."""

import dataclasses
import functools
from collections.abc import Sequence

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Brief, Mutation, Specimen
from openevolve_lite.ipd.dialects import assembly, inline
from openevolve_lite.ipd.dialects.dialect import Dialect, rules_in, stand_in
from openevolve_lite.ipd.guards import mutator, simplifier, study
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_rng, derive_seed

_ATTEMPTS = 12


@functools.lru_cache(maxsize=128)
def _read(code: str, suffix: str, turns: int | None) -> Dialect | None:
    return assembly.read(code, turns) if suffix == ".asm" else inline.read(code, turns)


def mutate(brief: Brief, suffix: str, setup: Setup, seed: int) -> Mutation | None:
    turns, parent = setup.game.turns, brief.parent
    dialect = _read(parent.code, suffix, turns)
    if not dialect:
        return mutator.mutate(brief, setup, seed) if suffix == ".py" else None

    def standing_in(specimen: Specimen) -> Specimen:
        its = _read(specimen.code, suffix, turns)
        return Specimen(stand_in(its.rules if its else ()), specimen.results)

    brief = dataclasses.replace(
        brief, parent=standing_in(parent), mates=tuple(map(standing_in, brief.mates))
    )
    for attempt in range(_ATTEMPTS):
        mutation = mutator.mutate(brief, setup, derive_seed(seed, attempt))
        if not mutation:
            return None
        matches = study.matches_of(parent, list(parent.results)[-2:])
        wanted = [
            rule if rule in dialect.rules else dialect.nearest(rule, matches)
            for rule in rules_in(mutation.code)
        ]
        rules, rng = list(filter(None, wanted)), derive_rng(seed, "room", attempt)
        while rules and not 0 < len(dialect.code(rules) or "") <= setup.max_code_length:
            rules.pop(rng.randrange(len(rules)))
        gave_up = None in wanted and set(rules) <= set(dialect.rules)
        if not gave_up and set(rules) != set(dialect.rules) and (code := dialect.code(rules)):
            return Mutation(code, mutation.operator)
        # Crossing would offer the same again.
        brief = dataclasses.replace(brief, mates=())
    return None


def simplify(code: str, suffix: str, seeds: Sequence[int], setup: Setup) -> str:
    if suffix == ".py":
        return simplifier.simplify(code, seeds, setup)
    dialect = _read(code, suffix, setup.game.turns) if suffix == ".asm" else None
    if not dialect:
        return code

    @functools.cache
    def traces(variant: str, seed: int) -> dict[str, str]:
        candidate = as_player(Entry("variant", "prison", variant.encode()), setup.sandbox)
        return scoring.score(candidate, setup, seed).traces

    def plays_alike(variant: str) -> bool:
        try:
            return all(traces(variant, seed) == traces(code, seed) for seed in seeds)
        except CandidateError:
            return False

    rules, simplest = list(dialect.rules), code
    for rule in dialect.rules:
        fewer = [each for each in rules if each != rule]
        if (variant := dialect.code(fewer)) and plays_alike(variant):
            rules, simplest = fewer, variant
    return simplest
