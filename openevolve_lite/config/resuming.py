"""What a config file can change in a run that has begun. Any other change is refused."""

from collections.abc import Mapping

from openevolve_lite.config import Config
from openevolve_lite.errors import UsageError

# Taken from the file whether it sets them or not.
_REPLACED = (
    *("max_iterations", "max_minutes", "max_tokens", "max_cost", "target_score"),
    *("early_stopping_patience", "llm", "prompt", "sandbox", "log_level"),
)
# Taken if the file has another value for them than it had at the run's start.
_ADJUSTABLE = (
    *("mutator", "checkpoint_interval", "convergence_threshold"),
    *("evaluator.timeout", "evaluator.parallel_evaluations"),
)
# Those in which a flag of `evolve` or `experiment` may have made a run differ from its file.
_FLAGS = (
    *("initial_programs", "random_seed", "mutator", "evaluator.file", "evaluator.evaluator_args"),
    *("evaluator.cascade_evaluation", "database.feature_dimensions", "game.holdout"),
)


def adjusted(stored: Config, newer: Config, at_start: Mapping[str, str] | None) -> Config:
    """The run's config after `resume -c`. `at_start` is `written` of the file that it began with.

    Runs from before that was kept have None.
    """
    present = stored.stamps()
    changed = [
        key
        for key, stamp in newer.written.items()
        if key.partition(".")[0] not in _REPLACED
        and stamp not in (present[key], (at_start or {}).get(key))
        and not (at_start is None and key.startswith(_FLAGS))
    ]
    if at_start and any(key.startswith("game.") for key in newer.written):
        # A line that has gone from the game's rules changes them too.
        gone = [key for key in at_start if key.startswith("game.") and key not in newer.written]
        changed += [key for key in gone if newer.stamps()[key] != present[key]]
    if fixed := [key for key in changed if key not in _ADJUSTABLE]:
        raise UsageError(
            f"{', '.join(fixed)} cannot change in a run that has begun. Restore the run's own "
            "values, or start a new run from its best program."
        )
    values = {key: getattr(newer, key) for key in (*_REPLACED, *changed) if "." not in key}
    if values.get("mutator") == "auto":
        del values["mutator"]
    limits = {"timeout", *(key.removeprefix("evaluator.") for key in changed)}
    return stored.model_copy(update=values).changed(
        evaluator=newer.evaluator.model_dump(include=limits)
    )
