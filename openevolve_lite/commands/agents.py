"""What `ask`, `tell` and `try` do."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from openevolve_lite import scratch
from openevolve_lite.blocking import wait_for
from openevolve_lite.commands import runs
from openevolve_lite.errors import UsageError
from openevolve_lite.llm.failures import excuse_in
from openevolve_lite.search import store
from openevolve_lite.search.mutators.llm.verdict import Verdict
from openevolve_lite.search.running.external import Session, Standing, Trace
from openevolve_lite.search.running.observer import Observer
from openevolve_lite.search.running.start import Crew
from openevolve_lite.search.steps import Question

_MARKS_A_REPLY = re.compile(r"^(```|<{4,9} ?SEARCH)", re.MULTILINE)


def ask(folder: Path, observer: Observer, workers: int) -> Question:
    """The prompt that the run is waiting on."""
    with _session(folder, observer, workers) as session:
        return wait_for(session.ask())


def tell(
    folder: Path,
    reply: str,
    author: str,
    announce: Callable[[Verdict, Standing], None],
    observer: Observer,
    workers: int,
) -> Standing:
    if excuse := excuse_in(reply):
        raise UsageError(
            f'"{excuse}" is a notice from a service, and no reply. The prompt stays open.'
        )
    with _session(folder, observer, workers) as session:
        standing = wait_for(session.tell(reply, author, announce))
    runs.refresh_report(folder)
    return standing


def rehearse(
    folder: Path, draft: str, suffix: str, cases: Sequence[str], observer: Observer, workers: int
) -> tuple[Verdict, list[Trace]]:
    """Score a reply, or a file of the run's own language as it is, on a copy of the run."""
    with scratch.folder() as parent:
        store.copied(folder, parent / "run")
        with _session(parent / "run", observer, workers) as session:
            is_own = suffix.lower() == session.store.fact("evaluator")["suffix"]
            is_program = is_own and not _MARKS_A_REPLY.search(draft)
            return wait_for(session.rehearse(draft, is_program, cases))


@contextmanager
def _session(folder: Path, observer: Observer, workers: int) -> Iterator[Session]:
    config = runs.stored_config(folder)
    with store.locked(folder) as database:
        yield Session(folder, database, config, observer, Crew(workers))
