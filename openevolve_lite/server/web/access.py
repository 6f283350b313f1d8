"""Who is asking, and whether a form really came from one of our pages.

The API takes a token in a header. A browser keeps its token in a cookie that scripts cannot read.
The token is looked up on every request, so a revoked link stops working at once.
"""

import asyncio
import hmac

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message

from openevolve_lite.server.contest.names import MAX_LIST_BYTES
from openevolve_lite.server.contest.records import Entrant
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.contest.uploads import UploadRefused, too_large

ENTRANT, ORGANISER = "entrant", "organiser"
_COOKIE_SECONDS = 180 * 86_400
_BODY_SECONDS = 120
# What a form may hold beside its file.
_FIELD_BYTES = 1 << 16


class Form(dict[str, str]):
    """A form's fields, of which a missing one is empty, and its file if it has one."""

    # The name that the sender gave the file, and its content.
    file: tuple[str, bytes] | None = None

    def __missing__(self, field: str) -> str:
        return ""

    def required_file(self) -> tuple[str, bytes]:
        if not self.file:
            raise UploadRefused(422, "No file came. Send it as the field `file`: -F file=@mine.py")
        return self.file


def number_in(text: str) -> int:
    """An id or a count from an address or a form. Any other text gives 0, which is no id."""
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def store_of(request: Request) -> ContestStore:
    store: ContestStore = request.app.state.store
    return store


def signed_in(request: Request) -> Entrant | None:
    return store_of(request).entrant_with(_bearer(request) or _cookie(request, ENTRANT))


def is_privy(request: Request, entrant: int) -> bool:
    """Whether this is the entrant or the organiser, who may see all versions, code and errors."""
    if (visitor := signed_in(request)) and visitor.id == entrant:
        return True
    return store_of(request).is_organiser(_bearer(request) or _cookie(request, ORGANISER))


def organiser_token(request: Request) -> str:
    """Refuses everyone but the organiser."""
    if store_of(request).is_organiser(token := _bearer(request) or _cookie(request, ORGANISER)):
        return token
    raise HTTPException(
        401, "Open the organiser's link first. `openevolve-lite organise link DIR` makes one."
    )


def bearer_entrant(request: Request) -> Entrant:
    """A cookie does not do here, since a browser would send it for another site's form too."""
    if entrant := store_of(request).entrant_with(_bearer(request)):
        return entrant
    raise HTTPException(
        401,
        "Send `Authorization: Bearer TOKEN`, with the part of your link after the #. "
        "If you did, the link was revoked or mistyped.",
        {"WWW-Authenticate": "Bearer"},
    )


def sign_in(request: Request, response: Response, role: str, token: str) -> None:
    secure = request.url.scheme == "https" or store_of(request).settings().url.startswith("https")
    response.set_cookie(_name(request, role), token, _COOKIE_SECONDS, secure=secure, httponly=True)


def sign_out(request: Request, response: Response) -> None:
    for role in (ENTRANT, ORGANISER):
        response.delete_cookie(_name(request, role))


def form_key(request: Request, role: str) -> str:
    """A value for our own forms, which another site cannot know."""
    return hmac.new(_cookie(request, role).encode(errors="replace"), b"form", "sha256").hexdigest()


async def read_own_form(request: Request, role: str | None) -> Form:
    """A form that a page of ours sent: by the browser's word, and by its key if it has a role."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    foreign = HTTPException(403, "This form did not come from this site. Reload it and try again.")
    if site not in (None, "same-origin", "none"):
        raise foreign
    if site is None and origin and origin.partition("://")[2] != request.headers.get("host"):
        raise foreign
    form = await read_form(request, role)
    sent = form["key"].encode(errors="replace")
    if role and not hmac.compare_digest(sent, form_key(request, role).encode()):
        raise foreign
    return form


async def read_form(request: Request, role: str | None) -> Form:
    """Stops reading as soon as the body is past the limit, whatever length it claimed."""
    settings = store_of(request).settings()
    room = _FIELD_BYTES + (settings.max_kb << 10 if role else 0)
    room += MAX_LIST_BYTES if role == ORGANISER else 0
    if int(request.headers.get("content-length", 0)) > room:
        raise too_large(settings)

    async def receive() -> Message:
        nonlocal room
        message = await request.receive()
        room -= len(message.get("body", b""))
        if room < 0:
            raise too_large(settings)
        return message

    try:
        async with (
            asyncio.timeout(_BODY_SECONDS),
            Request(request.scope, receive).form(max_files=1, max_fields=60) as sent,
        ):
            texts = {name: value for name, value in sent.items() if isinstance(value, str)}
            form = Form({name: text.replace("\r\n", "\n").strip() for name, text in texts.items()})
            if isinstance(file := sent.get("file"), UploadFile) and file.filename:
                form.file = (file.filename, await file.read())
            return form
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The form did not arrive in time. Send it again.") from None
    except (HTTPException, ValueError, LookupError) as error:
        raise UploadRefused(422, "Send one file, as the multipart field `file`.") from error


def _bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _cookie(request: Request, role: str) -> str:
    return request.cookies.get(_name(request, role), "")


def _name(request: Request, role: str) -> str:
    """Cookies do not tell ports apart, and one machine may host two contests."""
    return f"{role}-{request.scope['server'][1]}"
