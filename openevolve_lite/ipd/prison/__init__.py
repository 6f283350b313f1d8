"""Strategies in the assembly language of prison, a machine of four 8-bit registers."""

from openevolve_lite.ipd.prison.assembler import assemble
from openevolve_lite.ipd.prison.player import PrisonPlayer

__all__ = ["PrisonPlayer", "assemble"]
