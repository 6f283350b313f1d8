"""Scores a strategy against the field, and lends the search its knowledge of the game."""

from openevolve_lite.ipd.task import baselines, describe, evaluate, mutate, simplify

__all__ = ["baselines", "describe", "evaluate", "mutate", "simplify"]

# `evaluate` runs the candidate in a sandbox, so the search need not confine `evaluate` itself.
CONFINES_CANDIDATE = True
