"""Replays requests against a small cache. The score is the share that it serves."""

import random
import runpy

from openevolve.evaluation_result import EvaluationResult

CAPACITY = 120
ITEMS = 150


def requests(count, seed):
    """A few items are popular, and now and then a scan reads items that never return."""
    rng = random.Random(seed)
    popular = rng.choices(range(ITEMS), [1 / (rank + 1) for rank in range(ITEMS)], k=count)
    return [ITEMS + now if now % 200 < 30 else item for now, item in enumerate(popular)]


def size_of(item):
    return 1 + item * 7 % 12


def replay(program_path, count, seed):
    worth = runpy.run_path(program_path)["worth"]
    cache, served, dropped = {}, 0, 0
    for now, item in enumerate(requests(count, seed)):
        hits = cache.pop(item)[1] + 1 if item in cache else 0
        served += hits > 0
        while sum(map(size_of, cache)) + size_of(item) > CAPACITY:
            worths = {
                each: worth(now - used, uses, size_of(each)) for each, (used, uses) in cache.items()
            }
            del cache[min(worths, key=worths.get)]
            dropped += 1
        cache[item] = (now, hits)
    return EvaluationResult(
        metrics={"combined_score": served / count, "drop_rate": dropped / count},
        artifacts={"last_contents": f"by popularity, from 0: {sorted(cache)}"},
    )


def evaluate(program_path):
    return replay(program_path, 3000, seed=2)


def evaluate_stage1(program_path):
    """A short replay, so that a poor policy is spared the long one."""
    return {"combined_score": replay(program_path, 400, seed=1).metrics["combined_score"] / 2}


def evaluate_stage2(program_path):
    return evaluate(program_path)
