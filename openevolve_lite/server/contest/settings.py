"""All that a contest's organiser decides."""

import secrets
from datetime import UTC, datetime
from typing import Any, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AwareDatetime, Field, ValidationError

from openevolve_lite.commands.arena.setting import RuleChoices
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.section import Section

USUAL_PRESET = "axelrod"


class ContestSettings(Section):
    title: str = Field(default="Prisoner's Dilemma tournament", min_length=1, max_length=100)
    # The organiser's own words, at the top of the rules page.
    about: str = Field(default="", max_length=10_000)
    choices: RuleChoices = RuleChoices(USUAL_PRESET)
    payoffs: Payoffs = Payoffs()
    # It fixes the noise and the games' lengths, so it is secret until the code is published and
    # the contest cannot reopen. Entries see numbers derived from it, so it is too long to guess.
    seed: int = Field(default_factory=lambda: secrets.randbits(53), ge=0)
    deadline: AwareDatetime | None = None
    # Such as Europe/Berlin, for the deadline and every time shown. Empty for this machine's.
    time_zone: str = ""
    # Whether the organiser has changed the rules since the contest was first served.
    rules_are_own: bool = False
    # When they last did so with someone invited, who is to be told.
    rules_changed: float | None = None
    closed: bool = False
    # Whether the code is to be published as soon as nothing is left to play.
    publishing: bool = False
    published: bool = False
    max_kb: int = Field(default=1024, ge=1, le=65_536)
    uploads_per_hour: int = Field(default=20, ge=1, le=100_000)
    max_entrants: int = Field(default=500, ge=1, le=2000)
    # Links start with the public `url`, or without one with the `address` last listened on.
    url: str = Field(default="", pattern=r"^(https?://[\w.:\[\]-]+/?)?$")
    address: str = "http://127.0.0.1:8000"

    @property
    def conditions(self) -> Conditions:
        return self.choices.conditions(USUAL_PRESET, self.payoffs)

    @property
    def terms(self) -> str:
        """All that decides a pair's games but the pair. Results under other terms do not count."""
        return f"{self.seed} {self.conditions.terms}"

    @property
    def is_open(self) -> bool:
        return not self.closed and (self.deadline is None or datetime.now(UTC) < self.deadline)

    def link(self, token: str) -> str:
        """A browser sends what follows `#` to no server, so it reaches no log or referrer."""
        return f"{(self.url or self.address).rstrip('/')}/enter#{token}"

    def local_time(self, moment: datetime | float) -> str:
        moment = moment if isinstance(moment, datetime) else datetime.fromtimestamp(moment, UTC)
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M %Z}"

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.time_zone) if self.time_zone else None

    def changed(self, **changes: Any) -> Self:
        """The deadline may be text, as it was typed. An error names a value by its flag."""
        if changes.get("time_zone"):
            changes["time_zone"] = _zone_named(changes["time_zone"])
        if isinstance(typed := changes.get("deadline"), str):
            zone = self.changed(time_zone=changes.get("time_zone", self.time_zone)).zone
            changes["deadline"] = _read_deadline(typed, zone)
        try:
            return self.model_validate(dict(self) | changes)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][-1]).replace("_", "-")
            what = f"The payoff {name}" if fault["loc"][0] == "payoffs" else f"--{name}"
            problem = "Write it as https://example.org" if name == "url" else fault["msg"]
            raise UsageError(f"{what} is {str(fault['input'])[:40]!r}. {problem}.") from error


def _zone_named(typed: str) -> str:
    for name in available_timezones():
        if name.casefold() == "_".join(typed.split()).casefold():
            return name
    raise UsageError(f"--time-zone is {typed[:40]!r}. Write it as Europe/Berlin or UTC.")


def _read_deadline(text: str, zone: ZoneInfo | None) -> datetime | None:
    """A time without an offset is in the given zone, and a bare date means that day's end."""
    text = text.strip()
    if text.lower() in ("", "none"):
        return None
    try:
        moment = datetime.fromisoformat(f"{text} 23:59:59" if len(text) <= 10 else text)
        moment = moment.replace(tzinfo=moment.tzinfo or zone)
        return moment.astimezone(zone).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"--deadline is {text[:40]!r}. Write it as 2030-05-31 18:00, "
            "with an offset such as +02:00 if you like, or as none."
        ) from error
