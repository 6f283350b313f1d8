"""The kinds of player, behind one protocol."""
