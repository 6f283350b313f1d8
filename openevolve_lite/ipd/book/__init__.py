"""An opening book: a table of lines for one field, found by simulation, in front of a core.

A line is the start of a match, one outcome a turn. The player follows a line for as long as the
match fits it, and its core plays on from the first reply that no line expects.

`scripts` makes moves to try against `samples` of the field, `improving` races those within one
branch, `planning` shares the branches out over the pool, `appraisal` scores the book by `following`
it, `refitting` fits the core to the rest, and `printer` writes the player.
"""
