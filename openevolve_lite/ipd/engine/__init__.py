"""Plays matches: one at a time, or a whole field in lockstep."""
