"""The config's `game` section."""

import base64
import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Discriminator,
    Field,
    JsonValue,
    Tag,
    model_validator,
)

from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.section import Section

# What `validate` and the robust objective mean by "under noise".
ROBUST_NOISE = 0.05
# How many generated opponents are kept from every search.
UNSEEN_SIZE = 400


Weight = Annotated[float, Field(gt=0, le=1e6)]


class Opponent(Section):
    """An opponent written out in full, such as `{name: GTFT, args: {p: 0.1}, weight: 3}`."""

    model_config = ConfigDict(extra="forbid")

    name: str
    # For the constructor of a library strategy.
    args: dict[str, JsonValue] = Field(default_factory=dict)
    weight: Weight = 1

    def __hash__(self) -> int:
        return hash((self.name, self.weight, *sorted(self.args)))


class OpponentFile(Section):
    """A player's file with its content, read when the config is, so that a run keeps its field."""

    name: str
    kind: str
    base64: str
    weight: Weight = 1

    @classmethod
    def of(cls, entry: Entry, weight: float = 1) -> "OpponentFile":
        content = base64.b64encode(entry.content).decode()
        return cls(name=entry.name, kind=entry.kind, base64=content, weight=weight)

    @property
    def entry(self) -> Entry:
        return Entry(self.name, self.kind, base64.b64decode(self.base64))


def _form(source: object) -> str:
    """Which form an entry of `opponents` has. A config's errors leave out names in brackets."""
    if isinstance(source, OpponentFile) or (isinstance(source, dict) and "base64" in source):
        return "[file]"
    return "[full]" if isinstance(source, Opponent | dict) else "[name]"


OpponentSource = Annotated[
    Annotated[str, Tag("[name]")]
    | Annotated[Opponent, Tag("[full]")]
    | Annotated[OpponentFile, Tag("[file]")],
    Discriminator(_form),
]


class GameSettings(Rules):
    repetitions: int = Field(default=1, ge=1, le=100)
    opponents: tuple[OpponentSource, ...] | None = Field(default=None, min_length=1)
    extra_opponents: tuple[OpponentSource, ...] = ()
    excluded_opponents: tuple[str, ...] = ()
    holdout: float = Field(default=0, ge=0, lt=1)
    holdout_seed: int = Field(default=0, ge=0)
    holdout_fold: int = Field(default=0, ge=0, le=10_000)
    objective: Literal["field", "robust", "general", "invade", "resist"] = "field"
    population: int = Field(default=10, ge=2, le=1000)
    selection_intensity: float | None = Field(default=None, gt=0, le=1e6)
    unseen_opponents: int = Field(default=UNSEEN_SIZE, ge=1, le=UNSEEN_SIZE)

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        folds = math.floor(min(1 / self.holdout, 1e6) + 1e-9) if self.holdout else 1
        if self.holdout_fold >= folds:
            raise ValueError(f"with this holdout, holdout_fold must be from 0 to {folds - 1}")
        return self

    @property
    def rules(self) -> Rules:
        return Rules(**{name: getattr(self, name) for name in Rules.model_fields})

    @property
    def conditions(self) -> dict[str, Rules]:
        """The configured rules, and the two changes to them that show a brittle strategy."""
        rules = self.rules
        unknown = {"turns": None, "prob_end": rules.prob_end or max(1 / (rules.turns or 1), 1e-4)}
        return {
            "configured": rules,
            "noise": rules.model_copy(update={"noise": rules.noise or ROBUST_NOISE}),
            "unknown length": rules.model_copy(update=unknown),
        }


class _Limits(Section):
    timeout: float = 60


class _Search(Section):
    hall_of_fame: int = 0


class Setup(Section):
    """The parts of the whole config that a game depends on."""

    max_code_length: int = 20_000
    game: GameSettings = GameSettings()
    sandbox: SandboxSettings = SandboxSettings()
    evaluator: _Limits = _Limits()
    search: _Search = _Search()
    # Not from the config: in self-play, those who take the field's place for one trial.
    rivals: tuple[Entry, ...] = ()

    @classmethod
    def of(cls, config: Mapping[str, Any] | None) -> "Setup":
        return cls.model_validate(config or {})

    @property
    def without_rivals(self) -> "Setup":
        """The same game against the field, with self-play turned off."""
        return self.model_copy(update={"search": _Search(), "rivals": ()})


Config = Mapping[str, Any] | None
# In self-play: by name, the code of the initial programs and of the latest champions.
Rivals = Mapping[str, str] | None


def setup_with_rivals(config: Config, rivals: Rivals, kind: str) -> Setup:
    """The setup of one trial. Given no rivals, even a config for self-play plays the field."""
    setup = Setup.of(config)
    if not rivals:
        return setup.without_rivals
    entries = tuple(Entry(name, kind, code.encode()) for name, code in rivals.items())
    return setup.model_copy(update={"rivals": entries})
