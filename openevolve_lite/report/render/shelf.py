"""Keeps a page small, however many long texts it holds.

The first texts stand in the page as they are, where a search finds them. The rest are packed into
one archive, which report.js opens when a reader first asks for one of them.
"""

import base64
import gzip
import itertools
import json
from dataclasses import dataclass

from markupsafe import escape

from openevolve_lite.report.render.wording import visible

PAGE_BYTES = 9_500_000
PLAIN_BYTES = 1_000_000
# Enough for a note in the place of each text, however much else the page holds.
LEAST_PACKED_BYTES = 500_000


@dataclass(frozen=True)
class PackedTexts:
    base64: str
    # The length to which texts were cut, if they had to be.
    limit: int | None


class Shelf:
    def __init__(self) -> None:
        self._room = PLAIN_BYTES
        self._texts: list[str] = []

    def put(self, text: str) -> int | None:
        """The text's place in the archive, or None if the page has room for it."""
        text = visible(text)
        if len(text) <= self._room and (size := len(escape(text).encode())) <= self._room:
            self._room -= size
            return None
        self._texts.append(text)
        return len(self._texts) - 1

    def packed(self, beside: str) -> PackedTexts | None:
        """The archive, in the room that the rest of the page leaves."""
        if not self._texts:
            return None
        texts, limit = self._texts, None
        room = max(PAGE_BYTES - len(beside.encode()), LEAST_PACKED_BYTES)
        while len(archive := _pack(texts)) > room and limit != 0:
            lengths = [len(text) if limit is None else min(len(text), limit) for text in texts]
            limit = _level(lengths, int(0.9 * sum(lengths) * room / len(archive)))
            texts = [_cut(text, limit) for text in self._texts]
        return PackedTexts(archive, limit)


def _pack(texts: list[str]) -> str:
    """Each distinct line once, since prompts repeat code from further back than gzip looks.

    A text is the steps from each of its lines' numbers to the next. Most of those are 1.
    """
    lines: dict[str, int] = {}
    numbers = [[lines.setdefault(line, len(lines)) for line in text.split("\n")] for text in texts]
    steps = [[two - one for one, two in itertools.pairwise([0, *each])] for each in numbers]
    content = json.dumps([list(lines), steps], ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(content.encode(), 5, mtime=0)).decode()


def _level(lengths: list[int], total: int) -> int:
    """The limit on each length that brings their sum down to `total`."""
    for at, length in enumerate(sorted(lengths)):
        if length > (share := total // (len(lengths) - at)):
            return share
        total -= length
    return max(lengths)


def _cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    kept = limit // 2
    gap = f"\n[{len(text) - 2 * kept:,} characters left out]\n"
    return text[:kept] + gap + text[len(text) - kept :]
