"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import terminal

if TYPE_CHECKING:
    from openevolve_lite.config import Config

Level = Annotated[
    str | None,
    Option(
        "--log-level",
        "-l",
        metavar="LEVEL",
        help="debug: also what the evaluator prints. warning: no progress. error: no remarks.",
    ),
]
ConfigFile = Annotated[
    Path | None, Option("--config", "-c", help="By default ./config.yaml, else the shipped one.")
]
Run = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Workers = Annotated[int | None, Option(min=1, help="Processes. They change only the speed.")]
Scheduler = Annotated[str | None, Option(help="Use the Dask cluster at this address.")]
Points = Annotated[
    str | None, Option(help="snowdrift or stag-hunt; R,S,T,P; or a donation's benefit,cost.")
]


def read_config(path: Path | None, log_level: str | None = None) -> "Config":
    from openevolve_lite.config import load_config

    config, warnings = load_config(path)
    config = config.changed(log_level=log_level)
    for warning in warnings:
        notices(config)(f"Warning: {warning}")
    return config


def notices(config: "Config") -> Callable[[str], None]:
    """Prints a remark that is no error, if the log level allows it."""
    return (lambda text: None) if config.log_level in ("error", "critical") else terminal.note
