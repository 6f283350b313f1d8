"""The routes for scripts. Every answer is a JSON object, and a refusal has `error`."""

import asyncio
import json
import time
from collections.abc import Callable
from dataclasses import asdict

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from openevolve_lite.server.contest import uploads
from openevolve_lite.server.contest.records import Entrant, Upload
from openevolve_lite.server.web import access
from openevolve_lite.server.web.access import store_of
from openevolve_lite.server.web.rendering import board_of, cached

# How long `?wait` holds the answer to an upload for its trial.
_TRIAL_SECONDS = 60
# How long the standings wait for the director to take in a change.
_BOARD_SECONDS = 5


async def post_entry(request: Request) -> Response:
    store, entrant = store_of(request), access.bearer_entrant(request)
    uploads.require_allowed(store, entrant)
    file = await access.file_in(await access.read_form(request, with_file=True))
    upload = await run_in_threadpool(uploads.accept, store, entrant, *file)
    if "wait" in request.query_params:
        waiting = upload
        await _until(lambda: store.upload(waiting.id) != waiting, _TRIAL_SECONDS)
        upload, entrant = store.upload(upload.id) or upload, store.entrant(entrant.id) or entrant
    return JSONResponse(_described(upload, entrant), 202, {"Location": "/api/entries"})


def own_entries(request: Request) -> Response:
    entrant = access.bearer_entrant(request)
    versions = [_described(each, entrant) for each in store_of(request).uploads_of(entrant)]
    return JSONResponse({"name": entrant.name, "versions": versions})


async def standings(request: Request) -> Response:
    store = store_of(request)
    wanted = store.revision().field
    await _until(lambda: store.revision().board_field >= wanted, _BOARD_SECONDS)

    def make() -> str:
        with store.transaction(writes=False):
            revision, settings, board = store.revision(), store.settings(), board_of(request)
        # A change that the board does not show yet counts as an entry, so 0 always means final.
        entries = revision.waiting_uploads + (revision.board_field < revision.field)
        answer = {
            "title": settings.title,
            "open": settings.is_open,
            "seed": settings.seed if settings.published else None,
            "standings": [asdict(place) for place in board.shown(published=settings.published)],
            "pending": entries + board.missing_pairs,
            "pending_entries": entries,
            "pending_pairs": board.missing_pairs,
        }
        return json.dumps(answer, allow_nan=False)

    return cached(request, make, "application/json")


async def _until(done: Callable[[], bool], seconds: float) -> None:
    """The director is another process, so the only way to hear from it is to look again."""
    give_up = time.monotonic() + seconds
    while not done() and time.monotonic() < give_up:
        await asyncio.sleep(0.05)


def _described(upload: Upload, entrant: Entrant) -> dict[str, object]:
    return {
        "version": upload.version,
        "file": upload.filename,
        "state": upload.state,
        "playing": upload.id == entrant.playing,
        "trial_score": upload.trial and upload.trial.score,
        "trial_error": upload.trial and upload.trial.error,
    }


ROUTES = [
    Route("/api/entries", post_entry, methods=["POST"]),
    Route("/api/entries", own_entries),
    Route("/api/standings", standings),
]
