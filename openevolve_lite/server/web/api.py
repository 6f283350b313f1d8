"""The routes for scripts. Every answer is a JSON object, and a refusal has `error`."""

import asyncio
import json
from dataclasses import asdict

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from openevolve_lite.server.contest import uploads
from openevolve_lite.server.contest.records import Entrant, Upload
from openevolve_lite.server.web import access
from openevolve_lite.server.web.access import store_of
from openevolve_lite.server.web.rendering import board_of, kept

# After a change, the standings wait for the director in so many naps of so many seconds.
_NAPS, _NAP_SECONDS = 100, 0.05


async def post_entry(request: Request) -> Response:
    store, entrant = store_of(request), access.bearer_entrant(request)
    uploads.require_allowed(store, entrant)
    file = await access.file_in(await access.read_form(request, with_file=True))
    upload = await run_in_threadpool(uploads.accept, store, entrant, *file)
    return JSONResponse(_described(upload, entrant), 202, {"Location": "/api/entries"})


def own_entries(request: Request) -> Response:
    entrant = access.bearer_entrant(request)
    versions = [_described(each, entrant) for each in store_of(request).uploads_of(entrant)]
    return JSONResponse({"name": entrant.name, "versions": versions})


async def standings(request: Request) -> Response:
    store = store_of(request)
    wanted = store.revision().field
    for _ in range(_NAPS):
        if store.revision().board_field >= wanted:
            break
        await asyncio.sleep(_NAP_SECONDS)

    def make() -> str:
        with store.transaction(writes=False):
            revision, settings, board = store.revision(), store.settings(), board_of(request)
        # A change that the board does not show yet counts as an entry, so 0 always means final.
        entries = revision.waiting_uploads + (revision.board_field < revision.field)
        answer = {
            "title": settings.title,
            "open": settings.is_open,
            "seed": None if settings.is_open else settings.seed,
            "standings": [asdict(place) for place in board.shown(published=settings.published)],
            "pending": entries + board.missing_pairs,
            "pending_entries": entries,
            "pending_pairs": board.missing_pairs,
        }
        return json.dumps(answer, allow_nan=False)

    return kept(request, make, "application/json")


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
