"""The pages that are the same for everyone: standings, the head-to-head map and the rules."""

from functools import partial

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from openevolve_lite.ipd.arena.results import FORFEITS_TO_DISQUALIFY
from openevolve_lite.report.render.pages import asset, live_script
from openevolve_lite.server.contest.board import stored_board
from openevolve_lite.server.contest.play import PARTNERS
from openevolve_lite.server.contest.starters import STARTERS
from openevolve_lite.server.web.access import store_of
from openevolve_lite.server.web.rendering import download, page, render_page
from openevolve_lite.server.web.sharing import shared


async def board_page(template: str, request: Request) -> Response:
    store = store_of(request)
    return await shared(request, lambda: render_page(request, template, board=stored_board(store)))


async def rules(request: Request) -> Response:
    address = (store_of(request).settings().url or str(request.base_url)).rstrip("/")
    return page(
        request,
        "rules.html",
        starters=STARTERS,
        partners=PARTNERS,
        forfeits=FORFEITS_TO_DISQUALIFY,
        address=address,
        memory_mb=request.app.state.confinement.memory_mb,
    )


async def starter(request: Request) -> Response:
    if (name := request.path_params["name"]) not in STARTERS:
        raise HTTPException(404)
    return download(STARTERS[name].code, name, "text/plain")


async def extended(media_type: str, name: str, base: str, request: Request) -> Response:
    """A stylesheet or a script: the report's, and then the site's own."""
    return await shared(request, lambda: f"{base}{render_page(request, name)}", media_type)


ROUTES = [
    Route("/", partial(board_page, "standings.html")),
    Route("/map", partial(board_page, "map.html")),
    Route("/rules", rules),
    Route("/starters/{name}", starter),
    Route("/site.css", partial(extended, "text/css", "site.css", asset("report.css"))),
    Route("/site.js", partial(extended, "text/javascript", "site.js", live_script())),
]
