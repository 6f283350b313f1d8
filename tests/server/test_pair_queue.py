from openevolve_lite.server.contest.pair_queue import SLOW_SECONDS, PairQueue

LONG = 2 * SLOW_SECONDS
ARRIVAL = {name: order for order, name in enumerate("abcsn")}
# `s` is known to be slow, and `n` is new.
PLAYED = {("a", "b"): 0.1, ("a", "s"): LONG, ("b", "s"): LONG}


def queue(*pairs):
    return PairQueue(map(tuple, pairs), PLAYED, ARRIVAL)


def test_quick_pairs_come_first_even_for_those_who_met_a_slow_entry():
    waiting = queue("cs", "ac", "bc")
    assert [waiting.take({}, 1) for _ in range(4)] == [("a", "c"), ("b", "c"), ("c", "s"), None]


def test_slow_pairs_may_fill_the_seats_but_not_the_extra_one():
    assert queue("ns").take({("c", "s"): 0}, 2) == ("n", "s")
    assert queue("ns").take({("c", "s"): 0}, 1) is None
    assert queue("ns", "ac").take({("c", "s"): 0}, 1) == ("a", "c")
    assert queue("ac").take({("c", "s"): 0, ("n", "s"): 0}, 1) is None


def test_a_pair_that_drags_on_lets_others_pass_but_not_its_newer_entry():
    assert queue("bn", "ac").take({("a", "n"): 1}, 1) is None
    assert queue("bn", "ac").take({("a", "n"): LONG}, 1) == ("a", "c")
