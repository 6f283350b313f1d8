"""What a run's first results, or a string of failures, show to be wrong with a project."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from openevolve_lite.errors import WorkError
from openevolve_lite.search.evaluating import results
from openevolve_lite.search.steps import Outcome


def check_initial(outcomes: Sequence[Outcome], notice: Callable[[str], None]) -> None:
    """Called before anything is committed, so that a mended evaluator gets to score them again."""
    if not any(each.evaluations for each in outcomes):
        reasons = "".join(f"\n{each.detail}: {each.error_kind}: {each.error}" for each in outcomes)
        raise WorkError(f"No initial program could be scored.{reasons}")
    for text in dict.fromkeys(text for each in outcomes for text in _remarks(each)):
        notice(text)


def why_all_failed(outcomes: Sequence[Outcome]) -> str:
    kinds = Counter(each.error_kind for each in outcomes).most_common()
    return (
        f"Every reply failed, {len(outcomes)} in a row "
        f"({', '.join(f'{count} {kind}' for kind, count in kinds)}). "
        f"The latest: {outcomes[-1].error}\n"
        "The report shows each reply. Try another model, or mend the prompt or the evaluator."
    )


def _remarks(initial: Outcome) -> Iterator[str]:
    if initial.error:
        yield f"The initial program {initial.detail} failed: {initial.error}"
    for result in (each.result for each in initial.evaluations):
        if complaint := results.complaint(result):
            yield f"The evaluator says of the initial program {initial.detail}: {complaint}"
        if results.DENIAL in result.artifacts:
            yield str(result.artifacts[results.DENIAL])
