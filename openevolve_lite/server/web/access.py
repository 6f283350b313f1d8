"""Who is asking, and whether a form really came from one of our pages.

The API takes a token in a header. A browser keeps its token in a cookie that scripts cannot read.
The token is looked up on every request, so a revoked link stops working at once.
"""

import asyncio
import hmac
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message

from openevolve_lite.server.contest.records import Entrant
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.contest.uploads import UploadRefused, too_large

ENTRANT, ORGANISER = "entrant", "organiser"
_COOKIE_SECONDS = 180 * 86_400
_BODY_SECONDS = 120
# What a form may hold beside its file.
_FIELD_BYTES = 1 << 16


@dataclass(frozen=True)
class Visitor:
    entrant: Entrant | None
    is_organiser: bool

    def may_read_all_of(self, entrant: int) -> bool:
        """Whether they may see this entrant's versions, code and errors."""
        return self.is_organiser or (self.entrant is not None and self.entrant.id == entrant)


def store_of(request: Request) -> ContestStore:
    store: ContestStore = request.app.state.store
    return store


def visitor_of(request: Request) -> Visitor:
    store, bearer = store_of(request), _bearer(request)
    return Visitor(
        store.entrant_with(bearer or _cookie(request, ENTRANT)),
        store.is_organiser(bearer or _cookie(request, ORGANISER)),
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


async def read_own_form(request: Request, role: str | None) -> FormData:
    """A form that a page of ours sent: by the browser's word, and by its key if it has a role."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    foreign = HTTPException(403, "This form did not come from this site. Reload it and try again.")
    if site not in (None, "same-origin", "none"):
        raise foreign
    if site is None and origin and urlsplit(origin).netloc != request.headers.get("host"):
        raise foreign
    form = await read_form(request, with_file=role is not None)
    sent = text(form, "key").encode(errors="replace")
    if role and not hmac.compare_digest(sent, form_key(request, role).encode()):
        raise foreign
    return form


async def read_form(request: Request, *, with_file: bool) -> FormData:
    """Stops reading as soon as the body is past the limit, whatever length it claimed."""
    settings = store_of(request).settings()
    room = _FIELD_BYTES + (settings.max_kb << 10 if with_file else 0)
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
        async with asyncio.timeout(_BODY_SECONDS):
            return await Request(request.scope, receive).form(max_files=1, max_fields=40)
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The form did not arrive in time. Send it again.") from None
    except (HTTPException, ValueError, LookupError) as error:
        raise UploadRefused(422, "Send one file, as the multipart field `file`.") from error


def text(form: FormData, field: str) -> str:
    value = form.get(field)
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""


async def file_in(form: FormData) -> tuple[str, bytes]:
    """The name that the sender gave the file, and its content."""
    file = form.get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        raise UploadRefused(422, "No file came. Send it as the field `file`: -F file=@mine.py")
    try:
        return file.filename, await file.read()
    finally:
        await file.close()


def _bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _cookie(request: Request, role: str) -> str:
    return request.cookies.get(_name(request, role), "")


def _name(request: Request, role: str) -> str:
    """Cookies do not tell ports apart, and one machine may host two contests."""
    return f"{role}-{request.scope['server'][1]}"
