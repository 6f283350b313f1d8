"""The Iterated Prisoner's Dilemma."""
