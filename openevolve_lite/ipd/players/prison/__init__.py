"""Strategies in the assembly language of prison, a machine of four 8-bit registers."""

from openevolve_lite.ipd.players.prison.assembler import assemble
from openevolve_lite.ipd.players.prison.player import PrisonPlayer

__all__ = ["PrisonPlayer", "assemble"]
