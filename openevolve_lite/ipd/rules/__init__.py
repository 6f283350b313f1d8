"""The built-in mutator's knowledge of the game."""
