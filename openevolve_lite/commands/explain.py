"""What `explain` does."""

from collections.abc import Callable

from openevolve_lite.commands import runs
from openevolve_lite.commands.scoring import Notify, Subject
from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.explaining.explain import explain
from openevolve_lite.ipd.explaining.findings import Explanation
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.report.gather import write_run_report
from openevolve_lite.search import store


def explain_subject(
    subject: Subject, seed: int, advance: Callable[[int, int], None], notify: Notify
) -> Explanation:
    """A run keeps the findings and shows them in its report, if they are from its own game."""
    if notice := field_of(subject.config.setup).notice:
        notify(notice)
    found = explain(subject.entry, subject.config.setup, seed, advance=advance)
    if subject.run and subject.config.game != runs.stored_config(subject.run).game:
        notify("The game is not the run's own, so the run and its report stay as they are.")
    elif subject.run:
        code = subject.entry.content.decode()
        try:
            with store.opened(subject.run, write=True) as database:
                database.set_facts(explanation=found.model_dump() | {"code": code})
            write_run_report(subject.run)
        except (UsageError, WorkError) as error:
            notify(f"The run's report does not show this explanation. {error}")
    return found
