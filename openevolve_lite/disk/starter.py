"""Where the starter files are: the shipped config, evaluator and initial programs."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The wheel holds a copy of them. In a checkout they lie at the root.
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent
