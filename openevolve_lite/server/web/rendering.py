"""Fills the templates, and caches the pages that are the same for everyone."""

import functools
import hashlib
from collections.abc import Callable
from importlib import resources

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from openevolve_lite.report import render
from openevolve_lite.report.render import charts, wording
from openevolve_lite.server.contest.board import Board
from openevolve_lite.server.contest.settings import local_time
from openevolve_lite.server.web.access import store_of

_environment = Environment(
    # The report's templates draw the standings and the pairs, so both places show them alike.
    loader=ChoiceLoader([PackageLoader(__package__), PackageLoader(render.__name__)]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: wording.visible(value) if type(value) is str else value,
)
_environment.filters |= {"counted": wording.counted, "local_time": local_time}
_environment.globals["charts"] = charts
_read_board = functools.lru_cache(1)(Board.model_validate_json)


def board_of(request: Request) -> Board:
    """The standings as the director last stored them."""
    return _read_board(store_of(request).board())


def render_page(request: Request, template: str, **data: object) -> str:
    settings = store_of(request).settings()
    shared = {"contest": settings, "conditions": settings.conditions, "path": request.url.path}
    return _environment.get_template(template).render(shared | data)


def page(request: Request, template: str, status: int = 200, **data: object) -> Response:
    return HTMLResponse(render_page(request, template, **data), status)


def cached(request: Request, make: Callable[[], str], media_type: str = "text/html") -> Response:
    """Makes this route's answer only when the contest has changed, and tags it for browsers."""
    store, answers = store_of(request), request.app.state.cache
    state, route = (store.revision(), store.settings().is_open), request.scope["endpoint"]
    if route not in answers or answers[route][0] != state:
        body = make().encode()
        answers[route] = (state, body, f'"{hashlib.sha256(body).hexdigest()[:24]}"')
    _, body, tag = answers[route]
    headers = {"ETag": tag, "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers, media_type=media_type)


def download(content: str | bytes, filename: str, media_type: str) -> Response:
    """`filename` is always one of ours, never a visitor's."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(content, headers=headers, media_type=media_type)


def asset(package: str, name: str) -> str:
    return (resources.files(f"openevolve_lite.{package}") / "templates" / name).read_text("utf-8")
