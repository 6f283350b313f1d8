"""The config's `game` section."""

import base64
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.sources import Entry, Kind
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.section import Section

# What `validate` and the robust objective mean by "under noise".
ROBUST_NOISE = 0.05


class OpponentFile(Section):
    """A file named in the config is read when that is loaded, so that a run keeps its field."""

    name: str
    kind: Kind
    base64: str

    @classmethod
    def of(cls, entry: Entry) -> "OpponentFile":
        return cls(
            name=entry.name, kind=entry.kind, base64=base64.b64encode(entry.content).decode()
        )

    @property
    def entry(self) -> Entry:
        return Entry(self.name, self.kind, base64.b64decode(self.base64))


class GameSettings(Rules):
    repetitions: int = Field(default=1, ge=1, le=100)
    opponents: tuple[str | OpponentFile, ...] | None = Field(default=None, min_length=1)
    extra_opponents: tuple[str | OpponentFile, ...] = ()
    excluded_opponents: tuple[str, ...] = ()
    holdout: float = Field(default=0, ge=0, lt=1)
    objective: Literal["field", "robust"] = "field"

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
    # Not from the config: in self-play, those who take the field's place for one round.
    rivals: tuple[Entry, ...] = ()

    @classmethod
    def of(cls, config: Mapping[str, Any] | None) -> "Setup":
        return cls.model_validate(config or {})


Config = Mapping[str, Any] | None
# In self-play: by name, the code of the seeds and of the latest champions.
Rivals = Mapping[str, str] | None


def setup_with_rivals(config: Config, rivals: Rivals, kind: Kind) -> Setup:
    setup = Setup.of(config)
    if not rivals:
        return setup
    entries = tuple(Entry(name, kind, code.encode()) for name, code in rivals.items())
    return setup.model_copy(update={"rivals": entries})
