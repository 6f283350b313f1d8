"""Fills the templates."""

import base64
import functools
import hashlib
from datetime import datetime
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from openevolve_lite.ipd.profile import LABELS
from openevolve_lite.report.render import charts, comparison, diffs, plots, reasons, trust, wording
from openevolve_lite.report.render.makers import author
from openevolve_lite.report.render.run import RunPage
from openevolve_lite.report.render.shelf import Shelf


def run_page(run: RunPage) -> str:
    winner = run.winner
    return render(
        "run.html",
        # A finished run has nothing more to show.
        refresh=None if run.stage == "finished" else run.refresh,
        run=run,
        winner=winner,
        game=winner and winner.game,
        explained=winner and winner.game and winner.game.explanation,
        labels=LABELS,
        cards=list(trust.cards(run)),
        grid=charts.Grid.of(run.archive, winner.step if winner else 0),
    )


def comparison_page(study: comparison.Study) -> str:
    # matplotlib takes most of a second to import, and no other page needs it.
    from openevolve_lite.report.render import paper

    plates = {name: (each, paper.files(each)) for name, each in plots.comparison(study).items()}
    now = datetime.now().astimezone()
    return render("comparison.html", study=study, plates=plates, shown=comparison.shown, now=now)


def render(template: str, refresh: int | None = None, **data: object) -> str:
    """A whole page. With `refresh`, it asks its server for news every so many seconds."""
    style, script = asset("report.css"), asset("report.js")
    if refresh:
        script = live_script() + script
    # Even if a text did get through as markup, it could run, style and fetch nothing.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
    policy += "connect-src 'self'; " * bool(refresh)
    policy += "img-src data:; base-uri 'none'; form-action 'none'"
    frame = {"refresh": refresh, "style": style, "script": script, "policy": policy}
    return environment().get_template(template).render(data | frame, shelf=Shelf())


@functools.cache
def environment() -> Environment:
    """A hosted contest's site builds on it, so that both show standings alike."""
    jinja = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: wording.visible(value) if type(value) is str else value,
    )
    for each in (
        *(wording.counted, wording.dollars, wording.figure, wording.first_line),
        *(wording.percent, wording.shortened, wording.signed, wording.whole),
    ):
        jinja.filters[each.__name__] = each
    jinja.globals.update(charts=charts, plots=plots, diff=diffs.diff, reasons=reasons)
    jinja.filters["author"] = author
    return jinja


def live_script() -> Markup:
    """What keeps a served page current. live.js says how a page takes part."""
    return asset("idiomorph/idiomorph.min.js") + Markup("\n") + asset("live.js")


def asset(name: str) -> Markup:
    return Markup((resources.files(__package__) / "templates" / name).read_text("utf-8"))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
