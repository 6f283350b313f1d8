"""Fills the templates, and shares the answers that are the same for everyone."""

import asyncio
import hashlib
import time
from collections.abc import Callable
from importlib import resources

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from openevolve_lite.report import render
from openevolve_lite.report.render import charts, wording
from openevolve_lite.server.web.access import store_of

# How long an answer waits for the director to take in a change.
_BOARD_SECONDS = 5
# While play goes on, a page may be this far behind it.
_LAG_SECONDS = 4
_environment = Environment(
    # The report's templates draw the standings and the pairs, so both places show them alike.
    loader=ChoiceLoader([PackageLoader(__package__), PackageLoader(render.__name__)]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: wording.visible(value) if type(value) is str else value,
)
_environment.filters["counted"] = wording.counted
_environment.globals["charts"] = charts


def render_page(request: Request, template: str, **data: object) -> str:
    settings = store_of(request).settings()
    common = {"contest": settings, "conditions": settings.conditions, "path": request.url.path}
    return _environment.get_template(template).render(common | data)


def page(request: Request, template: str, status: int = 200, **data: object) -> Response:
    return HTMLResponse(render_page(request, template, **data), status)


class SharedAnswer:
    """One route's answer, made once for each state of the contest, and never on the event loop."""

    def __init__(self) -> None:
        self._state: object = None
        self._body, self._tag = b"", ""
        self._making: asyncio.Task[None] | None = None
        # The settings under which the answer is provisional, and when it was last up to date.
        self._provisional_under: object = None
        self._current_at = 0.0

    async def get(
        self, request: Request, make: Callable[[], str], may_lag: bool
    ) -> tuple[bytes, str]:
        """With `may_lag`, no reader waits for one provisional page to replace another."""
        store = store_of(request)
        revision, settings = store.revision(), store.settings()
        state = (revision, settings.is_open)
        provisional_under = None if revision.is_settled else (settings, settings.is_open)
        can_lag = (
            may_lag
            and provisional_under is not None
            and provisional_under == self._provisional_under
            and time.monotonic() < self._current_at + _LAG_SECONDS
        )

        async def remake() -> None:
            try:
                self._body = (await run_in_threadpool(make)).encode()
                self._tag = f'"{hashlib.sha256(self._body).hexdigest()[:24]}"'
                self._state, self._provisional_under = state, provisional_under
                self._current_at = time.monotonic()
            finally:
                self._making = None

        if state == self._state:
            self._current_at = time.monotonic()
        elif can_lag:
            self._making = self._making or asyncio.create_task(remake())
        else:
            if self._making:  # It may have begun before this state.
                await asyncio.shield(self._making)
            if state != self._state:
                self._making = self._making or asyncio.create_task(remake())
                await asyncio.shield(self._making)
        return self._body, self._tag


async def shared(
    request: Request, make: Callable[[], str], media_type: str = "text/html"
) -> Response:
    """For a route whose answer depends on the contest alone. A browser that has it gets a 304."""
    answer: SharedAnswer = request.app.state.answers[request.scope["endpoint"]]
    body, tag = await answer.get(request, make, may_lag=media_type == "text/html")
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


def download(content: str | bytes, filename: str, media_type: str) -> Response:
    """`filename` is always one of ours, never a visitor's."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(content, headers=headers, media_type=media_type)


def asset(package: str, name: str) -> str:
    return (resources.files(f"openevolve_lite.{package}") / "templates" / name).read_text("utf-8")
