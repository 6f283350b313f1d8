"""Fills the templates of the site's pages."""

from importlib import resources

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from openevolve_lite.report import render
from openevolve_lite.report.render import charts, wording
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
_environment.filters["counted"] = wording.counted
_environment.globals["charts"] = charts


def render_page(request: Request, template: str, **data: object) -> str:
    settings = store_of(request).settings()
    common = {"contest": settings, "conditions": settings.conditions, "path": request.url.path}
    return _environment.get_template(template).render(common | data)


def page(request: Request, template: str, status: int = 200, **data: object) -> Response:
    return HTMLResponse(render_page(request, template, **data), status)


def download(content: str | bytes, filename: str, media_type: str) -> Response:
    """`filename` is always one of ours, never a visitor's."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(content, headers=headers, media_type=media_type)


def asset(package: str, name: str) -> str:
    return (resources.files(f"openevolve_lite.{package}") / "templates" / name).read_text("utf-8")
