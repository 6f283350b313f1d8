"""Fills the templates of the site's pages."""

from jinja2 import ChoiceLoader, PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from openevolve_lite.report.render import pages
from openevolve_lite.server.web.access import store_of

_loader = ChoiceLoader([PackageLoader(__package__), PackageLoader(pages.__package__)])
_environment = pages.environment().overlay(loader=_loader, auto_reload=False)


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
