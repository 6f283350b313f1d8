"""A series of games between two players."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from openevolve_lite.commands.arena import setting
from openevolve_lite.commands.arena.setting import Notify, OnProgress, RuleChoices, ignore
from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.database import open_database
from openevolve_lite.ipd.arena.lineup import Version
from openevolve_lite.ipd.arena.matches import play_series
from openevolve_lite.ipd.arena.results import Series, is_void
from openevolve_lite.ipd.arena.traces import Transcript, Turn
from openevolve_lite.ipd.game import PayoffsLike
from openevolve_lite.ipd.players.sources import Entry, read_entry


@dataclass(frozen=True)
class HeldMatch:
    """The result of `hold_match`."""

    names: tuple[str, str]
    # The names, or what the user typed where those are the same.
    labels: tuple[str, str]
    conditions: Conditions
    seed: int
    series: Series
    # The turns of the game that was asked for.
    trace: list[Turn]

    def faults(self) -> list[str]:
        """A line for each side that forfeited a game."""
        games = len(self.series.games)
        return [
            f"{label} forfeited {len(reasons)} of {games:,} game{'s' * (games != 1)} "
            f"with seed {self.seed}: {reasons[-1]}"
            for side, label in enumerate(self.labels)
            if (reasons := self.series.forfeits(side))
        ]

    def require_valid(self) -> None:
        """Raises WorkError if a side was disqualified, which leaves the scores meaningless."""
        if is_void(self.series.showings()):
            raise WorkError("\n".join(self.faults()))

    def figures(self) -> dict[str, object]:
        """The fields of `match --json`."""
        showings = self.series.showings()
        figures: dict[str, object] = {
            "a": self.names[0],
            "b": self.names[1],
            "seed": self.seed,
            "noise": self.conditions.rules.noise,
            "games": len(self.series.games),
            "draws": showings[0].draws,
        }
        for letter, showing in zip("ab", showings, strict=True):
            figures |= {
                f"wins_{letter}": showing.wins,
                f"mean_{letter}": showing.per_game,
                f"error_{letter}": showing.per_game_error,
                f"per_round_{letter}": showing.per_turn,
                f"forfeits_{letter}": showing.forfeits,
            }
        return figures


def hold_match(
    a: str | Entry,
    b: str | Entry,
    choices: RuleChoices,
    *,
    seed: int | None = None,
    payoffs: PayoffsLike | None = None,
    config: setting.ConfigSource = None,
    traced_game: int = 0,
    database: Path | None = None,
    progress: OnProgress = ignore,
    notify: Notify = ignore,
) -> HeldMatch:
    """A player is an entry, a file's path or an axelrod name. A valid result goes to `database`."""
    one, two = (read_entry(each) if isinstance(each, str) else each for each in (a, b))
    conditions, sandbox = setting.prepare(
        (one, two), choices, "autoevolve", payoffs, config, notify
    )
    if traced_game > conditions.games:
        raise UsageError(f"Cannot trace game {traced_game} of {conditions.games}. Raise --games.")
    seed = setting.draw_seed() if seed is None else seed
    names = labels = (one.name, two.name)
    if one.name == two.name and isinstance(a, str) and isinstance(b, str):
        labels = (a, b)
    trace: list[Turn] = []

    def watch(number: int, transcript: Transcript) -> None:
        if number == traced_game:
            trace.extend(transcript.turns(conditions.rules.payoffs))
        if conditions.games > 1:
            progress(number, conditions.games)

    # Opened first, so that a wrong path is refused before the games are played.
    with open_database(database, "create") if database else nullcontext() as store:
        series = play_series(one, two, conditions, seed, sandbox, watch)
        result = HeldMatch(names, labels, conditions, seed, series, trace)
        if is_void(series.showings()):
            return result
        for fault in result.faults():
            notify(f"Warning: {fault}")
        versions = Version(one.name, one.version), Version(two.name, two.version)
        if store and not store.record_match(*versions, conditions, seed, series):
            notify("These games were recorded before, and count once. Use another --seed.")
    return result
