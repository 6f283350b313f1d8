import asyncio
import itertools
from types import SimpleNamespace

from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.web import sharing


def test_under_play_a_page_is_made_seldom_and_nobody_waits_for_it(tmp_path, monkeypatch):
    store, clock = ContestStore(tmp_path, "create"), SimpleNamespace()
    answer, count = sharing.SharedAnswer(), itertools.count(1)
    monkeypatch.setattr(sharing, "time", clock)

    async def read(second, missing_pairs):
        """The number of the page that a reader gets, just after a new board."""
        clock.monotonic = lambda: second
        store.save_board("", store.revision().field, missing_pairs)
        await answer.update(store, lambda: str(next(count)), may_lag=True)
        body = answer.body
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
        return int(body)

    async def readings():
        return [await read(*each) for each in ((0, 9), (1, 8), (3, 7), (4, 6), (9, 5), (9, 0))]

    # The third reader has the next page made. One that is too old, or final, is waited for.
    assert asyncio.run(readings()) == [1, 1, 1, 2, 3, 4]
