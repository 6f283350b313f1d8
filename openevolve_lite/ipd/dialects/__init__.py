"""Guard rules for the programs that are not a Player class with a `strategy` method to wrap."""

from openevolve_lite.ipd.dialects.operators import mutate, simplify

__all__ = ["mutate", "simplify"]
