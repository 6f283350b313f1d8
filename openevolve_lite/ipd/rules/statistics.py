"""The running statistics of a match that a rule may test. To add one, add a function here.

Each is called after every turn. This one definition is both compiled and printed into winners, so
it may use only numbers, loops and branches. Its parameters say what it needs:

| A parameter | Gets |
|---|---|
| Named as a reading in `vocabulary.py`, or as a statistic above | That value, for this turn |
| Named as the function itself | Its own value a turn ago, 0 at first |
| Annotated `list[float]` | A memory for the match: 256 zeros at first. No index is checked |
| With a default | A number, which the search tunes if it is a float |

The docstring has a clause for a rule's sentence. In it, `{}` stands for a bound such as "at least
3", and `{%}` for one that is a share. A second clause is for a bound below zero. A statistic with
no clause only serves others. A function of several statements is printed whole, with the first
line of its docstring, so give it a summary there.
"""


def our_defections(our_defections: int, we_defected: bool) -> int:
    """we have defected {} times"""
    return our_defections + we_defected


def their_defections(their_defections: int, they_defected: bool) -> int:
    """they have defected {} times"""
    return their_defections + they_defected


def provocations(provocations: int, provoked: bool) -> int:
    """they have replied to {} defections of ours"""
    return provocations + provoked


def betrayals(betrayals: int, they_defected: bool, provoked: bool) -> int:
    """they have defected unprovoked {} times"""
    return betrayals + (they_defected and not provoked)


def retaliations(retaliations: int, they_defected: bool, provoked: bool) -> int:
    """they have hit back {} times"""
    return retaliations + (they_defected and provoked)


def pardons(pardons: int, they_defected: bool, provoked: bool) -> int:
    """they have let {} defections of ours pass"""
    return pardons + (provoked and not they_defected)


def times_suckered(times_suckered: int, we_defected: bool, they_defected: bool) -> int:
    """they alone have defected {} times"""
    return times_suckered + (they_defected and not we_defected)


def times_exploiting(times_exploiting: int, we_defected: bool, they_defected: bool) -> int:
    """we alone have defected {} times"""
    return times_exploiting + (we_defected and not they_defected)


def our_d_streak(our_d_streak: int, we_defected: bool) -> int:
    """we have defected for {} turns running"""
    return our_d_streak + 1 if we_defected else 0


def our_c_streak(our_c_streak: int, we_defected: bool) -> int:
    """we have cooperated for {} turns running"""
    return our_c_streak + 1 if not we_defected else 0


def their_d_streak(their_d_streak: int, they_defected: bool) -> int:
    """they have defected for {} turns running"""
    return their_d_streak + 1 if they_defected else 0


def their_c_streak(their_c_streak: int, they_defected: bool) -> int:
    """they have cooperated for {} turns running"""
    return their_c_streak + 1 if not they_defected else 0


def peace(peace: int, we_defected: bool, they_defected: bool) -> int:
    """both have cooperated for {} turns running"""
    return peace + 1 if not we_defected and not they_defected else 0


def deadlock(deadlock: int, we_defected: bool, they_defected: bool) -> int:
    """both have defected for {} turns running"""
    return deadlock + 1 if we_defected and they_defected else 0


def conflict_age(conflict_age: int, we_defected: bool, they_defected: bool) -> int:
    """{} turns have been played since the first defection, that one included"""
    return conflict_age + (conflict_age > 0 or we_defected or they_defected)


def strife(strife: int, we_defected: bool, they_defected: bool) -> int:
    """someone has defected for {} turns running"""
    return strife + 1 if we_defected or they_defected else 0


def their_lead(their_lead: int, we_defected: bool, they_defected: bool) -> int:
    """they have defected {} times more than we have

    we have defected {} times more than they have
    """
    return their_lead + (they_defected - we_defected)


def hostility(their_defections: int, turn: int) -> float:
    """{%} of their moves were defections"""
    return their_defections / turn


def betrayal_rate(betrayals: int, turn: int, provocations: int) -> float:
    """they have answered {%} of our cooperation with defection"""
    return betrayals / (turn - provocations)


def retaliation_rate(retaliations: int, provocations: int) -> float:
    """they have punished {%} of our defections"""
    return retaliations / max(provocations, 1)


def reciprocity(retaliation_rate: float, betrayal_rate: float) -> float:
    """our defecting raises their chance of defecting by {%}

    our defecting lowers their chance of defecting by {%}
    """
    return retaliation_rate - betrayal_rate


def their_temper(their_temper: float, they_defected: bool, pace: float = 0.15) -> float:
    """{%} of their recent moves were defections"""
    return their_temper + pace * (they_defected - their_temper)


def our_temper(our_temper: float, we_defected: bool, pace: float = 0.15) -> float:
    """{%} of our recent moves were defections"""
    return our_temper + pace * (we_defected - our_temper)


def payoff(we_defected: bool, they_defected: bool, R: float, S: float, T: float, P: float) -> float:
    return (P if they_defected else T) if we_defected else S if they_defected else R


def mean_payoff(mean_payoff: float, payoff: float, turn: int) -> float:
    """we have earned {} points a turn"""
    return mean_payoff + (payoff - mean_payoff) / turn


def recent_surplus(recent_surplus: float, payoff: float, R: float, pace: float = 0.1) -> float:
    """we have lately earned {} points a turn more than peace would pay

    we have lately earned {} points a turn less than peace would pay
    """
    return recent_surplus + pace * (payoff - R - recent_surplus)


# The last three outcomes as the digits of a number in base 4, the latest last.
def episode(episode: int, we_defected: bool, they_defected: bool) -> int:
    return episode % 16 * 4 + 2 * we_defected + they_defected


def planned_gain(
    turn: int,
    episode: int,
    R: float,
    S: float,
    T: float,
    P: float,
    seen: list[float],
    defections: list[float],
    worth: list[float],
    after_s: float = 0.6,
    after_t: float = 0.5,
    after_p: float = 0.7,
    doubt: float = 3.0,
    recall: float = 0.9,
    foresight: float = 0.97,
    curiosity: float = 1.0,
    caution: float = 0.1,
    goodwill: float = 15.0,
) -> float:
    """What defecting now would gain in the long run, if they keep the habits seen so far.

    our plan says that defecting now gains {} points

    our plan says that defecting now loses {} points
    """
    # Count their move by the two outcomes before it, and by the last one. Old counts fade.
    for cell in (episode // 4, 16 + episode // 4 % 4):
        seen[cell] = recall * seen[cell] + 1
        defections[cell] = recall * defections[cell] + episode % 2
    # Look one turn further ahead from each pair of last outcomes. `worth` has two halves: the
    # worth of each pair as it was a turn ago, and as it is now.
    old, new, gain = turn % 2 * 16, 16 - turn % 2 * 16, 0.0
    for last in range(4):
        # Where a cell has seen little, lean on the coarser one, and that on a first guess.
        guess, after = (0.0, after_s, after_t, after_p)[last], old + 4 * last
        usual = (defections[16 + last] + doubt * guess) / (seen[16 + last] + doubt)
        # A defection that has seldom been tried here may teach us something.
        lesson = curiosity / (seen[4 * last + 2] + seen[4 * last + 3] + 1)
        r, s = R + worth[after], S + worth[after + 1]
        t, p = T + worth[after + 2] + lesson, P + worth[after + 3]
        for pair in range(last, 16, 4):
            chance = (defections[pair] + doubt * usual) / (seen[pair] + doubt)
            if_c, if_d = r + chance * (s - r), t + chance * (p - t)
            worth[new + pair] = foresight * (max(if_c, if_d) - caution * abs(if_d - if_c))
            gain = if_d - if_c if pair == episode % 16 else gain
    # Early on the plan sees only a few turns ahead, and so too little of what defecting costs.
    return gain - goodwill / (turn + 10)
