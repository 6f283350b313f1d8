"""The eight opponents of a profile, as kernels."""

from openevolve_lite.ipd.engine.kernel import Seat, kernel, their_move
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.players.compiled import CompiledPlayer
from openevolve_lite.ipd.players.scripted import scripted
from openevolve_lite.seeding import derive_rng


@kernel
def _copycat(me: Seat) -> int:
    return me.theirs


@kernel
def _copykitten(me: Seat) -> int:
    return me.theirs & their_move(me, me.turn - 2) if me.turn > 1 else COOPERATE


@kernel
def _grudger(me: Seat) -> int:
    return me.their_defections > 0


@kernel
def _simpleton(me: Seat) -> int:
    return me.ours ^ me.theirs


@kernel
def _detective(me: Seat) -> int:
    """Unlike axelrod's, it does not count a defection on the fourth turn."""
    if me.turn < 4:
        return me.turn == 1
    was_answered = their_move(me, 0) | their_move(me, 1) | their_move(me, 2)
    return me.theirs if was_answered else DEFECT


_FIXED = {
    each.name: each
    for each in (
        scripted([COOPERATE], "All Cooperate"),
        scripted([DEFECT], "All Defect"),
        CompiledPlayer("Copycat", _copycat()),
        CompiledPlayer("Copykitten", _copykitten()),
        CompiledPlayer("Grudger", _grudger()),
        CompiledPlayer("Simpleton", _simpleton()),
        CompiledPlayer("Detective", _detective()),
    )
}


def opponent(name: str, seed: int, game: int, rounds: int) -> CompiledPlayer:
    """For one game. Stored profiles depend on how Random's moves follow from the seed."""
    if name in _FIXED:
        return _FIXED[name]
    rng = derive_rng(seed, "profile opponent", game)
    return scripted([rng.random() < 0.5 for _ in range(rounds)], name)
