import random

import pytest
from reference import SEEDS, axelrod_player

from openevolve_lite.ipd.players import library

ORIGINALS = {
    "seed1": "TitForTat",
    "seed2": "ForgetfulFoolMeOnce",
    "seed3": "OriginalGradual",
    "seed4": "SecondByBorufsen",
}


def opponents(axl):
    rng = random.Random(1)
    yield from (axl.TitForTat(), axl.SuspiciousTitForTat(), axl.Defector(), axl.Alternator())
    yield from (axl.Grudger(), axl.WinStayLoseShift(), axl.FirstByJoss(), axl.CyclerCCD())
    yield from (axl.Random(share / 10) for share in range(1, 10))
    for _ in range(25):
        yield axl.MemoryOnePlayer([rng.choice((0, 1, rng.random())) for _ in range(4)])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("noise", [0, 0.05, 0.3])
@pytest.mark.parametrize("name", ORIGINALS)
def test_a_seed_plays_as_the_librarys_player(name, noise):
    axl = library.load()
    ours, theirs = axelrod_player(SEEDS / f"{name}.py"), getattr(axl, ORIGINALS[name])()
    for seed, opponent in enumerate(opponents(axl)):
        played = [
            axl.Match((player, opponent), turns=200, noise=noise, seed=seed).play()
            for player in (ours, theirs)
        ]
        assert played[0] == played[1], opponent
