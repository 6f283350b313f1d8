"""Waits for a coroutine, also in a notebook, where an event loop is already running."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

Result = TypeVar("Result")


def wait_for(work: Coroutine[Any, Any, Result]) -> Result:
    """An interrupt cancels the work, and is raised once that has cleaned up."""
    if not _loop_is_running():
        return asyncio.run(work)
    begun: Future[asyncio.Task[Result]] = Future()

    async def watched() -> Result:
        task = asyncio.create_task(work)
        begun.set_result(task)
        return await task

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(asyncio.run, watched())
        try:
            return outcome.result()
        except KeyboardInterrupt:
            task = begun.result()
            with suppress(RuntimeError):  # It has just ended, and its loop is closed.
                task.get_loop().call_soon_threadsafe(task.cancel)
            raise


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
