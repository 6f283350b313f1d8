"""What `profile` does: plays a strategy's or a model's games, and writes their tables."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from openevolve_lite.commands.arena.setting import Notify, OnProgress, ignore
from openevolve_lite.disk import outputs
from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players.sources import load_player
from openevolve_lite.ipd.profile import figures, journal, prompt, sheets, tables
from openevolve_lite.ipd.profile.games import Design, History, play_games
from openevolve_lite.ipd.profile.model_player import ModelPlayer, rounds_left
from openevolve_lite.ipd.profile.verify import verify
from openevolve_lite.llm import Client, LLMSettings, Reply
from openevolve_lite.report.render.wording import dollars
from openevolve_lite.sandbox import SandboxSettings


class Profile(NamedTuple):
    history: History
    folder: Path
    # A model's `calls`, `tokens` and `cost`. That is in dollars, or None if it has no price.
    usage: dict[str, float | None]


def profile_strategy(
    spec: str, design: Design, sandbox: SandboxSettings, folder: Path | None = None
) -> Profile:
    """`spec` is a player's file or an axelrod name."""
    player = load_player(spec, sandbox)
    folder = folder or tables.default_folder(player.name, design)
    tables.claim(folder, player.name, design)
    if (folder / journal.FILE_NAME).exists():
        raise UsageError(f"{folder} holds a model's profile. Choose another folder with -o.")
    return _written(Profile(play_games(player, design), folder, {}))


def profile_model(
    llm: LLMSettings,
    design: Design,
    template_file: Path | None = None,
    folder: Path | None = None,
    advance: OnProgress = ignore,
    notify: Notify = ignore,
) -> Profile:
    """Profiles the settings' first model. Replies that the folder holds are not asked for again."""
    if not llm.usable:
        raise UsageError(llm.how_to_enable)
    model = llm.pick(0)
    folder = folder or tables.default_folder(model, design)
    template = read_text(template_file) if template_file else prompt.DEFAULT_TEMPLATE
    prompt.check_template(template)
    tables.claim(folder, model, design)
    with journal.open_journal(folder, model, design, template) as stored:
        if stored.answers:
            notify(f"Resuming from {len(stored.answers):,} stored replies.")
        notify(
            f"This makes {rounds_left(design, stored):,} calls to {model}, and one more for each "
            f"unreadable reply. Replies are kept in {folder}: repeat the command to resume."
        )
        player = ModelPlayer(Client(llm, notify), model, template, design, stored, advance)
        history = asyncio.run(player.play_games())
    replies = [answer.reply for answer in stored.answers.values()]
    usage = _usage(llm, replies, notify)
    if history.unreadable and (cut := sum(each.finish_reason == "length" for each in replies)):
        notify(f"{cut:,} replies were cut off; a higher llm.max_tokens may help.")
    return _written(Profile(history, folder, usage))


def compare_profiles(
    places: Sequence[str], folder: Path, notify: Notify = ignore
) -> dict[str, History]:
    """Verifies finished profiles, and writes one table and one figure of them all."""
    outputs.claim_folder(folder)
    histories = [verify(Path(place)) for place in places]
    players = [history.player for history in histories]
    named = {
        history.player if players.count(history.player) == 1 else place: history
        for history, place in zip(histories, places, strict=True)
    }
    if len({history.design for history in histories}) > 1:
        notify("Warning: these profiles differ in games, rounds, seed or payoffs.")
    rows = [
        row | {"player": sheets.fitted(name)}
        for name, history in named.items()
        for row in tables.profile_rows(history)
    ]
    sheets.write(folder / "comparison.csv", rows)
    figures.draw_comparison(named, folder / "comparison")
    return named


def _usage(llm: LLMSettings, replies: Sequence[Reply], notify: Notify) -> dict[str, float | None]:
    tokens_in = sum(reply.prompt_tokens for reply in replies)
    tokens_out = sum(reply.completion_tokens for reply in replies)
    costs = [each for each in map(llm.cost_of, replies) if each is not None]
    notify(
        f"{len(replies):,} replies, {tokens_in:,} tokens in and {tokens_out:,} out"
        + (f", {dollars(sum(costs))}." if costs else ".")
    )
    cost = sum(costs) if costs else None
    return {"calls": len(replies), "tokens": tokens_in + tokens_out, "cost": cost}


def _written(profile: Profile) -> Profile:
    tables.write_tables(profile.folder, profile.history)
    figures.draw_profile(profile.history, profile.folder / "profile")
    return profile
