"""The desk's form of settings. Beside each field it holds the stored value, as `was-NAME`."""

import re

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.server.contest.settings import ContestSettings
from openevolve_lite.server.web.access import Form

LABELS = {
    "title": "Title",
    "about": "Your own words for the rules page",
    "url": "Public address, for links",
    "deadline": "Deadline",
    "time_zone": "Time zone",
    "preset": "Preset",
    "games": "Games a pair",
    "rounds": "Turns a game",
    "prob_end": "Chance to end",
    "noise": "Noise, 0 to 1",
    "timeout": "Python, s a game",
    "first_move_ms": "First move, ms",
    "move_ms": "Later moves, ms",
    "max_kb": "File size, KB",
    "uploads_per_hour": "Uploads an hour",
    "max_entrants": "Most entrants",
} | {name: name.capitalize() for name in Payoffs.model_fields}


def label_of(flag: re.Match[str]) -> str:
    """Messages name a setting by its flag, which on the desk becomes its field's label."""
    name = flag[1].replace("-", "_")
    return f"“{LABELS[name]}”" if name in LABELS else flag[0]


def stored(settings: ContestSettings) -> dict[str, str]:
    """Each field's text, as a browser would send it back."""
    values = dict(settings) | vars(settings.choices) | dict(settings.payoffs)
    if settings.deadline:
        local = settings.deadline.astimezone(settings.zone)
        values["deadline"] = f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    return {name: _text(values[name]) for name in LABELS}


def edited(form: Form) -> dict[str, str]:
    return {name: form[name] for name in LABELS if form[name] != form[f"was-{name}"]}


def edits(form: Form, settings: ContestSettings) -> dict[str, object]:
    """The changes to make to the settings, which must be those that the page showed."""
    if any(form[f"was-{name}"] != text for name, text in stored(settings).items()):
        raise UsageError(
            "Nothing was saved, because the settings have changed since your page was loaded. "
            "The form now shows them with your own edits. Check it, and save again."
        )
    typed = edited(form)
    changes: dict[str, object] = {
        k: v for k, v in typed.items() if k in ContestSettings.model_fields
    }
    if "time_zone" in typed:  # The deadline means what it reads, in the new zone.
        changes["deadline"] = form["deadline"]
    changes["payoffs"] = {name: form[name] for name in Payoffs.model_fields}
    changes["choices"] = {name: form[name] or None for name in vars(settings.choices)}
    return changes


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).replace("\r\n", "\n").strip()
