"""The pages that are the same for everyone: standings, the head-to-head map and the rules."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from openevolve_lite.ipd.arena.results import FORFEITS_TO_DISQUALIFY
from openevolve_lite.server.contest.play import PARTNERS
from openevolve_lite.server.contest.starters import STARTERS
from openevolve_lite.server.web.access import store_of
from openevolve_lite.server.web.rendering import (
    asset,
    board_of,
    cached,
    download,
    page,
    render_page,
)


async def standings(request: Request) -> Response:
    def make() -> str:
        store, board = store_of(request), board_of(request)
        places = board.shown(published=store.settings().published)
        waiting = store.revision().waiting_uploads
        return render_page(request, "standings.html", board=board, places=places, waiting=waiting)

    return cached(request, make)


def head_to_head(request: Request) -> Response:
    return cached(request, lambda: render_page(request, "map.html", board=board_of(request)))


async def rules(request: Request) -> Response:
    address = (store_of(request).settings().url or str(request.base_url)).rstrip("/")
    return page(
        request,
        "rules.html",
        starters=STARTERS,
        partners=PARTNERS,
        forfeits=FORFEITS_TO_DISQUALIFY,
        address=address,
        memory_mb=request.app.state.memory_mb,
    )


async def starter(request: Request) -> Response:
    if (name := request.path_params["name"]) not in STARTERS:
        raise HTTPException(404)
    return download(STARTERS[name].code, name, "text/plain")


async def style(request: Request) -> Response:
    sheets = (("report.render", "report.css"), ("server.web", "site.css"))
    return cached(request, lambda: "".join(asset(*sheet) for sheet in sheets), "text/css")


async def script(request: Request) -> Response:
    return cached(request, lambda: asset("server.web", "site.js"), "text/javascript")


ROUTES = [
    Route("/", standings),
    Route("/map", head_to_head),
    Route("/rules", rules),
    Route("/starters/{name}", starter),
    Route("/site.css", style),
    Route("/site.js", script),
]
