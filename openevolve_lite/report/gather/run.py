"""A run's page, from its store."""

from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

from openevolve_lite.config import Config
from openevolve_lite.report.gather.ancestry import Ancestry
from openevolve_lite.report.gather.winner import gather_winner
from openevolve_lite.report.render.run import Archive, Failure, Resident, Run
from openevolve_lite.search import history
from openevolve_lite.search.selection.archive import features
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.settings import DatabaseSettings
from openevolve_lite.search.store import Store, opened

MAX_BINS = 30


def gather_run(folder: Path, play: bool = True) -> Run:
    with opened(folder) as store, store.snapshot():
        config = Config.model_validate(store.fact("config"))
        population, ancestry = history.load_population(store, config), Ancestry(store)
        best = population.best
        line = ancestry.line_to(best.id) if best else []
        [[evaluations]] = store.query("SELECT total(attempts) FROM steps")
        return Run(
            name=folder.resolve().name,
            steps=population.state.committed,
            iterations=population.state.iterations,
            evaluations=int(evaluations),
            sandboxed=config.sandbox.enabled,
            winner=gather_winner(store, config, best, ancestry.lineage(line)) if best else None,
            islands=_islands(store, population),
            archive=_archive(population, config.database),
            work=ancestry.work(line),
            failures=_failures(store),
            settings=_settings(store, config),
        )


def _islands(store: Store, population: Population) -> dict[int, list[tuple[int, float]]]:
    islands = defaultdict(list)
    for island, iteration, score in store.query(
        "SELECT island, iteration, leader_score FROM steps WHERE leader NOT NULL ORDER BY id"
    ):
        islands[island].append((iteration, score))
    # A migrant may have taken the lead since the island's last step.
    for island, score in enumerate(history.island_scores(population)):
        if score is not None:
            islands[island].append((population.state.iterations, score))
    return dict(sorted(islands.items()))


def _archive(population: Population, settings: DatabaseSettings) -> Archive:
    configured = settings.feature_dimensions
    x, y, *_ = dict.fromkeys((*(configured or ["complexity"]), "score", "complexity"))
    bins = settings.feature_bins
    if isinstance(bins, dict):
        bins = (bins.get(x, 10), bins.get(y, 10))
    columns, rows, *_ = (bins, bins) if isinstance(bins, int) else (*bins, *bins, 10, 10)
    residents = {}
    for island in population.state.islands:
        ranked = population.ranked(island)
        for each in ranked:
            residents[each.id] = Resident(each.id, each.mean, *features(each, ranked, (x, y)))
    sizes = (min(columns, MAX_BINS), min(rows, MAX_BINS))
    return Archive(bool(configured), (x, y), sizes, list(residents.values()))


def _failures(store: Store) -> list[Failure]:
    # Beside max(), SQLite takes the other columns from the row that has the maximum.
    rows = store.query("""
        SELECT error_kind, count(*), max(id), error FROM steps WHERE error_kind NOT NULL
        GROUP BY 1 ORDER BY 2 DESC, 1
    """)
    return [Failure(*row) for row in rows]


def _settings(store: Store, config: Config) -> dict[str, str]:
    settings = {
        "Random seed": str(config.random_seed),
        "Islands": str(len(store.state().islands)),
        "Evaluator": Path(config.evaluator.file or "").name,
    }
    if store.query("SELECT 1 FROM calls WHERE served_by != ''").fetchone():
        # The host alone: the rest of an address may hold a secret.
        settings["Latest endpoint"] = urlsplit(config.llm.api_base or "").hostname or "default"
    return settings | dict(store.fact("versions"))
