"""The `explain` command."""

import textwrap
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import options, terminal

if TYPE_CHECKING:
    from openevolve_lite.ipd.explaining.findings import Explanation, Part


def explain(
    subject: Annotated[str, Argument(metavar="RUN|PLAYER", help="A run's winner, or a strategy.")],
    config: options.ConfigFile = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="The first of the random seeds.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Show what each rule of a strategy earns, where it falls behind, and how to exploit it."""
    from openevolve_lite.commands import scoring

    with terminal.progress("Explaining") as advance:
        given = scoring.subject_of(subject, config, terminal.note)
        found = scoring.explain(given, seed, advance, terminal.note)
    if as_json:
        terminal.say_json(found.model_dump())
        return
    score = f"{found.score:.4f} ± {found.standard_error:.4f}"
    terminal.say(f"{found.name}: {score} {found.measure}, on {found.seeds} seeds.")
    _show_parts(found)
    _show_conditions(found)
    _show_response(found)
    for check in found.checks:
        terminal.say(f"\n{check.title}. {check.text}")


def _show_parts(found: "Explanation") -> None:
    if not found.parts:
        terminal.say("\nIt has no rule or statement that can be knocked out.")
        return
    terminal.say("\nWhat each part earns: the score with it, less the score without.\n")
    rows = [
        [
            str(each.line),
            textwrap.shorten(_caption(each), 70, placeholder=" ..."),
            f"{_figure(each.worth, '+')} ± {_figure(each.standard_error)}",
            _figure(each.worth_long, "+"),
            _figure(each.worth_noisy, "+"),
            textwrap.shorten("; ".join(it.name for it in each.opponents[:2]), 40),
        ]
        for each in found.parts
    ]
    headings = [">line", "part", ">worth", ">if long", ">if noisy", "most against"]
    terminal.say_table(headings, rows)
    if found.needed:
        terminal.say(f"It fails without line {', '.join(map(str, found.needed))}.")


def _caption(part: "Part") -> str:
    return f"(all rules with) {part.text}" if part.kind == "statistic" else part.text


def _show_conditions(found: "Explanation") -> None:
    terminal.say("\nPayoff per turn against the field, beside the library's best:\n")
    rows = [
        [
            *(f"{each.turns:,}", f"{100 * each.noise:g}%"),
            *("fails" if each.error else _figure(each.score), _figure(each.lead, "+")),
            *(_figure(each.library_best), each.library_best_name),
        ]
        for each in sorted(found.conditions, key=lambda each: (each.noise, each.turns))
    ]
    terminal.say_table([">turns", ">noise", ">score", ">lead", ">library's best", ""], rows)


def _show_response(found: "Explanation") -> None:
    from openevolve_lite.programs.folding import fold

    if (best := found.best_response) and found.against_itself is not None:
        bound, gap = "" if best.exact else "at least ", best.payoff - found.against_itself
        terminal.say(
            f"\nWithout noise, a best response takes {bound}{best.payoff:.4f} a turn: "
            f"{gap:+.4f} on the {found.against_itself:.4f} of a copy."
            + " The player uses chance, so this is one match:"
            * best.random
        )
        terminal.say(f"  its moves:    {fold(best.moves)}\n  the player's: {fold(best.replies)}")
    if worst := found.worst_opponent:
        terminal.say(
            f"Of the field, {worst.name} hurts it most: it takes {worst.payoff:.4f} a turn, "
            f"and leaves {worst.leaves:.4f}."
        )


def _figure(value: float | None, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}.4f}"


COMMANDS = [explain]
