"""A limit on calls in flight that can be lowered while they run."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Slots:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._free = asyncio.Semaphore(limit)
        # Slots beyond a lowered limit, which are dropped as calls let go of them.
        self._excess = 0

    def lower(self, limit: int) -> None:
        self._excess += max(0, self.limit - limit)
        self.limit = min(self.limit, limit)

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[int]:
        """Gives the most calls that can be in flight during this one, itself included."""
        await self._free.acquire()
        while self._excess:
            self._excess -= 1
            await self._free.acquire()
        try:
            yield self.limit
        finally:
            self._free.release()
