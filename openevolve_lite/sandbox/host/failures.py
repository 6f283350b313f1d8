"""A child's failures, in words that are safe to show and that repeat from run to run."""

import re
import signal

from openevolve_lite.errors import CandidateError

_MAX_MESSAGE = 4000
_KIND = re.compile(r"[a-z][a-z0-9_ -]{0,39}")
_ADDRESS = re.compile(r"\b0x[0-9a-f]{8,16}\b")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(data: bytes) -> str:
    return _CONTROL.sub("", data.decode(errors="replace"))


def garbled() -> CandidateError:
    return CandidateError("protocol", "It wrote something that is no message to its channel.")


def reported(report: bytes) -> CandidateError:
    """The failure that a child claims."""
    kind, _, message = printable(report[: 16 * _MAX_MESSAGE]).partition("\n")
    if not _KIND.fullmatch(kind):
        return garbled()
    return CandidateError(kind, _ADDRESS.sub("0x...", message)[:_MAX_MESSAGE])


def ended(code: int) -> CandidateError:
    """The failure of a child that ended with this exit code or negated signal."""
    if code >= 0:
        return CandidateError("exit", f"It exited with status {code} before it had answered.")
    names = {each.value: each.name for each in signal.Signals}
    return CandidateError("crash", f"It was ended by {names.get(-code, f'signal {-code}')}.")
