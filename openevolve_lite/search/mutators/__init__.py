"""The ways to make a child from a parent."""
