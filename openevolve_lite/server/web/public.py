"""The pages that are the same for everyone: standings, the head-to-head map and the rules."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from openevolve_lite.ipd.arena.results import FORFEITS_TO_DISQUALIFY
from openevolve_lite.report.render import live_script
from openevolve_lite.server.contest.board import stored_standings
from openevolve_lite.server.contest.play import PARTNERS
from openevolve_lite.server.contest.starters import STARTERS
from openevolve_lite.server.web.access import store_of
from openevolve_lite.server.web.rendering import asset, download, page, render_page
from openevolve_lite.server.web.sharing import shared


async def standings(request: Request) -> Response:
    return await _board_page(request, "standings.html")


async def head_to_head(request: Request) -> Response:
    return await _board_page(request, "map.html")


async def _board_page(request: Request, template: str) -> Response:
    def make() -> str:
        return render_page(request, template, standings=stored_standings(store_of(request)))

    return await shared(request, make)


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


async def style(request: Request) -> Response:
    sheets = (("report.render", "report.css"), ("server.web", "site.css"))
    return await shared(request, lambda: "".join(asset(*sheet) for sheet in sheets), "text/css")


async def script(request: Request) -> Response:
    own = asset("server.web", "site.js")
    return await shared(request, lambda: f"{live_script()}{own}", "text/javascript")


ROUTES = [
    Route("/", standings),
    Route("/map", head_to_head),
    Route("/rules", rules),
    Route("/starters/{name}", starter),
    Route("/site.css", style),
    Route("/site.js", script),
]
