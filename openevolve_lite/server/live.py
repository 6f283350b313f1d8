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
# A page is reused for this many times as long as it took to make, so readers share its cost.
_REUSE = 4
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}


def live_site(folder: Path, hosts: list[str]) -> Starlette:
    """Answers only to the names in `hosts`, so that DNS rebinding cannot expose the run."""
    lock = threading.Lock()
    page, stale_at = run_report(folder, REFRESH_SECONDS, patience=0), 0.0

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
                stale_at = ended + min(_REUSE * (ended - began), REFRESH_SECONDS)
            return HTMLResponse(page, headers=_HEADERS)

    middleware = [Middleware(TrustedHostMiddleware, allowed_hosts=hosts)]
    return Starlette(routes=[Route("/", report)], middleware=middleware)
