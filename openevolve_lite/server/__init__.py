"""The web server: a hosted tournament, and the live page of a run."""
