# Expect(self, opp) = [(0,1), (0,0), (0,1), (0,1), (1,0), (0,0)]


def strategy(my_history: list[bool], opp_history: list[bool]) -> bool:
    """Defect only after two defections in a row. True cooperates."""
    return opp_history[-2:] != [False, False]
