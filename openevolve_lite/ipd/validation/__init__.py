"""Judges a finished strategy: on unseen opponents, in a round robin, and in populations."""
