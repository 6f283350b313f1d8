"""The parts of the config that the search reads. docs/reference/config.md explains each key."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, JsonValue, ValidationInfo, field_validator

from openevolve_lite.llm import LLMSettings
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.search.mutators.llm.settings import PromptSettings
from openevolve_lite.section import Section

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Amount = Annotated[float, Field(gt=0)]
_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
LogLevel = Literal["debug", "info", "warning", "error", "critical"]


class DatabaseSettings(Section):
    population_size: Positive = 50
    archive_size: Count = 20
    num_islands: Annotated[int, Field(ge=1, le=1000)] = 4
    elite_selection_ratio: Share = 0.2
    exploitation_ratio: Share = 0.7
    similarity_threshold: Share = 0.99
    migration_interval: Count = 25
    migration_rate: Share = 0.1
    feature_dimensions: tuple[str, ...] = ()
    feature_bins: Positive | dict[str, Positive] | tuple[Positive, ...] = 10


class EvaluatorSettings(Section):
    file: str | None = None
    timeout: Amount = 60
    parallel_evaluations: Positive = 3
    enable_artifacts: bool = True
    cascade_evaluation: bool = True
    cascade_thresholds: tuple[float, ...] = (0.5, 0.75, 0.9)
    evaluator_args: dict[str, JsonValue] | None = None
    seeds: Annotated[int, Field(ge=1, le=100)] = 5
    seed_interval: Count = 100
    fresh_seeds: Annotated[int, Field(ge=0, le=1000)] = 10


class TechniqueSettings(Section):
    window: Annotated[int, Field(ge=1, le=10_000)] | None = None
    specialists: bool = True
    records: bool = True
    tuning: bool = True
    stagnation: Count = 25
    simplify: bool = True
    hall_of_fame: Count = 0
    line_price: Annotated[float, Field(ge=0)] | None = None


class SearchConfig(Section):
    initial_programs: tuple[str, ...] = ()
    random_seed: int = 42
    mutator: Annotated[str, _ANY_CASE] = "auto"
    language: str | None = None
    file_suffix: str | None = None
    log_level: Annotated[LogLevel, _ANY_CASE] = "info"
    diff_based_evolution: bool = True
    max_code_length: Annotated[int, Field(ge=1, le=1 << 20)] = 20_000
    checkpoint_interval: Positive = 10

    max_iterations: Count = 1000
    max_minutes: Amount | None = None
    max_tokens: Positive | None = None
    max_cost: Amount | None = None
    target_score: float | None = None
    early_stopping_patience: int | None = None
    convergence_threshold: float = 0.001

    llm: LLMSettings = LLMSettings()
    prompt: PromptSettings = PromptSettings()
    database: DatabaseSettings = DatabaseSettings()
    evaluator: EvaluatorSettings = EvaluatorSettings()
    search: TechniqueSettings = TechniqueSettings()
    sandbox: SandboxSettings = SandboxSettings()

    @field_validator("file_suffix")
    @classmethod
    def _is_ending(cls, suffix: str | None) -> str | None:
        if not suffix:
            return None
        if not re.fullmatch(r"\.?\w[\w.+-]{0,30}", suffix):
            raise ValueError("must be a file ending, such as .rs")
        return "." + suffix.removeprefix(".").lower()

    @field_validator("early_stopping_patience")
    @classmethod
    def _is_not_zero(cls, patience: int | None) -> int | None:
        if patience == 0:
            raise ValueError("must be positive, or negative to stop at convergence_threshold")
        return patience

    @field_validator("convergence_threshold")
    @classmethod
    def _is_gain_or_target(cls, threshold: float, info: ValidationInfo) -> float:
        if threshold < 0 and (info.data.get("early_stopping_patience") or 0) >= 0:
            raise ValueError("must not be negative, unless early_stopping_patience is")
        return threshold

    @property
    def stops_at_threshold(self) -> bool:
        """As in OpenEvolve, a negative patience makes `convergence_threshold` a score to reach."""
        return (self.early_stopping_patience or 0) < 0

    @property
    def least_gain(self) -> float:
        """The smallest rise in the score that counts as progress."""
        return 0 if self.stops_at_threshold else self.convergence_threshold

    def suffix_for(self, program: str | Path) -> str:
        """The ending under which a program is scored. OpenEvolve takes `.py` to mean unset."""
        chosen = self.file_suffix if self.file_suffix != ".py" else None
        return chosen or Path(program).suffix.lower() or ".py"
