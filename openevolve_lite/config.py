"""Reads config.yaml. docs/config.md explains each key."""

import difflib
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from openevolve_lite.errors import UsageError
from openevolve_lite.files import read_text
from openevolve_lite.ipd.settings import GameSettings, OpponentFile, Setup
from openevolve_lite.ipd.sources import read_file
from openevolve_lite.search.settings import SearchConfig

MAX_VALUES = 50_000

_PACKAGE = Path(__file__).parent
# The wheel holds a copy of the starter files, which in a checkout lie at the root.
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent


class Config(SearchConfig):
    game: GameSettings = GameSettings()

    @property
    def setup(self) -> Setup:
        return Setup.of(self.model_dump(include=set(Setup.model_fields)))

    def changed(self, **changes: Any) -> "Config":
        """A validated copy. A dict changes keys within a section, and None changes nothing."""
        values = self.model_dump()
        for key, value in changes.items():
            if isinstance(value, dict):
                values[key] |= {name: item for name, item in value.items() if item is not None}
            elif value is not None:
                values[key] = value
        return _validated(values, "the options")


def load_config(path: Path | None = None) -> tuple[Config, list[str]]:
    """The config, and a warning for each key that has no effect."""
    if path is None:
        path = Path("config.yaml") if Path("config.yaml").exists() else STARTER / "config.yaml"
    values = _lower_keys(_parse(path), Config)
    config = _validated(values, str(path))
    warnings = [f"{path}: {text}" for text in _unknown_keys(values, Config, "")]
    return _anchored(config, path.absolute().parent), warnings


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, where plain YAML would silently drop the first."""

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


def _parse(path: Path) -> dict[Any, Any]:
    try:
        values = yaml.load(read_text(path).expandtabs(2), _Loader)
        _count(values, iter(range(MAX_VALUES)))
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


def _count(value: object, allowance: Iterator[int]) -> None:
    """Aliases can make a small file stand for a vast value."""
    next(allowance)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _count(item, allowance)


def _section(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    """The model of a key that holds a section, or a list of them."""
    annotation = model.model_fields[key].annotation if key in model.model_fields else None
    if typing.get_origin(annotation) is tuple:
        annotation = typing.get_args(annotation)[0]
    is_model = isinstance(annotation, type) and typing.get_origin(annotation) is None
    return annotation if annotation and is_model and issubclass(annotation, BaseModel) else None


def _lower_keys(values: Any, model: type[BaseModel]) -> Any:
    if isinstance(values, list):
        return [_lower_keys(each, model) for each in values]
    if not isinstance(values, dict):
        return values
    result = {}
    for written, value in values.items():
        key = str(written).lower()
        section, field = _section(model, key), model.model_fields.get(key)
        # A key with nothing after it keeps its default, unless null is one of its values.
        if value is not None or not field or type(None) in typing.get_args(field.annotation):
            result[key] = _lower_keys(value, section) if section else value
    return result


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


def _all_keys(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for key in model.model_fields:
        yield prefix + key
        if section := _section(model, key):
            yield from _all_keys(section, f"{prefix}{key}.")


def _unknown_keys(values: Any, model: type[BaseModel], prefix: str) -> Iterator[str]:
    for entry in values if isinstance(values, list) else [values]:
        for key, value in entry.items() if isinstance(entry, dict) else ():
            if section := _section(model, key):
                yield from _unknown_keys(value, section, f"{prefix}{key}.")
            elif key not in model.model_fields:
                yield f"the key {prefix}{key} has no effect.{_likely_key(prefix, key)}"


def _likely_key(prefix: str, key: str) -> str:
    def closeness(known: str) -> float:
        section, _, name = known.rpartition(".")
        same_place = 0.05 if section == prefix.rstrip(".") else 0
        return difflib.SequenceMatcher(None, key[:100], name).ratio() + same_place

    likely = max(sorted(_all_keys(Config), key=len), key=closeness)
    return f" Did you mean {likely}?" if closeness(likely) >= 0.8 else ""


def _anchored(config: Config, folder: Path) -> Config:
    """Make paths absolute, and fill in the project's usual files."""

    def absolute(paths: tuple[str, ...]) -> list[str]:
        return [str(folder / Path(each).expanduser()) for each in paths]

    def opponents(sources: tuple[str | OpponentFile, ...] | None) -> list[Any] | None:
        return None if sources is None else [opponent(each) for each in sources]

    def opponent(source: str | OpponentFile) -> str | OpponentFile:
        if isinstance(source, str):
            path = folder / Path(source).expanduser()
            if path.suffix[1:].isalpha() or path.is_file():
                return OpponentFile.of(read_file(path))
        return source

    seeds = sorted(folder.glob("seeds/*.py")) or sorted(STARTER.glob("seeds/*.py"))
    usual = folder if (folder / "evaluator.py").exists() else STARTER
    templates = config.prompt.template_dir
    return config.changed(
        initial_programs=absolute(config.initial_programs) or list(map(str, seeds)),
        evaluator={"file": absolute((config.evaluator.file or str(usual / "evaluator.py"),))[0]},
        prompt={"template_dir": templates and absolute((templates,))[0]},
        sandbox={"read": absolute(config.sandbox.read), "write": absolute(config.sandbox.write)},
        game={
            "opponents": opponents(config.game.opponents),
            "extra_opponents": opponents(config.game.extra_opponents),
        },
    )
