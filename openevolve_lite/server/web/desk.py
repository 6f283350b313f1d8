"""The desk: the organiser's page, and the forms on it."""

import io
import zipfile
from pathlib import PurePath

from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from openevolve_lite.commands.arena.setting import RuleChoices
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.conditions import PRESETS
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.ipd.players import library
from openevolve_lite.server.contest import exports, organiser
from openevolve_lite.server.contest.settings import read_deadline
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.contest.uploads import read_upload, shown_filename
from openevolve_lite.server.web import access
from openevolve_lite.server.web.access import ORGANISER, store_of, text, visitor_of
from openevolve_lite.server.web.rendering import board_of, download, page

_PLAIN_SETTINGS = ("title", "about", "max_kb", "uploads_per_hour", "max_entrants", "url")


def desk(request: Request) -> Response:
    _require_organiser(request)
    return _desk_page(request)


async def act(request: Request) -> Response:
    """Answers with the page itself, since new links can be shown this once only."""
    _require_organiser(request)
    form = await access.read_own_form(request, ORGANISER)
    file = await access.file_in(form) if text(form, "job") == "house-file" else ("", b"")
    return await run_in_threadpool(_answer, request, form, file)


def standings_csv(request: Request) -> Response:
    _require_organiser(request)
    return download(exports.standings_csv(store_of(request)), "standings.csv", "text/csv")


def field_zip(request: Request) -> Response:
    _require_organiser(request)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in exports.exported_files(store_of(request)).items():
            archive.writestr(f"field/{name}", content)
    return download(packed.getvalue(), "field.zip", "application/zip")


def _answer(request: Request, form: FormData, file: tuple[str, bytes]) -> Response:
    store = store_of(request)
    try:
        if text(form, "job") != "invite":
            return _desk_page(request, done=_do(store, form, file))
        names = [line for line in text(form, "names").splitlines() if line.strip()]
        tokens = organiser.invite(store, names or [""])
    except UsageError as error:
        return _desk_page(request, 422, error=str(error), typed=form)
    settings = store.settings().changed(address=str(request.base_url))
    return _desk_page(request, links={name: settings.link(each) for name, each in tokens.items()})


def _do(store: ContestStore, form: FormData, file: tuple[str, bytes]) -> str:
    """Does the form's job, and says what was done."""
    name = text(form, "name")
    match text(form, "job"):
        case "settings":
            organiser.configure(store, **_settings(form))
            return "Saved the settings."
        case "house-library":
            # Not `read_entry`: a name sent to the site must not make it read a file.
            return f"Added {organiser.add_house_player(store, library.entry_of(name))}."
        case "house-file":
            entry = read_upload(PurePath(shown_filename(file[0])).stem, *file)
            return f"Added {organiser.add_house_player(store, entry, name)}."
        case "revoke":
            organiser.revoke(store, name)
            return f"Revoked the link of {name}. Invite them again to make a new one."
        case "remove":
            organiser.remove(store, name)
            return f"Removed the entry of {name}."
        case "close":
            organiser.close(store)
            return "The contest is closed."
        case "reopen":
            organiser.reopen(store)
            return "The contest is open."
        case "publish":
            organiser.publish(store)
            return "The code is published."
    raise UsageError("There is no such job. Reload the page.")


def _settings(form: FormData) -> dict[str, object]:
    typed = {name: text(form, name) or None for name in vars(RuleChoices())}
    try:
        choices = TypeAdapter(RuleChoices).validate_python(typed)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"The value of {fault['loc'][0]} is wrong. {fault['msg']}.") from error
    return {name: text(form, name) for name in _PLAIN_SETTINGS} | {
        "choices": choices,
        "payoffs": {name: text(form, name) for name in Payoffs.model_fields},
        "deadline": read_deadline(text(form, "deadline")),
    }


def _desk_page(request: Request, status: int = 200, **outcome: object) -> Response:
    store = store_of(request)
    entrants = [(each, store.uploads_of(each)) for each in store.entrants()]
    return page(
        request,
        "desk.html",
        status,
        entrants=entrants,
        places={place.name: place for place in board_of(request).places},
        presets=PRESETS,
        key=access.form_key(request, ORGANISER),
        **{"done": None, "error": None, "links": {}, "typed": {}} | outcome,
    )


def _require_organiser(request: Request) -> None:
    if not visitor_of(request).is_organiser:
        raise HTTPException(
            401, "Open the organiser's link first. `openevolve-lite organise link DIR` makes one."
        )


ROUTES = [
    Route("/organiser", desk),
    Route("/organiser", act, methods=["POST"]),
    Route("/organiser/standings.csv", standings_csv),
    Route("/organiser/field.zip", field_zip),
]
