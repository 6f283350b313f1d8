"""An entrant's pages: signing in, uploading, results, and games turn by turn."""

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from openevolve_lite.ipd.arena.traces import folded
from openevolve_lite.server.contest import uploads
from openevolve_lite.server.contest.board import stored_board
from openevolve_lite.server.contest.exports import suffix_of
from openevolve_lite.server.contest.play import transcript
from openevolve_lite.server.contest.records import Entrant
from openevolve_lite.server.web import access
from openevolve_lite.server.web.access import ENTRANT, ORGANISER, is_privy, signed_in, store_of
from openevolve_lite.server.web.rendering import download, page

TURNS_A_PAGE = 1000
_SHOWN_CODE_BYTES = 100_000
_PRIVATE = "Only its entrant may see this before the code is published."


async def sign_in_page(request: Request) -> Response:
    return page(request, "enter.html", error="", other=None)


async def sign_in(request: Request) -> Response:
    form, store = await access.read_own_form(request, None), store_of(request)
    token = form["token"].rpartition("#")[2]
    if entrant := store.entrant_with(token):
        role, home = ENTRANT, "/me"
        present = signed_in(request)
        # Someone else's link must not quietly take the place of the visitor's own.
        if present and present.id != entrant.id and not form["switch"]:
            return page(
                request, "enter.html", error="", present=present, other=entrant, token=token
            )
    elif store.is_organiser(token):
        role, home = ORGANISER, "/organiser"
    else:
        error = "That link was mistyped or revoked. Ask the organiser for a new one."
        return page(request, "enter.html", 401, error=error, other=None)
    response = RedirectResponse(home, 303)
    access.sign_in(request, response, role, token)
    return response


async def sign_out(request: Request) -> Response:
    await access.read_own_form(request, None)
    response = RedirectResponse("/", 303)
    access.sign_out(request, response)
    return response


def own_page(request: Request) -> Response:
    if entrant := signed_in(request):
        return _entrant_page(request, entrant)
    return RedirectResponse("/enter", 303)


def entrant_page(request: Request) -> Response:
    entrant = _entrant(request, "entrant")
    if not (entrant.playing or is_privy(request, entrant.id)):
        raise HTTPException(404, "There is no such entry in the contest.")
    return _entrant_page(request, entrant)


async def upload(request: Request) -> Response:
    store, entrant = store_of(request), signed_in(request)
    if entrant is None:
        raise HTTPException(401, "Open your personal link first.")
    try:
        form = await access.read_own_form(request, ENTRANT)
        seen = access.number_in(form["seen"])
        await run_in_threadpool(uploads.accept, store, entrant, *form.required_file(), seen)
    except uploads.UploadRefused as refusal:
        return await run_in_threadpool(_entrant_page, request, entrant, refusal)
    return RedirectResponse("/me", 303)


def code(request: Request) -> Response:
    """Publishing shows the versions that played to the end, and no earlier ones."""
    store = store_of(request)
    if not (found := store.upload(_number(request.path_params["upload"]))):
        raise HTTPException(404)
    owner = store.entrant(found.entrant)
    is_public = store.settings().published and owner and owner.playing == found.id
    if not (is_public or is_privy(request, found.entrant)):
        raise HTTPException(403, _PRIVATE)
    entry = store.entry(found.id)
    filename = f"entry-{found.entrant}-version-{found.version}{suffix_of(entry)}"
    return download(entry.content, filename, "application/octet-stream")


def game_page(request: Request) -> Response:
    store, settings = store_of(request), store_of(request).settings()
    own, other = _entrant(request, "entrant"), _entrant(request, "opponent")
    if not (settings.published or is_privy(request, own.id)):
        raise HTTPException(403, _PRIVATE)
    first, second = sorted((own.name, other.name))
    played = store.pair((first, second))
    number, start = (_number(request.query_params.get(key, "1")) for key in ("game", "turn"))
    if not played or number > len(played.games):
        raise HTTPException(404, "This game has not been played.")
    game, side = transcript(played, number - 1), int(own.name == second)
    turns = game.turns(settings.payoffs)
    theirs = game.forfeits[1 - side]
    if theirs and not (settings.published or is_privy(request, other.id)):
        theirs = "Only its entrant can read why."
    return page(
        request,
        "game.html",
        own=own,
        other=other,
        side=side,
        games=played.games,
        number=number,
        turns=(shown := turns[start - 1 :][:TURNS_A_PAGE]),
        rows=list(folded(shown)),
        length=len(turns),
        turns_a_page=TURNS_A_PAGE,
        faults=[(own.name, game.forfeits[side]), (other.name, theirs)],
    )


def _entrant_page(
    request: Request, entrant: Entrant, refusal: uploads.UploadRefused | None = None
) -> Response:
    store, private = store_of(request), is_privy(request, entrant.id)
    shows_all = private or store.settings().published
    with store.snapshot():
        entrant = store.entrant(entrant.id) or entrant
        board, pairs = stored_board(store), store.pairs(entrant.name)
        versions = store.uploads_of(entrant)[::-1] if private else []
    places = {row.name: row for row in board.rows(with_errors=False)}
    meetings = []
    for pair, played in pairs.items():
        side = pair.index(entrant.name)
        if (other := places.get(pair[1 - side])) and not other.disqualified:
            meetings.append((other, played.showings[side], played.showings[1 - side]))
    entry = store.entry(entrant.playing) if entrant.playing and shows_all else None
    source = entry.content if entry and entry.kind != "axelrod" else b""
    is_text = len(source) <= _SHOWN_CODE_BYTES and b"\0" not in source
    return page(
        request,
        "entrant.html",
        refusal.status if refusal else 200,
        entrant=entrant,
        is_own=(visitor := signed_in(request)) and visitor.id == entrant.id,
        shows_all=shows_all,
        board=board,
        place=board.row_of(entrant),
        meetings=sorted(meetings, key=lambda row: (row[0].rank or len(places), row[0].name)),
        versions=versions,
        has_code=bool(source),
        code=source.decode(errors="replace") if is_text else None,
        key=access.form_key(request, ENTRANT),
        refusal=refusal and str(refusal),
    )


def _entrant(request: Request, parameter: str) -> Entrant:
    if entrant := store_of(request).entrant(_number(request.path_params[parameter])):
        return entrant
    raise HTTPException(404)


def _number(text: str) -> int:
    if number := access.number_in(text):
        return number
    raise HTTPException(404)


ROUTES = [
    Route("/enter", sign_in_page),
    Route("/enter", sign_in, methods=["POST"]),
    Route("/leave", sign_out, methods=["POST"]),
    Route("/me", own_page),
    Route("/me", upload, methods=["POST"]),
    Route("/entrants/{entrant}", entrant_page),
    Route("/entrants/{entrant}/against/{opponent}", game_page),
    Route("/uploads/{upload}", code),
]
