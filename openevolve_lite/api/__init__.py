"""The Python API. See docs/reference/api.md."""

from openevolve_lite.api.arena import match, tournament
from openevolve_lite.api.comparing import compare
from openevolve_lite.api.converting import ConversionResult, convert
from openevolve_lite.api.evolving import read_run, resume, run_evolution
from openevolve_lite.api.results import (
    BookResult,
    ComparisonResult,
    Evaluation,
    EvolutionResult,
    ExplanationResult,
    MatchResult,
    ProgressUpdate,
    TournamentResult,
    ValidationResult,
)
from openevolve_lite.api.scoring import book, evaluate, explain, validate

__all__ = [
    "BookResult",
    "ComparisonResult",
    "ConversionResult",
    "Evaluation",
    "EvolutionResult",
    "ExplanationResult",
    "MatchResult",
    "ProgressUpdate",
    "TournamentResult",
    "ValidationResult",
    "book",
    "compare",
    "convert",
    "evaluate",
    "explain",
    "match",
    "read_run",
    "resume",
    "run_evolution",
    "tournament",
    "validate",
]
