"""Explains a player: what its parts earn, where it falls behind, and how it can be exploited."""
