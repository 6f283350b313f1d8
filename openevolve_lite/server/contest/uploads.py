"""From the bytes that someone sends to a stored upload, within the contest's limits."""

import math
import re
import time
from dataclasses import replace

from openevolve_lite.disk import scratch
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players.sources import Entry, read_file
from openevolve_lite.server.contest.records import Entrant, Upload
from openevolve_lite.server.contest.settings import ContestSettings
from openevolve_lite.server.contest.store import ContestStore

_HOUR = 3600


class UploadRefused(UsageError):
    """With the HTTP status that says why, and for 429 the seconds to wait."""

    def __init__(self, status: int, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


def too_large(settings: ContestSettings) -> UploadRefused:
    return UploadRefused(413, f"The file is larger than the limit of {settings.max_kb:,} KB.")


def require_allowed(store: ContestStore, entrant: Entrant) -> None:
    """The refusals that need no look at the file."""
    settings, now = store.settings(), time.time()
    if not settings.is_open:
        raise UploadRefused(403, "The contest is closed, and takes no more uploads.")
    recent = store.uploads_of(entrant, since=now - _HOUR)
    if len(recent) >= settings.uploads_per_hour:
        wait = recent[-settings.uploads_per_hour].time + _HOUR - now
        raise UploadRefused(
            429,
            f"The limit is {settings.uploads_per_hour:,} uploads an hour. "
            f"Try again in {math.ceil(wait / 60)} min.",
            math.ceil(wait),
        )


def accept(
    store: ContestStore, entrant: Entrant, filename: str, content: bytes, seen: int | None = None
) -> Upload:
    """Stores the file to wait for its trial. None of it is run here.

    `seen` is the last version that the sender's page showed, by which a repeated form is known.
    """
    if len(content) > store.settings().max_kb << 10:
        raise too_large(store.settings())
    entry = read_upload(entrant.name, filename, content)
    # Asked under the lock, so that uploads sent at once cannot pass the limit together.
    with store.writing():
        unseen = [] if seen is None else store.uploads_of(entrant)[seen:]
        if unseen and unseen[-1].digest == entry.version:
            return unseen[-1]
        require_allowed(store, entrant)
        return store.add_upload(entrant, shown_filename(filename), entry)


def shown_filename(filename: str) -> str:
    last = re.split(r"[/\\]", filename)[-1]
    return "".join(filter(str.isprintable, last))[-80:] or "the file"


def read_upload(name: str, filename: str, content: bytes) -> Entry:
    """Reads it as the arena reads a file. The sender's file name only chooses between endings."""
    if not content.strip():
        raise UploadRefused(422, "The file is empty.")
    suffix = next((each for each in (".py", ".asm") if filename.lower().endswith(each)), "")
    with scratch.folder() as folder:
        path = folder / f"upload{suffix}"
        path.write_bytes(content)
        try:
            return replace(read_file(path), name=name)
        except UsageError as error:
            message = str(error).replace(str(path), shown_filename(filename))
            raise UploadRefused(422, message) from error
