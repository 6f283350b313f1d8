"""How a strategy or a model behaves against eight simple opponents."""

from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.profile.games import Design, play_games
from openevolve_lite.ipd.profile.metrics import LABELS, Estimate, measure

__all__ = ["LABELS", "Design", "Estimate", "profile_player"]


def profile_player(player: Player, design: Design | None = None) -> dict[str, Estimate]:
    """The eight metrics, keyed as in LABELS. A player that fails raises CandidateError."""
    return measure(play_games(player, design or Design()))
