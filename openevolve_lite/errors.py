"""The errors that end a command with a message instead of a traceback."""


class UsageError(Exception):
    """The command, the config or an input file is wrong. The message says what to do."""


class WorkError(Exception):
    """The work could not go on. Whatever was finished is stored."""


class CandidateError(Exception):
    """Untrusted code or a model's reply failed. That is an outcome to record, not an outage."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"
