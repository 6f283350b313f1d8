"""The answers that are the same for everyone, kept ready so that play does not slow them."""

import asyncio
import hashlib
import time
from collections.abc import Callable
from typing import NamedTuple, Self

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from openevolve_lite.server.contest.records import Revision
from openevolve_lite.server.contest.settings import ContestSettings
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.web.access import store_of

# How long an answer waits for the director to take in a change.
_BOARD_SECONDS = 5
# While play goes on, a page may be this far behind it. A new one is begun at half that age.
_LAG_SECONDS = 4


class _State(NamedTuple):
    """All that a shared answer depends on."""

    revision: Revision
    settings: ContestSettings
    is_open: bool

    @classmethod
    def of(cls, store: ContestStore) -> Self:
        settings = store.settings()
        return cls(store.revision(), settings, settings.is_open)

    def only_advances(self, earlier: Self) -> bool:
        """Whether play has merely gone on, from one provisional state to another."""
        is_settled = self.revision.is_settled or earlier.revision.is_settled
        return not is_settled and self[1:] == earlier[1:]


class SharedAnswer:
    """One route's answer, made once for each state of the contest, and never on the event loop."""

    def __init__(self) -> None:
        self.body, self.tag = b"", ""
        self._state: _State | None = None
        self._current_at = 0.0
        self._making: asyncio.Task[None] | None = None

    async def update(self, store: ContestStore, make: Callable[[], str], may_lag: bool) -> None:
        """With `may_lag`, no reader waits for one provisional page to replace another."""
        state, age = _State.of(store), time.monotonic() - self._current_at
        advances = self._state and self._state != state and state.only_advances(self._state)
        if may_lag and advances and age < _LAG_SECONDS:
            if age > _LAG_SECONDS / 2:
                self._start(store, make)
            return
        # Twice, because an answer that is being made may have begun before this state.
        for _ in range(2):
            if self._state != state:
                await asyncio.shield(self._start(store, make))
        self._current_at = time.monotonic()

    def _start(self, store: ContestStore, make: Callable[[], str]) -> asyncio.Task[None]:
        def answer() -> tuple[_State, bytes]:
            with store.snapshot():
                return _State.of(store), make().encode()

        async def keep() -> None:
            self._state, self.body = await run_in_threadpool(answer)
            self.tag = f'"{hashlib.sha256(self.body).hexdigest()[:24]}"'
            self._current_at = time.monotonic()

        if not self._making or self._making.done():
            self._making = asyncio.create_task(keep())
        return self._making


async def shared(
    request: Request, make: Callable[[], str], media_type: str = "text/html"
) -> Response:
    """For a route whose answer depends on the contest alone. A browser that has it gets a 304."""
    answer: SharedAnswer = request.app.state.answers[request.scope["endpoint"]]
    await answer.update(store_of(request), make, may_lag=media_type == "text/html")
    headers = {"ETag": answer.tag, "Cache-Control": "no-cache"}
    # A proxy that compresses puts W/ in front of the tag, and a cache may list several.
    if answer.tag in (known := request.headers.get("if-none-match", "")) or known == "*":
        return Response(status_code=304, headers=headers)
    return Response(answer.body, headers=headers, media_type=media_type)


async def until(done: Callable[[], bool], seconds: float) -> None:
    """The director is another process, so the only way to hear from it is to look again."""
    give_up = time.monotonic() + seconds
    while not done() and time.monotonic() < give_up:
        await asyncio.sleep(0.05)


async def board_caught_up(request: Request) -> None:
    store = store_of(request)
    wanted = store.revision().field
    await until(lambda: store.revision().board_field >= wanted, _BOARD_SECONDS)
