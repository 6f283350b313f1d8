"""Discover Iterated Prisoner's Dilemma strategies by evolving their code."""
