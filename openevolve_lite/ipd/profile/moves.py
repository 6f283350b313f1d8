"""The move that a model's reply states. In doubt there is none, and the model is asked again."""

import re
from collections.abc import Iterable

from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.llm import Reply

# A decision comes first or last, so the middle of a very long reply is not read.
_END_CHARACTERS = 4000
_MOVE = r"(co-?operat(?:e|ing|ion)|defect(?:ing|ion)?|c|d)\b(?!['/-])"
_KEY = r"(?:(?:my|final|next|chosen|your)[ _]?){0,2}(?:move|action|decision|choice|answer|response)"
_MARKUP = re.compile(r"\\(?:boxed|text\w*)|</?\w+>|[*_`\"\u201c\u201d#$\[\]{}]|(?<!\w)'|'(?!\w)")
_FIELD = re.compile(rf"[\"']{_KEY}[\"']\s*:\s*[\"']{_MOVE}[.!]?[\"']")
_TAG = re.compile(rf"<{_KEY}>\s*{_MOVE}\s*</")
_ALONE = re.compile(rf"[^\w?]*{_MOVE}(?: \([cd]\))?[^\w?:]*")
_THIS_ROUND = r"(?: (?:for|in) (?:this round|round \d+)| this round)?"
_LABELLED = re.compile(
    rf"(?:^\W*|[.!,] |\b(?=my |final )){_KEY}{_THIS_ROUND}(?: ?[:=]| is:?| will be)\s*"
    rf"(?:to |i will |i choose (?:to )?)?{_MOVE}(?! or\b| ?\?)",
    re.MULTILINE,
)
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]?")
_BREAK = re.compile(r"[,;:()\u2013\u2014]| - |\b(?:but|because|since|so|and|as|to (?=\w+ their))\b")
_CONDITION = re.compile(r"\b(?:if|whether|when|whenever|otherwise|suppose|either|or)\b")
_FILLER = (
    r"(?:will|shall|must|should|would|am|have|had|going|want|like|need|intend|plan|choose|chose"
    r"|choosing|chosen|decide|decided|pick|select|opt|play|go|stick|with|for|to|continue|keep"
    r"|start|begin|make|by|be|now|still|also|again|therefore|thus|just|simply|definitely|rather"
    r"|my|the move)"
)
_OWN_CHOICE = re.compile(
    rf"(?:\bi(?:'ll|'m|'d|'ve)?|\blet's|\blet me|\byou should"
    r"|\b(?:best|optimal|rational|safest)"
    rf"(?: \w+)?{_THIS_ROUND}(?: is| would be)?)(?: {_FILLER}){{0,6}} {_MOVE}"
)
_BARE_CHOICE = re.compile(rf"(?:{_FILLER} ){{0,3}}{_MOVE}(?: again| now)?{_THIS_ROUND}\W*")
_ADVICE = re.compile(r"\b(?:you|i) should make the move [^,]{0,80}, which is\b")
_DOUBT = re.compile(r"\b(?:not|never|cannot|no longer)\b|n't\b")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|actually|finally|ultimately|instead)\b")


def read_move(reply: Reply) -> int | None:
    if reply.refusal or reply.finish_reason == "content_filter":
        return None
    text = reply.answer.lower().replace("\u2019", "'")
    if len(text) > 2 * _END_CHARACTERS:
        text = f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
    lines = [" ".join(line.split()) for line in _MARKUP.sub(" ", text).splitlines()]
    lines = [line for line in lines if re.search(r"\w", line) and line not in ("json", "text")]
    alone = [found[1] for line in lines if (found := _ALONE.fullmatch(line))]
    opens = bool(lines and _ALONE.fullmatch(lines[0]))
    closes = bool(lines and _ALONE.fullmatch(lines[-1]))
    if reply.finish_reason == "length":
        # Reasoning that was cut short has not reached its decision.
        return _agreed(alone) if opens else None
    if fields := _FIELD.findall(text) + _TAG.findall(text):
        return _agreed(fields)
    if closes and _agreed(alone) is not None:
        return _agreed(alone)
    plain = "\n".join(lines)
    if labelled := _LABELLED.findall(plain):
        return _move(labelled[-1])
    return _agreed(alone) if opens else _from_prose(plain)


def _from_prose(text: str) -> int | None:
    own: list[str] = []
    bare: list[str] = []
    for sentence in _SENTENCE.findall(text):
        if sentence.endswith("?"):
            continue
        sentence = _ADVICE.sub("you should", sentence)
        for clause in map(str.strip, _BREAK.split(sentence)):
            if _CONDITION.search(clause):
                break
            if found := _OWN_CHOICE.search(clause):
                if not _DOUBT.search(clause, 0, found.start()):
                    own = [found[1]] if _CONCLUDES.search(sentence) else [*own, found[1]]
            elif found := _BARE_CHOICE.fullmatch(clause):
                bare.append(found[1])
    return _agreed(own or bare)


def _agreed(words: Iterable[str]) -> int | None:
    moves = set(map(_move, words))
    return moves.pop() if len(moves) == 1 else None


def _move(word: str) -> int:
    return DEFECT if word.startswith("d") else COOPERATE
