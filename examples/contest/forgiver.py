"""Answers a defection in kind, but after three mutual defections it offers peace twice."""

# Expect(self, opp) = [(0,1), (1,1), (1,1), (1,1), (0,1), (0,0), (0,0)]


def strategy(history, memory):
    offers = memory or 0
    if history.shape[1] >= 3 and not history[:, -3:].any():
        offers = 2
    if offers or history.shape[1] == 0:
        return "cooperate", max(offers - 1, 0)
    return history[1, -1], 0
