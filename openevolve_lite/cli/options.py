"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import terminal

if TYPE_CHECKING:
    from openevolve_lite.config import Config

ConfigFile = Annotated[
    Path | None, Option("--config", "-c", help="By default ./config.yaml, else the shipped one.")
]
Run = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Workers = Annotated[int | None, Option(min=1, help="Processes. They change only the speed.")]
Scheduler = Annotated[str | None, Option(help="Use the Dask cluster at this address.")]


def read_config(path: Path | None) -> "Config":
    from openevolve_lite.config import load_config

    config, warnings = load_config(path)
    for warning in warnings:
        terminal.note(f"Warning: {warning}")
    return config


def stored_config(run: Path) -> "Config":
    from openevolve_lite.config import Config
    from openevolve_lite.search import store

    with store.opened(run) as database:
        return Config.model_validate(database.fact("config"))
