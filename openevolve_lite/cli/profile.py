"""The `profile` command."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import options, terminal
from openevolve_lite.errors import UsageError
from openevolve_lite.files import read_text

if TYPE_CHECKING:
    from openevolve_lite.ipd.profile import Estimate, Plan
    from openevolve_lite.ipd.profile.games import History
    from openevolve_lite.llm import LLMSettings


def profile(
    targets: Annotated[
        list[str] | None,
        Argument(
            metavar="[PLAYER]",
            help="A player's file or an axelrod name. With --compare, the folders of profiles.",
        ),
    ] = None,
    model: Annotated[str | None, Option(help="Profile this model, which picks each move.")] = None,
    api_base: Annotated[str | None, Option(help="The model's endpoint.")] = None,
    prompt: Annotated[Path | None, Option(help="A template for the model's prompt.")] = None,
    config: options.ConfigFile = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The folder to write; by default in profiles/.")
    ] = None,
    games: Annotated[int, Option(help="Games against each opponent.")] = 5,
    rounds: Annotated[int, Option(help="Rounds in a game.")] = 100,
    seed: Annotated[int, Option(help="Seeds the Random opponent and the player.")] = 0,
    verify: Annotated[
        Path | None, Option(metavar="DIR", help="Re-check a profile from its history file.")
    ] = None,
    compare: Annotated[
        bool, Option("--compare", help="Put finished profiles in one table and figure.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Measure how a strategy or a model behaves against eight simple opponents.

    To resume an interrupted profile of a model, repeat its command.
    """
    from openevolve_lite.ipd.profile import Plan, tables
    from openevolve_lite.ipd.profile import verify as verifier
    from openevolve_lite.ipd.profile.games import play_games

    targets = targets or []
    of_model = bool(model or api_base or prompt or (config and not (targets or verify)))
    if [bool(targets), of_model, bool(verify)].count(True) != 1 or (compare and not targets):
        raise UsageError("Give one of: PLAYER, --model NAME, --verify DIR or --compare DIR DIR.")
    if verify:
        history = verifier.verify(verify)
        terminal.note(f"Verified all {history.plan.total_rounds:,} rounds.")
        return _show(history, as_json, {})
    try:
        if compare:
            histories = [verifier.verify(Path(target)) for target in targets]
            return _compare(histories, targets, output or Path("profiles"), as_json)
        if len(targets) > 1:
            raise UsageError(
                "Profile one player at a time, and quote a name that has spaces. "
                "To compare finished profiles, add --compare."
            )
        settings = options.read_config(config)
        plan = Plan(games, rounds, seed, settings.game.payoffs)
        extra: dict[str, object] = {}
        if of_model:
            llm = settings.llm.overridden(api_base, model)
            if not llm.usable:
                raise UsageError(llm.how_to_enable)
            folder = output or tables.default_folder(llm.pick(0), plan)
            history, extra = _play_model(llm, prompt, plan, folder)
        else:
            from openevolve_lite.ipd.players.sources import load_player

            player = load_player(targets[0], settings.sandbox)
            folder = output or tables.default_folder(player.name, plan)
            _claim_for_player(folder, player.name, plan)
            with terminal.progress("Rounds") as advance:
                history = play_games(player, plan, advance)
        _write(history, folder)
    except OSError as error:
        raise UsageError(f"Cannot use {error.filename or output}: {error.strerror}.") from error
    _show(history, as_json, {"folder": str(folder), **extra})


def _claim_for_player(folder: Path, name: str, plan: "Plan") -> None:
    from openevolve_lite.ipd.profile import journal, tables

    if (folder / journal.FILE_NAME).exists():
        raise UsageError(f"{folder} holds a model's profile. Choose another folder with -o.")
    tables.claim(folder, name, plan)


def _play_model(
    llm: "LLMSettings", template_file: Path | None, plan: "Plan", folder: Path
) -> tuple["History", dict[str, object]]:
    from openevolve_lite.ipd.profile import prompt, tables
    from openevolve_lite.ipd.profile.journal import open_journal
    from openevolve_lite.ipd.profile.model_player import ModelPlayer, rounds_left
    from openevolve_lite.llm import Client

    model = llm.pick(0)
    template = read_text(template_file) if template_file else prompt.DEFAULT_TEMPLATE
    prompt.check_template(template)
    tables.claim(folder, model, plan)
    with open_journal(folder, model, plan, template) as journal:
        if journal.answers:
            terminal.note(f"Resuming from {len(journal.answers):,} stored replies.")
        terminal.note(
            f"This makes {rounds_left(plan, journal):,} calls to {model}, and one more for each "
            f"unreadable reply. Replies are kept in {folder}: repeat the command to resume."
        )
        with terminal.progress("Rounds") as advance:
            client = Client(llm, terminal.note)
            player = ModelPlayer(client, model, template, plan, journal, advance)
            history = asyncio.run(player.play_games())
    replies = [answer.reply for answer in journal.answers.values()]
    tokens_in = sum(reply.prompt_tokens for reply in replies)
    tokens_out = sum(reply.completion_tokens for reply in replies)
    cost = llm.cost(model, tokens_in, tokens_out)
    terminal.note(
        f"{len(replies):,} replies, {tokens_in:,} tokens in and {tokens_out:,} out"
        + ("." if cost is None else f", ${cost:,.2f}.")
    )
    if history.unreadable and (cut := sum(reply.finish_reason == "length" for reply in replies)):
        terminal.note(f"{cut:,} replies were cut off; a higher llm.max_tokens may help.")
    return history, {"calls": len(replies), "tokens": tokens_in + tokens_out, "cost": cost}


def _write(history: "History", folder: Path) -> None:
    from openevolve_lite.ipd.profile import figures, tables

    tables.write_tables(folder, history)
    figures.draw_profile(history, folder / "profile")
    terminal.note(f"Wrote the tables and figures to {folder}")


def _show(history: "History", as_json: bool, extra: dict[str, object]) -> None:
    from openevolve_lite.ipd.profile.metrics import LABELS, measure

    if as_json:
        return terminal.say_json(_fields(history) | extra)
    plan = history.plan
    terminal.say(f"{history.player}: {plan.games:,} x {plan.rounds:,} rounds against each opponent")
    terminal.say_table(
        ["Metric", ">Value", ">95% interval", ">Count", ">Out of"],
        [
            [LABELS[name], _value(each), _interval(each), f"{each.count:,.10g}", f"{each.out_of:,}"]
            for name, each in measure(history).items()
        ],
    )
    if history.unreadable:
        terminal.say(
            f"{history.unreadable:,} of {plan.total_rounds:,} rounds were unreadable. "
            "Cooperation was played in their place, and they are left out of the metrics."
        )


def _compare(
    histories: Sequence["History"], places: Sequence[str], folder: Path, as_json: bool
) -> None:
    from openevolve_lite.ipd.profile import figures, sheets, tables
    from openevolve_lite.ipd.profile.metrics import LABELS, measure

    players = [history.player for history in histories]
    named = {
        history.player if players.count(history.player) == 1 else place: history
        for history, place in zip(histories, places, strict=True)
    }
    if len({history.plan for history in histories}) > 1:
        terminal.note("Warning: these profiles differ in games, rounds, seed or payoffs.")
    folder.mkdir(parents=True, exist_ok=True)
    rows = [
        row | {"player": sheets.fitted(name)}
        for name, history in named.items()
        for row in tables.profile_rows(history)
    ]
    sheets.write(folder / "comparison.csv", rows)
    figures.draw_comparison(named, folder / "comparison")
    terminal.note(f"Wrote comparison.csv and its figures to {folder}")
    if as_json:
        return terminal.say_json({"profiles": [_fields(history) for history in named.values()]})
    columns = [measure(history) for history in named.values()]
    terminal.say_table(
        ["Metric", *(f">{name}" for name in named)],
        [
            *([label, *(_both(each[key]) for each in columns)] for key, label in LABELS.items()),
            ["Unreadable rounds", *(f"{history.unreadable:,}" for history in named.values())],
        ],
    )


def _fields(history: "History") -> dict[str, object]:
    from openevolve_lite.ipd.profile.metrics import measure

    estimates = measure(history).items()
    return {
        "player": history.player,
        **{name: each.value for name, each in estimates},
        "intervals": {name: None if e.low is None else [e.low, e.high] for name, e in estimates},
        "counts": {name: [each.count, each.out_of] for name, each in estimates},
        "unreadable": history.unreadable,
    }


def _value(estimate: "Estimate") -> str:
    return "n/a" if estimate.value is None else f"{estimate.value:.3f}"


def _interval(estimate: "Estimate") -> str:
    return "n/a" if estimate.low is None else f"{estimate.low:.3f} to {estimate.high:.3f}"


def _both(estimate: "Estimate") -> str:
    return _value(estimate) + ("" if estimate.low is None else f" ({_interval(estimate)})")


COMMANDS = [profile]
