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
# While play goes on, a page may be this far behind it.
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


class _Answer(NamedTuple):
    state: _State
    body: bytes
    tag: str


class SharedAnswer:
    """One route's answer, made once for each state of the contest, and never on the event loop."""

    def __init__(self) -> None:
        self._last: _Answer | None = None
        self._current_at = 0.0
        self._making: asyncio.Task[_Answer] | None = None

    async def get(self, store: ContestStore, make: Callable[[], str], may_lag: bool) -> _Answer:
        """With `may_lag`, no reader waits for one provisional page to replace another."""
        state, now = _State.of(store), time.monotonic()
        if last := self._last:
            if last.state == state:
                self._current_at = now
                return last
            is_recent = now < self._current_at + _LAG_SECONDS
            if may_lag and is_recent and state.only_advances(last.state):
                self._start(store, make)
                return last
        # One that is being made may have begun before this state.
        if self._making and (made := await asyncio.shield(self._making)).state == state:
            return made
        return await asyncio.shield(self._start(store, make))

    def _start(self, store: ContestStore, make: Callable[[], str]) -> asyncio.Task[_Answer]:
        def answer() -> _Answer:
            with store.snapshot():
                state, body = _State.of(store), make().encode()
            return _Answer(state, body, f'"{hashlib.sha256(body).hexdigest()[:24]}"')

        async def keep() -> _Answer:
            try:
                self._last, self._current_at = await run_in_threadpool(answer), time.monotonic()
                return self._last
            finally:
                self._making = None

        self._making = self._making or asyncio.create_task(keep())
        return self._making


async def shared(
    request: Request, make: Callable[[], str], media_type: str = "text/html"
) -> Response:
    """For a route whose answer depends on the contest alone. A browser that has it gets a 304."""
    answer: SharedAnswer = request.app.state.answers[request.scope["endpoint"]]
    _, body, tag = await answer.get(store_of(request), make, may_lag=media_type == "text/html")
    headers = {"ETag": tag, "Cache-Control": "no-cache"}
    # A proxy that compresses puts W/ in front of the tag, and a cache may list several.
    if tag in (known := request.headers.get("if-none-match", "")) or known == "*":
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers, media_type=media_type)


async def until(done: Callable[[], bool], seconds: float) -> None:
    """The director is another process, so the only way to hear from it is to look again."""
    give_up = time.monotonic() + seconds
    while not done() and time.monotonic() < give_up:
        await asyncio.sleep(0.05)


async def board_caught_up(request: Request) -> None:
    store = store_of(request)
    wanted = store.revision().field
    await until(lambda: store.revision().board_field >= wanted, _BOARD_SECONDS)
