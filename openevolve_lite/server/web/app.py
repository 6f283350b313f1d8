"""Puts the routes together, with the headers and the refusals that they share."""

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from openevolve_lite.errors import UsageError
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.contest.uploads import UploadRefused
from openevolve_lite.server.web import api, desk, entrant, public
from openevolve_lite.server.web.rendering import page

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


def contest_site(store: ContestStore, memory_mb: int) -> ASGIApp:
    """`memory_mb` is the sandbox's limit, for the rules page."""
    app = Starlette(
        routes=[*public.ROUTES, *api.ROUTES, *entrant.ROUTES, *desk.ROUTES],
        exception_handlers={HTTPException: _refuse, UsageError: _refuse},
    )
    app.state.store, app.state.memory_mb, app.state.cache = store, memory_mb, {}

    async def with_headers(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, send_with_headers)

    return with_headers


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
