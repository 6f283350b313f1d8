"""Which rounds are in use when.

Selecting on one seed fits its luck. So the search starts with one round, while gains are large,
adds more until it has `evaluator.seeds`, and then keeps swapping the oldest for a new one.
"""

from openevolve_lite.search.settings import EvaluatorSettings

OPENING_PACE = 2


def open_rounds(settings: EvaluatorSettings, iteration: int) -> range:
    if not settings.seed_interval:
        return range(settings.seeds)
    opening = min(settings.seeds - 1, OPENING_PACE * iteration // settings.seed_interval)
    later = iteration - opening * settings.seed_interval // OPENING_PACE
    newest = opening + later // settings.seed_interval
    return range(max(0, newest - settings.seeds + 1), newest + 1)
