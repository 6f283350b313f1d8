"""The desk: the organiser's pages, and the forms on them."""

import hashlib
import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.arena.conditions import PRESETS
from openevolve_lite.ipd.arena.exports import as_csv
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.server.contest import changes, exports, names, organiser
from openevolve_lite.server.contest.board import stored_board
from openevolve_lite.server.contest.changes import Effect, Unconfirmed
from openevolve_lite.server.contest.play import try_entry
from openevolve_lite.server.contest.uploads import read_upload, shown_filename
from openevolve_lite.server.web import access, settings_form
from openevolve_lite.server.web.access import ORGANISER, Form, store_of
from openevolve_lite.server.web.rendering import download, page
from openevolve_lite.server.web.sharing import board_caught_up
from openevolve_lite.workers import open_pool

_LINK_JOBS = ("invite", "renew", "renew-all")
_ON_ENTRANT = {"revoke": organiser.revoke, "remove": organiser.remove, "delete": organiser.delete}
_ON_CONTEST = {"close": organiser.close, "reopen": organiser.reopen, "publish": organiser.publish}


def desk(request: Request) -> Response:
    access.organiser_token(request)
    return _desk_page(request)


async def act(request: Request) -> Response:
    access.organiser_token(request)
    form = await access.read_own_form(request, ORGANISER)
    response = await run_in_threadpool(_answer, request, form)
    await board_caught_up(request)
    return response


def links_page(request: Request) -> Response:
    entrants = [each for each in store_of(request).entrants() if not each.house]
    return _page(request, "links.html", entrants=entrants, links=_links(request))


def links_csv(request: Request) -> Response:
    rows = [{"name": name, "link": link} for name, link in _links(request).items()]
    return download(as_csv(rows), "links.csv", "text/csv")


def standings_csv(request: Request) -> Response:
    access.organiser_token(request)
    return download(exports.standings_csv(store_of(request)), "standings.csv", "text/csv")


def field_zip(request: Request) -> Response:
    access.organiser_token(request)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in exports.exported_files(store_of(request)).items():
            archive.writestr(f"field/{name}", content)
    return download(packed.getvalue(), "field.zip", "application/zip")


def _answer(request: Request, form: Form) -> Response:
    """A question, a refusal, or a redirect to a page that says what was done.

    A form holds the number of the last change that its page knew of. So two forms with the same
    content are one form sent twice, by a double click, a reload or Back.
    """
    store, job = store_of(request), form["job"]
    agreement = form.pop("agreement", "")
    identity = hashlib.sha256(repr((sorted(form.items()), form.file)).encode()).hexdigest()
    try:
        if job == "preview":
            text = form.file and names.list_text(shown_filename(form.file[0]), form.file[1])
            return _preview_page(request, names.read_names(text or form["names"]))
        change = changes.carry_out(store, _job(request, form), agreement, identity)
    except Unconfirmed as question:
        return _page(request, "confirm.html", question=question, form=form, is_stale=agreement)
    except (UsageError, WorkError) as error:
        message = re.sub(r"--([a-z-]+)", settings_form.label_of, str(error))
        if job == "invite":
            return _preview_page(request, _lines(form["names"]), message)
        return _desk_page(request, message, form)
    return RedirectResponse(f"/organiser{'/links' * (job in _LINK_JOBS)}?done={change.id}", 303)


def _job(request: Request, form: Form) -> Callable[[], Effect]:
    """A house player's trial is played here, before the job takes the store's lock."""
    store, secret = store_of(request), access.organiser_token(request)
    if form["job"] in ("house-library", "house-file"):
        entry = _house_entry(form)
        with open_pool(1) as pool:
            terms = (store.settings().conditions, request.app.state.confinement)
            report = pool.submit(try_entry, entry, *terms).result()
        return lambda: organiser.add_house_players(store, [(entry, report)])

    def job() -> Effect:
        entrant = store.entrant(access.number_in(form["entrant"]))
        match form["job"]:
            case "settings":
                return organiser.configure(store, **settings_form.edits(form, store.settings()))
            case "invite" if invited := _lines(form["names"]):
                return organiser.invite(store, invited, secret)
            case "renew-all":
                linked = [each.name for each in store.entrants() if each.has_link]
                return organiser.invite(store, linked, secret, renew=True)
            case "renew" if entrant:
                return organiser.invite(store, [entrant.name], secret, renew=True)
            case "rename" if entrant:
                return organiser.rename(store, entrant, form["name"])
            case name if entrant and name in _ON_ENTRANT:
                return _ON_ENTRANT[name](store, entrant)
            case name if name in _ON_CONTEST:
                return _ON_CONTEST[name](store)
            case "undo":
                return changes.undo(store, access.number_in(form["change"]))
        raise UsageError("Nothing was done: the form was empty, or its page was out of date.")

    return job


def _house_entry(form: Form) -> Entry:
    if form["job"] == "house-library":
        # Not `read_entry`: a name sent to the site must not make it read a file.
        return library.entry_of(form["name"])
    filename, content = form.required_file()
    entry = read_upload(PurePath(shown_filename(filename)).stem, filename, content)
    return replace(entry, name=form["name"] or entry.name)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _links(request: Request) -> dict[str, str]:
    store = store_of(request)
    settings = store.settings().changed(address=str(request.base_url))
    tokens = store.tokens(access.organiser_token(request))
    return {name: settings.link(token) for name, token in tokens.items()}


def _preview_page(request: Request, listed: list[str], error: str = "") -> Response:
    linked = {names.folded(each.name) for each in store_of(request).entrants() if each.has_link}
    known = [name for name in listed if names.folded(name) in linked]
    return _page(request, "preview.html", error, names=listed, known=known)


def _desk_page(request: Request, error: str = "", typed: Form | None = None) -> Response:
    store, typed = store_of(request), typed or Form()
    with store.snapshot():
        return _page(
            request,
            "desk.html",
            error,
            entrants=store.entrants(),
            last_uploads=store.last_uploads(),
            board=stored_board(store),
            presets=PRESETS,
            typed=typed,
            labels=settings_form.LABELS,
            stored=(stored := settings_form.stored(store.settings())),
            values=stored | settings_form.edited(typed),
        )


def _page(request: Request, template: str, error: str = "", **data: object) -> Response:
    history, wanted = store_of(request).changes(), request.query_params.get("done")
    response = page(
        request,
        template,
        422 if error else 200,
        error=error,
        history=history,
        done=next((each for each in history if str(each.id) == wanted), None),
        key=access.form_key(request, ORGANISER),
        **data,
    )
    if template in ("confirm.html", "preview.html"):
        # Back can show the answer to a form only if the browser may keep it.
        response.headers["Cache-Control"] = "private, no-cache"
    return response


ROUTES = [
    Route("/organiser", desk),
    Route("/organiser", act, methods=["POST"]),
    Route("/organiser/links", links_page),
    Route("/organiser/links.csv", links_csv),
    Route("/organiser/standings.csv", standings_csv),
    Route("/organiser/field.zip", field_zip),
]
