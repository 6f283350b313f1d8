"""What `profile` does: plays a strategy's or a model's games, and writes their tables."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from openevolve_lite.errors import UsageError
from openevolve_lite.files import read_text
from openevolve_lite.ipd.players.sources import load_player
from openevolve_lite.ipd.profile import figures, journal, prompt, sheets, tables
from openevolve_lite.ipd.profile.games import Advance, History, Plan, play_games
from openevolve_lite.ipd.profile.model_player import ModelPlayer, rounds_left
from openevolve_lite.ipd.profile.verify import verify
from openevolve_lite.llm import Client, LLMSettings, Reply
from openevolve_lite.report.render.wording import dollars
from openevolve_lite.sandbox import SandboxSettings

Notify = Callable[[str], None]


class ModelUsage(NamedTuple):
    calls: int
    tokens: int
    # In dollars; None if the model has no price.
    cost: float | None


@dataclass(frozen=True)
class Profile:
    history: History
    folder: Path
    usage: ModelUsage | None = None


def profile_strategy(
    spec: str,
    plan: Plan,
    sandbox: SandboxSettings,
    folder: Path | None = None,
    advance: Advance = lambda *_: None,
) -> Profile:
    """`spec` is a player's file or an axelrod name."""
    player = load_player(spec, sandbox)
    folder = folder or tables.default_folder(player.name, plan)
    with _writing_to(folder):
        if (folder / journal.FILE_NAME).exists():
            raise UsageError(f"{folder} holds a model's profile. Choose another folder with -o.")
        tables.claim(folder, player.name, plan)
        return _written(Profile(play_games(player, plan, advance), folder))


def profile_model(
    llm: LLMSettings,
    plan: Plan,
    template_file: Path | None = None,
    folder: Path | None = None,
    advance: Advance = lambda *_: None,
    notify: Notify = lambda _: None,
) -> Profile:
    """Profiles the settings' first model. Replies that the folder holds are not asked for again."""
    if not llm.usable:
        raise UsageError(llm.how_to_enable)
    model = llm.pick(0)
    folder = folder or tables.default_folder(model, plan)
    template = read_text(template_file) if template_file else prompt.DEFAULT_TEMPLATE
    prompt.check_template(template)
    with _writing_to(folder):
        tables.claim(folder, model, plan)
        with journal.open_journal(folder, model, plan, template) as stored:
            if stored.answers:
                notify(f"Resuming from {len(stored.answers):,} stored replies.")
            notify(
                f"This makes {rounds_left(plan, stored):,} calls to {model}, and one more for each "
                f"unreadable reply. Replies are kept in {folder}: repeat the command to resume."
            )
            player = ModelPlayer(Client(llm, notify), model, template, plan, stored, advance)
            history = asyncio.run(player.play_games())
        replies = [answer.reply for answer in stored.answers.values()]
        usage = _usage(llm, replies, notify)
        if history.unreadable and (cut := sum(each.finish_reason == "length" for each in replies)):
            notify(f"{cut:,} replies were cut off; a higher llm.max_tokens may help.")
        return _written(Profile(history, folder, usage))


def compare_profiles(
    places: Sequence[str], folder: Path, notify: Notify = lambda _: None
) -> dict[str, History]:
    """Verifies finished profiles, and writes one table and one figure of them all."""
    histories = [verify(Path(place)) for place in places]
    players = [history.player for history in histories]
    named = {
        history.player if players.count(history.player) == 1 else place: history
        for history, place in zip(histories, places, strict=True)
    }
    if len({history.plan for history in histories}) > 1:
        notify("Warning: these profiles differ in games, rounds, seed or payoffs.")
    rows = [
        row | {"player": sheets.fitted(name)}
        for name, history in named.items()
        for row in tables.profile_rows(history)
    ]
    with _writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        sheets.write(folder / "comparison.csv", rows)
        figures.draw_comparison(named, folder / "comparison")
    return named


def _usage(llm: LLMSettings, replies: Sequence[Reply], notify: Notify) -> ModelUsage:
    tokens_in = sum(reply.prompt_tokens for reply in replies)
    tokens_out = sum(reply.completion_tokens for reply in replies)
    costs = [each for each in map(llm.cost_of, replies) if each is not None]
    notify(
        f"{len(replies):,} replies, {tokens_in:,} tokens in and {tokens_out:,} out"
        + (f", {dollars(sum(costs))}." if costs else ".")
    )
    return ModelUsage(len(replies), tokens_in + tokens_out, sum(costs) if costs else None)


def _written(profile: Profile) -> Profile:
    tables.write_tables(profile.folder, profile.history)
    figures.draw_profile(profile.history, profile.folder / "profile")
    return profile


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"Cannot use {error.filename or folder}: {error.strerror}.") from error
