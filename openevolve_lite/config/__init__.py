"""Reads config.yaml. docs/reference/config.md explains each key."""

import functools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import PrivateAttr, ValidationError, field_validator

from openevolve_lite.config import keys
from openevolve_lite.disk.files import read_text
from openevolve_lite.disk.starter import STARTER as STARTER
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.opponents.files import with_files_read
from openevolve_lite.ipd.settings import GameSettings, Setup
from openevolve_lite.search.mutators import registry
from openevolve_lite.search.settings import SearchConfig

MAX_VALUES = 50_000
# No path can hold these.
_NO_TEXT = re.compile("[\0\ud800-\udfff]")


class Config(SearchConfig):
    game: GameSettings = GameSettings()
    _written: dict[str, str] = PrivateAttr(default_factory=dict)

    @field_validator("mutator")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in registry.names():
            raise ValueError(f"must be one of {', '.join(registry.names())}")
        return name

    @property
    def setup(self) -> Setup:
        return Setup.of(self.model_dump(include=set(Setup.model_fields)))

    @property
    def written(self) -> dict[str, str]:
        """The `stamps` of the keys that its file sets, before any flag changed them."""
        return self._written

    def stamps(self) -> dict[str, str]:
        """A digest of each value, by dotted key. Files go by name, since a project may move."""
        values = dict(keys.flat(self.model_dump(mode="json", exclude={"llm"})))
        values["initial_programs"] = [Path(each).name for each in self.initial_programs]
        values["evaluator.file"] = Path(self.evaluator.file or "").name
        return {key: keys.digest(value) for key, value in values.items()}

    def changed(self, **changes: Any) -> "Config":
        """A validated copy. A dict changes keys within a section, and None changes nothing."""
        values = self.model_dump()
        for key, value in changes.items():
            if isinstance(value, dict):
                values[key] |= {name: item for name, item in value.items() if item is not None}
            elif value is not None:
                values[key] = value
        copy = _validated(values, "the options")
        copy._written = self._written
        return copy


def default_config() -> Path:
    return Path("config.yaml") if Path("config.yaml").exists() else STARTER / "config.yaml"


def load_config(path: Path | None = None) -> tuple[Config, list[str]]:
    """The config, and a warning for each key that has no effect. A misspelt key is an error."""
    path = path or default_config()
    return config_from(_parse(path, read_text(path)), str(path), path.absolute().parent)


def config_from(written: Mapping[str, Any], origin: str, folder: Path) -> tuple[Config, list[str]]:
    """As `load_config`, for values whose paths are relative to `folder`."""
    values = keys.lowered(written, Config)
    warnings = keys.warnings(values, Config, origin)
    config = _anchored(_validated(values, origin), folder)
    given = dict(keys.flat(values))
    config._written = {key: stamp for key, stamp in config.stamps().items() if key in given}
    return config, warnings


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, where plain YAML would silently drop the first."""

    def construct_document(self, node: yaml.Node) -> Any:
        _inspect(node, iter(range(MAX_VALUES)))
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value.lower() in seen:
                    raise yaml.MarkedYAMLError(
                        None, None, f"{key.value} is given twice", key.start_mark
                    )
                seen.add(key.value.lower())
        return super().construct_mapping(node, deep)


@functools.lru_cache(maxsize=4)  # A script may call `evaluate` in a loop.
def _parse(path: Path, text: str) -> Mapping[Any, Any]:
    try:
        values = yaml.load(text.expandtabs(2), _Loader)
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a key.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{path}, line {line}: {error.problem}. Mend the YAML there.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"{path} is not valid YAML: {error}") from None
    except (RecursionError, StopIteration):
        raise UsageError(
            f"{path} is nested too deeply, or has over {MAX_VALUES:,} values."
        ) from None
    if values is not None and not isinstance(values, dict):
        raise UsageError(f"{path} must hold keys and values, such as `max_iterations: 100`.")
    return values or {}


def _inspect(node: yaml.Node, allowance: Iterator[int]) -> None:
    """Before anything is built, since aliases can make a small file stand for a vast value."""
    next(allowance)
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _inspect(item, allowance)
    elif isinstance(node, yaml.MappingNode):
        for _, item in node.value:
            _inspect(item, allowance)
    elif _NO_TEXT.search(node.value):
        raise yaml.MarkedYAMLError(None, None, "an escape there is no character", node.start_mark)


def _validated(values: Mapping[str, Any], origin: str) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = {
            ".".join(str(part) for part in each["loc"] if "[" not in str(part)): each["msg"]
            for each in reversed(error.errors())
        }
        listed = "".join(f"\n  {key}: {text}" for key, text in reversed(problems.items()))
        raise UsageError(f"Wrong values in {origin}:{listed}") from None


def _anchored(config: Config, folder: Path) -> Config:
    """Make paths absolute, and fill in the project's usual files."""

    def located(path: str) -> Path:
        return folder / os.path.expanduser(path)  # noqa: PTH111 - pathlib fails on `~unknown`

    def absolute(paths: tuple[str, ...]) -> list[str]:
        return [str(located(each)) for each in paths]

    seeds = (
        sorted(folder.glob("seeds/*.py"))
        or sorted(folder.glob("initial_program.*"))[:1]
        or sorted(STARTER.glob("seeds/*.py"))
    )
    usual = folder if (folder / "evaluator.py").exists() else STARTER
    templates = config.prompt.template_dir
    return config.changed(
        initial_programs=absolute(config.initial_programs) or list(map(str, seeds)),
        evaluator={"file": absolute((config.evaluator.file or str(usual / "evaluator.py"),))[0]},
        llm=config.llm.anchored(folder),
        prompt={"template_dir": templates and absolute((templates,))[0]},
        sandbox={"read": absolute(config.sandbox.read), "write": absolute(config.sandbox.write)},
        game=with_files_read(config.game, folder),
    )
