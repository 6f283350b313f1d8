"""The one part of OpenEvolve that evaluators import."""
