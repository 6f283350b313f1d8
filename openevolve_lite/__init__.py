"""Discover Iterated Prisoner's Dilemma strategies by evolving their code."""

from importlib import import_module
from typing import TYPE_CHECKING

from openevolve_lite.errors import UsageError, WorkError

if TYPE_CHECKING:
    from openevolve_lite.api import (
        BookResult,
        ComparisonResult,
        ConversionResult,
        Evaluation,
        EvolutionResult,
        ExplanationResult,
        MatchResult,
        ProgressUpdate,
        TournamentResult,
        ValidationResult,
        book,
        compare,
        convert,
        evaluate,
        explain,
        match,
        read_run,
        resume,
        run_evolution,
        tournament,
        validate,
    )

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
    "UsageError",
    "ValidationResult",
    "WorkError",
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

# Imported on demand: `--help` and every sandbox import this file, and need none of the API.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.api"), name)
