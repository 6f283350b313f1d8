"""What host and guest say to each other.

The host opens with JSON: the `code`, the `terms` of the match, whether it is a `contest` entry, and
the `seeds`, one for each match. Each later message has the last turn's outcome in each match. The
guest answers every message with a move for each match, and then a byte of the flags below.

If the host has set `watch` to a past, the guest answers with JSON instead. That has for each turn
the move, the line that returned it, and the limit of the player's history.
"""

# The strategy has drawn from its seed; it has imported what could give it the time.
DREW_CHANCE, LOOKED_OUTSIDE = 1, 2

# Failures that ask the host to start the guest again in another way.
NEEDS_LIBRARY = "needs_library"
# With the reason.
NEEDS_OWN_PROCESS = "needs_own_process"
# With the failure that the function has on its first turn in this form.
MAY_HAVE_OTHER_FORM = "may_have_other_form"
