import random


def strategy(my_history: list[bool], opp_history: list[bool]) -> bool:
    """Tit for tat that lets one defection in three pass, which ends the feuds that noise starts."""
    return not opp_history or opp_history[-1] or random.random() < 1 / 3
