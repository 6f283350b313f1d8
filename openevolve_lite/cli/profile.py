"""The `profile` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import options, terminal
from openevolve_lite.errors import UsageError

if TYPE_CHECKING:
    from openevolve_lite.ipd.profile import Estimate
    from openevolve_lite.ipd.profile.games import History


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
    from openevolve_lite.ipd.profile import Design
    from openevolve_lite.ipd.profile import verify as verifier

    targets = targets or []
    of_model = bool(model or api_base or prompt or (config and not (targets or verify)))
    if [bool(targets), of_model, bool(verify)].count(True) != 1 or (compare and not targets):
        raise UsageError("Give one of: PLAYER, --model NAME, --verify DIR or --compare DIR DIR.")
    if verify:
        history = verifier.verify(verify)
        terminal.note(f"Verified all {history.design.total_rounds:,} rounds.")
        return _show(history, as_json, {})

    # It draws figures, and matplotlib is slow to import.
    from openevolve_lite.commands import profile as command

    if compare:
        folder = output or Path("profiles")
        named = command.compare_profiles(targets, folder, terminal.note)
        terminal.note(f"Wrote comparison.csv and its figures to {folder}")
        return _show_comparison(named, as_json)
    if len(targets) > 1:
        raise UsageError(
            "Profile one player at a time, and quote a name that has spaces. "
            "To compare finished profiles, add --compare."
        )
    settings = options.read_config(config)
    design = Design(games, rounds, seed, settings.game.payoffs)
    if of_model:
        llm = settings.llm.overridden(api_base, model)
        with terminal.progress("Rounds") as advance:
            made = command.profile_model(llm, design, prompt, output, advance, terminal.note)
    else:
        made = command.profile_strategy(targets[0], design, settings.sandbox, output)
    terminal.note(f"Wrote the tables and figures to {made.folder}")
    _show(made.history, as_json, {"folder": str(made.folder), **made.usage})


def _show(history: "History", as_json: bool, extra: dict[str, object]) -> None:
    from openevolve_lite.ipd.profile.metrics import LABELS, measure

    if as_json:
        return terminal.say_json(_fields(history) | extra)
    design = history.design
    terminal.say(
        f"{history.player}: {design.games:,} x {design.rounds:,} rounds against each opponent"
    )
    terminal.say_table(
        ["Metric", ">Value", ">95% interval", ">Count", ">Out of"],
        [
            [LABELS[name], _value(each), _interval(each), f"{each.count:,.10g}", f"{each.out_of:,}"]
            for name, each in measure(history).items()
        ],
    )
    if history.unreadable:
        terminal.say(
            f"{history.unreadable:,} of {design.total_rounds:,} rounds were unreadable. "
            "Cooperation was played in their place, and they are left out of the metrics."
        )


def _show_comparison(named: dict[str, "History"], as_json: bool) -> None:
    from openevolve_lite.ipd.profile.metrics import LABELS, measure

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
