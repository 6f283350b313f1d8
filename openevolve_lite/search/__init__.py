"""Evolutionary search over source code. It knows no game."""
