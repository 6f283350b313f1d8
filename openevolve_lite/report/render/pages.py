"""Fills the templates."""

import base64
import functools
import hashlib
from collections import defaultdict
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from openevolve_lite.report.render import charts, diffs, reasons, trust, wording
from openevolve_lite.report.render.arena import Arena, Meeting
from openevolve_lite.report.render.run import RunPage
from openevolve_lite.report.render.shelf import Shelf

SHADES = 4
MAX_MAP_PLAYERS = 300


def run_page(run: RunPage, refresh: int | None = None) -> str:
    return render(
        "run.html",
        refresh=refresh,
        run=run,
        winner=run.winner,
        game=run.winner and run.winner.game,
        cards=list(trust.cards(run)),
        levels=[score for points in run.islands.values() for _, score in points],
        grid=charts.Grid.of(run.archive, run.winner.step if run.winner else 0),
    )


def arena_page(arena: Arena) -> str:
    names = [player.name for player in arena.players[:MAX_MAP_PLAYERS]]
    paths = defaultdict(list)
    for row, name in enumerate(names):
        for column, other in enumerate(names):
            if meeting := arena.meetings.get(name, {}).get(other):
                paths[_shade(meeting)].append(f"M{column} {row}h1")
    return render("arena.html", arena=arena, shade=_shade, map_size=len(names), map_paths=paths)


def _shade(meeting: Meeting) -> str:
    depth = round(abs(meeting.balance) * SHADES)
    return f"{'won' if meeting.balance > 0 else 'lost'}-{depth}" if depth else "even"


def render(template: str, **data: object) -> str:
    """A whole page, from a template that extends page.html."""
    return _environment().get_template(template).render(data, shelf=Shelf())


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: wording.visible(value) if type(value) is str else value,
    )
    for each in (
        *(wording.counted, wording.dollars, wording.figure, wording.first_line),
        *(wording.percent, wording.signed, wording.whole),
    ):
        environment.filters[each.__name__] = each
    style, script = _asset("report.css"), _asset("report.js")
    environment.globals.update(
        charts=charts,
        diff=diffs.diff,
        reason=reasons.reason,
        refresh=None,
        style=style,
        script=script,
        # Even if a text did get through as markup, it could run, style and fetch nothing.
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
    )
    return environment


def live_script() -> Markup:
    """What keeps a served page current. live.js says how a page takes part."""
    return _asset("idiomorph/idiomorph.min.js") + Markup("\n") + _asset("live.js")


def _asset(name: str) -> Markup:
    return Markup((resources.files(__package__) / "templates" / name).read_text("utf-8"))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
