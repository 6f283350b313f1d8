"""Puts the routes together, with the headers and the refusals that they share."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from functools import partial

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from openevolve_lite.errors import UsageError
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.contest.uploads import UploadRefused
from openevolve_lite.server.web import api, desk, entrant, public
from openevolve_lite.server.web.rendering import page
from openevolve_lite.server.web.sharing import SharedAnswer

_LINGER_SECONDS = 10
_HEADERS = {
    # Even if a text did get through as markup, it could run, style and fetch nothing.
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    # Not `no-referrer`, under which a browser would not name the origin of our own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def contest_site(store: ContestStore, confinement: SandboxSettings) -> ASGIApp:
    app = Starlette(
        routes=[*public.ROUTES, *api.ROUTES, *entrant.ROUTES, *desk.ROUTES],
        exception_handlers={HTTPException: _refuse, UsageError: _refuse},
    )
    app.state.store, app.state.confinement = store, confinement
    app.state.answers = defaultdict(SharedAnswer)
    return partial(_answer, app)


async def _answer(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Adds the headers. After an early refusal, it also discards the rest of the request.

    Otherwise a client or proxy that is still sending gets a broken pipe in place of the refusal.
    """
    has_more = scope["method"] == "POST"

    async def watched_receive() -> Message:
        nonlocal has_more
        message = await receive()
        has_more = message.get("more_body", False)
        return message

    async def careful_send(message: Message) -> None:
        if message["type"] == "http.response.start":
            for name, value in _HEADERS.items():
                MutableHeaders(scope=message).setdefault(name, value)
        elif has_more:
            await send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(_LINGER_SECONDS):
                    while has_more:
                        await watched_receive()
            message = {**message, "body": b""}
        await send(message)

    await app(scope, watched_receive, careful_send)


async def _refuse(request: Request, error: Exception) -> Response:
    status, message, headers = 422, str(error), {}
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, dict(error.headers or {})
    elif isinstance(error, UploadRefused):
        status = error.status
        headers = {"Retry-After": str(error.retry_after)} if error.retry_after else {}
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    return page(request, "refusal.html", status, message=message)
