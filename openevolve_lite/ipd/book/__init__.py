"""An opening book: a table of lines for one field, found by simulation, in front of a core.

A line is the start of a match, one outcome a turn. The player follows a line for as long as the
match fits it, and its core plays on from the first reply that no line expects.

`scripts` makes ways of playing to try, `responses` searches those against one known opponent,
`branches` against a group that looks alike so far, `planning` shares that work out over the pool,
`printer` writes the player, and `appraisal` scores it.
"""
