"""Guard rules: the built-in mutator's knowledge of the game."""
