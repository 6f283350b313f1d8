"""From a user's choices and config to the conditions and the sandbox that entries play in."""

import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from pydantic import ValidationError

from openevolve_lite import sandbox
from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.arena.conditions import PRESETS, Conditions
from openevolve_lite.ipd.game import PayoffsLike, read_payoffs
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.ipd.players.sources import KINDS, Entry, as_player
from openevolve_lite.ipd.rules.player import as_written
from openevolve_lite.ipd.settings import GameSettings

if TYPE_CHECKING:
    from openevolve_lite.config import Config

# Told how many are done, and how many there are.
OnProgress = Callable[[int, int], None]
# Told a remark for the user.
Notify = Callable[[str], None]
# None stands for ./config.yaml, if there is one.
ConfigSource: TypeAlias = "Config | Path | None"

_FLAGS = {"turns": "rounds", "seconds": "timeout"}


def ignore(*_: object) -> None:
    """The callback of a caller who does not want to be told."""


@dataclass(frozen=True)
class RuleChoices:
    """A preset's name and changes to it, named as the flags are. None leaves a value as it is."""

    preset: str | None = None
    games: int | None = None
    rounds: int | None = None
    prob_end: float | None = None
    noise: float | None = None
    timeout: float | None = None
    first_move_ms: float | None = None
    move_ms: float | None = None

    def conditions(self, usual_preset: str, payoffs: object) -> Conditions:
        preset = (self.preset or usual_preset).lower()
        if preset not in PRESETS:
            raise UsageError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
        fields = {flag: field for field, flag in _FLAGS.items()}
        chosen = {fields.get(k, k): value for k, value in vars(self).items() if value is not None}
        try:
            return PRESETS[preset].changed(chosen | {"payoffs": payoffs})
        except ValidationError as error:
            fault = error.errors()[0]
            field = "payoffs" if "payoffs" in fault["loc"] else str(fault["loc"][-1])
            flag = _FLAGS.get(field, field).replace("_", "-")
            why = fault["msg"].replace("Value error, g", "G")
            raise UsageError(f"--{flag} is {fault['input']}. {why}.") from error


def prepare(
    entries: Collection[Entry],
    choices: RuleChoices,
    fallback_preset: str,
    payoffs: PayoffsLike | None,
    config: ConfigSource,
    notify: Notify,
) -> tuple[Conditions, sandbox.SandboxSettings]:
    """The conditions and the sandbox for these entries.

    Unless a preset is chosen, entries that were all written for one other tool get its preset.
    """
    game, confinement = read_sections(config, notify)
    points = game.payoffs if payoffs is None else read_payoffs(payoffs)
    # Made twice, so that a wrong choice is refused before any code runs.
    conditions = choices.conditions(fallback_preset, points)
    note_gaps(entries, confinement, notify)
    if not choices.preset and (own := _own_preset(entries, conditions, confinement)):
        conditions = choices.conditions(own, points)
    note_unused(game, conditions, notify)
    return conditions, confinement


def _own_preset(
    entries: Collection[Entry], conditions: Conditions, confinement: sandbox.SandboxSettings
) -> str | None:
    kinds = {entry.kind for entry in entries}
    if kinds != {"python"}:
        return kinds.pop() if kinds in ({"prison"}, {"bastille"}) else None
    preset = None
    for entry in entries:
        with suppress(CandidateError):  # A broken entry has no say.
            player = as_player(entry, confinement, conditions.seconds)
            if not (
                isinstance(player := as_written(player), PythonPlayer)
                and player.is_contest_entry(conditions.rules)
            ):
                return None
            preset = "contest"
    return preset


def read_sections(
    config: ConfigSource, notify: Notify
) -> tuple[GameSettings, sandbox.SandboxSettings]:
    """The config's `game` and `sandbox`."""
    if config is None and not Path("config.yaml").exists():
        return GameSettings(), sandbox.SandboxSettings()
    if config is None or isinstance(config, Path):
        # Its import takes longer than a short match does.
        from openevolve_lite.config import load_config

        config, warnings = load_config(config)
        for warning in warnings:
            notify(f"Warning: {warning}")
    return config.game, config.sandbox


def note_unused(game: GameSettings, conditions: Conditions, notify: Notify) -> None:
    """Names the `game` keys that the user has changed, and that the games will not follow."""
    usual, played = GameSettings(), list(conditions.rules)
    unused = [
        f"game.{key}"
        for key, value in game
        if key != "payoffs" and value != getattr(usual, key) and (key, value) not in played
    ]
    if unused:
        notify(
            f"Not used from the config: {', '.join(unused)}. The arena takes only the payoffs "
            "from it; length and noise come from --preset, --rounds, --prob-end and --noise."
        )


def note_gaps(
    entries: Collection[Entry], confinement: sandbox.SandboxSettings, notify: Notify
) -> None:
    if any(KINDS[entry.kind].confined for entry in entries):
        for gap in sandbox.check(confinement):
            notify(gap)


def draw_seed() -> int:
    return secrets.randbits(32)
