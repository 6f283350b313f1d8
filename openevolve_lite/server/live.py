"""A run's report as a site that keeps up with the search. It only reads the run."""

import threading
import time
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.report.gather import run_report

REFRESH_SECONDS = 5
# A page is kept for so many times what it took to make, which leaves the cores to the search.
_REST = 4
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}


def live_site(folder: Path, hosts: list[str]) -> Starlette:
    """Answers only to the names in `hosts`: another site must not read it under its own name."""
    lock = threading.Lock()
    page, stale_at = run_report(folder, REFRESH_SECONDS), 0.0

    def report(_: Request) -> Response:
        nonlocal page, stale_at
        with lock:
            if (began := time.monotonic()) >= stale_at:
                try:
                    page = run_report(folder, REFRESH_SECONDS)
                except (UsageError, WorkError) as error:
                    retry = {"Refresh": str(REFRESH_SECONDS)}
                    return PlainTextResponse(str(error), 503, _HEADERS | retry)
                ended = time.monotonic()
                stale_at = ended + min(_REST * (ended - began), 6 * REFRESH_SECONDS)
            return HTMLResponse(page, headers=_HEADERS)

    middleware = [Middleware(TrustedHostMiddleware, allowed_hosts=hosts)]
    return Starlette(routes=[Route("/", report)], middleware=middleware)
