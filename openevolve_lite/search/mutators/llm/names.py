"""Hides the cases' names from a model, so that it cannot use what it remembers about them."""

import re
from collections.abc import Iterable
from typing import Self

from openevolve_lite.search.mutators import tokens
from openevolve_lite.search.mutators.llm.settings import PromptSettings
from openevolve_lite.seeding import derive_seed

HIDDEN = "[name]"
# Shorter names would be found in ordinary text.
_SHORTEST = 3


class Mask:
    """Without names it changes nothing."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        # Shuffled, since a library's or the alphabet's order would give names away.
        shuffled = sorted(set(names), key=lambda name: derive_seed("label", name))
        self._labels = {name: f"case {at}" for at, name in enumerate(shuffled, 1)}
        longest_first = sorted(shuffled, key=len, reverse=True)
        exact = [re.escape(name) for name in longest_first if len(name) >= _SHORTEST]
        loose = dict.fromkeys(filter(None, map(_spellings, longest_first)))
        either = "|".join([*exact, *sorted(loose, key=len, reverse=True)]) or "(?!)"
        self._pattern = re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])")

    @classmethod
    def of(cls, settings: PromptSettings, cases: Iterable[str]) -> Self:
        return cls(() if settings.opponent_names else cases)

    def label(self, case: str) -> str:
        return self._labels.get(case, "another case" if self._labels else case)

    def case(self, label: str, cases: Iterable[str]) -> str | None:
        """The case that a reader knows by this label, in any letter case; `17` is `case 17`."""
        wanted = " ".join(label.lower().split())
        return next((c for c in cases if self.label(c).lower() in (wanted, f"case {wanted}")), None)

    def labelled(self, text: str) -> str:
        """The evaluator's own text, with each name replaced by its label."""
        return self._pattern.sub(lambda found: self._labels.get(found[0], HIDDEN), text)

    def text(self, text: str) -> str:
        """Text that a model may have written. A label would tell it whose name it had guessed."""
        return self._pattern.sub(HIDDEN, text)

    def code(self, code: str, suffix: str) -> str:
        """The program without names in its comments and strings."""
        wording = (
            (tokens.Token(*found.span(), found[0]), self.text(found[0]))
            for found in (tokens.scan(code, suffix) if self._labels else ())
            if found["comment"] or found["string"]
        )
        return tokens.substitute(code, wording)


def _spellings(name: str) -> str:
    """A pattern for the name without its arguments. "Tit For Tat" also finds tit_for_tat."""
    stem = re.split(r":| \[|\(", name)[0].strip()
    words = re.findall(r"[^\s_-]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem))
    if len(stem) < _SHORTEST or not words:
        return ""
    # A single word in lower case, such as "random", is more likely meant as a word.
    return f"(?i:{'[ _-]?'.join(map(re.escape, words))})" if words[1:] else re.escape(stem)
