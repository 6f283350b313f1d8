"""Finds runs, groups those that repeat each other, and says what makes a comparison unsafe."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from openevolve_lite.commands.experiments import recipe
from openevolve_lite.commands.experiments.manifest import Manifest
from openevolve_lite.commands.experiments.reading import RunReading, complete, read
from openevolve_lite.disk import outputs
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.exports import as_csv
from openevolve_lite.report.gather import check_page_name, write_page
from openevolve_lite.report.render import comparison_page
from openevolve_lite.report.render.comparison import RunGroup, Study
from openevolve_lite.search import store

# How far below a folder runs are looked for. An experiment's are two levels down.
MAX_DEPTH = 4


def compare(
    sources: Sequence[Path],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> Study:
    """Each source is a run, or a folder with runs below it. Nothing is written to any of them."""
    warnings: list[str] = []
    folders: dict[Path, Path] = {}
    for source in sources:
        if not (found := list(_runs_in(source, warnings))):
            raise UsageError(f"{source} holds no run. Give runs' folders, or an experiment's.")
        for folder in found:
            folders.setdefault(folder.resolve(), folder)
    readings = []
    for folder in folders.values():
        if reading := read(folder):
            readings.append(reading)
        else:
            warnings.append(f"{folder} has scored no program yet, and is left out.")
    if not readings:
        raise UsageError("No run has scored a program yet. Resume one first.")
    groups = _grouped(complete(readings, workers, scheduler, advance, warnings.append))
    differences = recipe.differences([members[0].recipe for members in groups.values()])
    score_names = {each.score_name for each in readings}
    mismatches = list(_rule_warnings(groups, differences))
    return Study(
        groups=[
            RunGroup(name, [replace(each.row, group=name) for each in members])
            for name, members in groups.items()
        ],
        curves=[
            point._replace(group=name)
            for name, members in groups.items()
            for each in members
            for point in each.curve
        ],
        differences=differences,
        comparable=not mismatches,
        warnings=[*mismatches, *_group_warnings(groups), *warnings],
        score_name=score_names.pop() if len(score_names) == 1 else "",
    )


def check_outputs(page: Path | None, *tables: Path | None) -> None:
    """Before the work, and so that a slip in the arguments cannot replace a config or a run."""
    if page:
        check_page_name(page)
    for at, path in enumerate(tables):
        if path:
            outputs.claim(path, ".csv", ".tsv", ".txt", others=tables[:at])


def save(
    study: Study, page: Path | None = None, csv: Path | None = None, curves: Path | None = None
) -> None:
    if csv:
        outputs.save(csv, as_csv([asdict(row) for row in study.rows]))
    if curves:
        outputs.save(curves, as_csv([point._asdict() for point in study.curves]))
    if page:
        write_page(page, comparison_page(study))


def _runs_in(source: Path, warnings: list[str], depth: int = MAX_DEPTH) -> Iterator[Path]:
    if source.name == store.FILE and source.is_file():
        yield source.parent
    elif os.path.isfile(source / store.FILE):  # noqa: PTH113 - also for a folder that is closed
        yield source
    elif depth and source.is_dir() and os.access(source, os.R_OK | os.X_OK):
        manifest = Manifest.read(source) or Manifest()
        if due := sum(not (source / run / store.FILE).exists() for run in manifest.runs):
            warnings.append(f"{source} has not begun {due} of its {len(manifest.runs)} runs.")
        # An experiment's groups come in the order of its configs, and seed-10 after seed-9.
        order = {name: at for at, name in enumerate(manifest.groups)}
        for child in sorted(
            source.iterdir(), key=lambda each: (order.get(each.name, len(order)), _natural(each))
        ):
            if child.is_dir() and not child.name.startswith("."):
                yield from _runs_in(child, warnings, depth - 1)


def _natural(path: Path) -> tuple[str, int, str]:
    return "".join(each for each in path.name if not each.isdigit()), len(path.name), path.name


def _grouped(readings: Sequence[RunReading]) -> dict[str, list[RunReading]]:
    """By name, the runs that lie in one folder and have one recipe."""
    alike = defaultdict(list)
    for each in readings:
        alike[each.folder.resolve().parent, recipe.identity(each.recipe)].append(each)
    neighbours = Counter(parent for parent, _ in alike)
    named = []
    for (parent, _), members in alike.items():
        names = [each.folder.resolve().name for each in members]
        shared = os.path.commonprefix(names).rstrip("0123456789").rstrip("-_. ")  # noqa: RUF071 - of names, not of paths
        if neighbours[parent] == 1 and (len(names) > 1 or Manifest.read(parent.parent)):
            named.append((parent, members))
        elif len(names) == 1 or not shared:
            more = f" and {len(names) - 1} more" if names[1:] else ""
            named.append((parent / f"{names[0]}{more}", members))
        else:
            named.append((parent / shared, members))
    short = Counter(path.name for path, _ in named)
    groups: dict[str, list[RunReading]] = {}
    for path, members in named:
        name = path.name if short[path.name] == 1 else f"{path.parent.name}/{path.name}"
        groups[f"{name} ({len(groups) + 1})" if name in groups else name] = members
    return groups


def _rule_warnings(
    groups: dict[str, list[RunReading]], differences: dict[str, list[str]]
) -> Iterator[str]:
    rules = {key: values for key, values in differences.items() if recipe.is_rule(key)}
    folds = [sorted({each.row.fold or 0 for each in members}) for members in groups.values()]
    if any(each != folds[0] for each in folds):
        rules["game.holdout_fold"] = list(map(str, folds))
    if rules:
        listed = "; ".join(
            f"{key} is " + ", ".join(map("{} in {}".format, values, groups))
            for key, values in rules.items()
        )
        yield f"These runs were scored under different rules, so they do not compare: {listed}."


def _group_warnings(groups: dict[str, list[RunReading]]) -> Iterator[str]:
    for name, members in groups.items():
        rows = [each.row for each in members]
        if unfinished := sum(not row.finished for row in rows):
            yield f"In {name}, {unfinished} of {len(rows)} runs have not ended. Leaders stand in."
        if len({(each.row.seed, each.row.fold, each.code) for each in members}) < len(members):
            yield f"In {name}, some runs are copies of each other, so its intervals are too narrow."
        if any(each.config.search.hall_of_fame for each in members):
            yield f"In {name}, a score is a rating within its own run. Compare the unseen scores."
