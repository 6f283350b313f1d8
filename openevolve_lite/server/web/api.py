"""The routes for scripts. Every answer is a JSON object, and a refusal has `error`."""

import json
from dataclasses import asdict

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from openevolve_lite.server.contest import uploads
from openevolve_lite.server.contest.board import stored_board
from openevolve_lite.server.contest.records import Entrant
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.web import access
from openevolve_lite.server.web.access import ENTRANT, store_of
from openevolve_lite.server.web.sharing import board_caught_up, shared, until

# How long `?wait` holds the answer to an upload for its trial.
_TRIAL_SECONDS = 60


async def post_entry(request: Request) -> Response:
    store, entrant = store_of(request), access.bearer_entrant(request)
    uploads.require_allowed(store, entrant)
    file = (await access.read_form(request, ENTRANT)).required_file()
    upload = await run_in_threadpool(uploads.accept, store, entrant, *file)
    if "wait" in request.query_params:
        await until(lambda: store.upload(upload.id) != upload, _TRIAL_SECONDS)
    versions = await run_in_threadpool(_versions, store, entrant)
    return JSONResponse(versions[upload.version - 1], 202, {"Location": "/api/entries"})


def own_entries(request: Request) -> Response:
    entrant = access.bearer_entrant(request)
    return JSONResponse({"name": entrant.name, "versions": _versions(store_of(request), entrant)})


async def standings(request: Request) -> Response:
    store = store_of(request)

    def make() -> str:
        settings, board = store.settings(), stored_board(store)
        answer = {
            "title": settings.title,
            "open": settings.is_open,
            "seed": settings.seed if settings.published else None,
            "standings": [asdict(row) for row in board.rows(with_errors=settings.published)],
            "pending": board.pending,
            "pending_entries": board.pending_entries,
            "pending_pairs": board.pending_pairs,
        }
        return json.dumps(answer, allow_nan=False)

    await board_caught_up(request)
    return await shared(request, make, "application/json")


def _versions(store: ContestStore, entrant: Entrant) -> list[dict[str, object]]:
    with store.snapshot():
        entrant, versions = store.entrant(entrant.id) or entrant, store.uploads_of(entrant)
        row = stored_board(store).row_of(entrant)
    fault = row.disqualified if row else None
    return [
        {
            "version": each.version,
            "file": each.filename,
            "state": each.state,
            "playing": each.id == entrant.playing and not fault,
            "disqualified": fault if each.id == entrant.playing else None,
            "trial_score": each.trial and each.trial.score,
            "trial_error": each.trial and each.trial.error,
        }
        for each in versions
    ]


ROUTES = [
    Route("/api/entries", post_entry, methods=["POST"]),
    Route("/api/entries", own_entries),
    Route("/api/standings", standings),
]
