"""A run's page, from its store."""

from collections import defaultdict
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from openevolve_lite.config import Config
from openevolve_lite.report.gather.ancestry import Ancestry
from openevolve_lite.report.gather.attempts import gather_failures, gather_other_replies
from openevolve_lite.report.gather.winner import gather_winner
from openevolve_lite.report.render.run import ArchiveMap, Resident, RunPage, Stage
from openevolve_lite.search import history
from openevolve_lite.search.selection.archive import features
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.settings import DatabaseSettings
from openevolve_lite.search.store import is_running, opened

MAX_BINS = 30


def gather_run(folder: Path, patience: float = 0, refresh: int | None = None) -> RunPage:
    """`patience` is the seconds for each part that the winner has to play matches for."""
    if (going := is_running(folder)) and refresh:
        # A served page is made again and again, and should leave the cores to the search.
        patience = 0
    with opened(folder) as store, store.snapshot():
        config = Config.model_validate(store.fact("config"))
        population = history.load_population(store, config)
        best, state = population.best, population.state
        ancestry = Ancestry(store, best)
        line = set(ancestry.line_to(best.id) if best else ())
        return RunPage(
            folder=folder.resolve(),
            written=datetime.now().astimezone(),
            stage="going" if going else _stage_at_rest(ancestry),
            refresh=refresh,
            steps=state.committed,
            iterations=state.iterations,
            max_iterations=config.max_iterations,
            evaluations=store.total("attempts"),
            sandboxed=config.sandbox.enabled,
            sandbox_gaps=store.fact("sandbox_gaps") or [],
            winner=gather_winner(ancestry, config, best, patience) if best else None,
            islands=_islands(ancestry, population),
            archive=_archive(population, config.database),
            accounts=ancestry.accounts(line),
            other_replies=gather_other_replies(ancestry, line),
            failures=gather_failures(ancestry),
            settings=_settings(ancestry, config),
        )


def _stage_at_rest(ancestry: Ancestry) -> Stage:
    store, question = ancestry.store, ancestry.store.open_question()
    # A run may be closed while a question is open. Only a failed reply to that one reopens it.
    if history.final_summary(store) and not (question and question.error):
        return "finished"
    latest = store.state().iterations
    told = any(
        it.mutator == "external" and it.iteration == latest for it in ancestry.steps.values()
    )
    return "waiting" if question or told else "stopped"


def _islands(ancestry: Ancestry, population: Population) -> dict[int, list[tuple[int, float]]]:
    islands = defaultdict(list)
    for row in ancestry.steps.values():
        # Scores from before the evaluator changed would be on another scale.
        if row.leader_score is not None and row.id >= population.state.rescored_at:
            islands[row.island].append((row.iteration, row.leader_score))
    # A migrant may have taken the lead since the island's last step.
    for island, score in enumerate(population.island_scores):
        if score is not None:
            islands[island].append((population.state.iterations, score))
    return dict(sorted(islands.items()))


def _archive(population: Population, settings: DatabaseSettings) -> ArchiveMap:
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
    return ArchiveMap(bool(configured), (x, y), sizes, list(residents.values()))


def _settings(ancestry: Ancestry, config: Config) -> dict[str, str]:
    settings = {
        "Random seed": str(config.random_seed),
        "Islands": str(len(ancestry.store.state().islands)),
        "Evaluator": Path(config.evaluator.file or "").name,
    }
    if any(call.served_by for calls in ancestry.calls.values() for call in calls):
        # The host alone: the rest of an address may hold a secret.
        settings["Latest endpoint"] = urlsplit(config.llm.api_base or "").hostname or "default"
    return settings | dict(ancestry.store.fact("versions"))
