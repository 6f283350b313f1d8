"""Cooperates while the opponent has cooperated at least half of the time."""

# Expect(self, opp) = [(0,1), (1,0), (0,0)]


def strategy(history, memory):
    return 2 * history[1].sum() >= history.shape[1], None
