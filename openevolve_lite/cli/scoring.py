"""`evaluate` and `validate`."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from openevolve_lite.cli import options, terminal
from openevolve_lite.errors import CandidateError

if TYPE_CHECKING:
    from openevolve_lite.commands.scoring import Scored
    from openevolve_lite.ipd.validation.findings import Findings, Ranked, UnseenScores

Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="As axelrod.Tournament takes it.")]
Noise = Annotated[float | None, Option(help="The chance that a move is flipped.")]
Turns = Annotated[int | None, Option(help="Turns in a match.")]
ProbEnd = Annotated[float | None, Option(help="The chance that a match ends after each turn.")]

TOP = 10


def evaluate(
    program: Annotated[str, Argument(help="A strategy's file, or an axelrod name.")],
    evaluator: Annotated[Path | None, Argument(help="Instead of the config's.")] = None,
    config: options.ConfigFile = None,
    seed: Seed = 0,
    noise: Noise = None,
    turns: Turns = None,
    prob_end: ProbEnd = None,
    payoffs: options.Points = None,
    repetitions: Annotated[int | None, Option(help="Matches against each opponent.")] = None,
    as_json: options.Json = False,
    log_level: options.Level = None,
) -> None:
    """Score one strategy against the field, or one program with your own evaluator."""
    from openevolve_lite.commands import runs, scoring

    loaded = runs.with_files(
        options.read_config(config, log_level), config is not None, None, evaluator
    )
    loaded = scoring.with_rules(
        loaded, payoffs, prob_end, noise=noise, turns=turns, repetitions=repetitions
    )
    try:
        scored = scoring.evaluate(program, loaded, seed, options.notices(loaded))
    except CandidateError as error:
        if not as_json:
            raise
        terminal.say_json({"score": None, "error": str(error), "metrics": {}, "artifacts": {}})
        raise Exit(1) from None
    metrics, artifacts = scored.result.metrics, scored.result.artifacts
    if as_json:
        found = {"score": scored.score, "error": None, "metrics": metrics, "artifacts": artifacts}
        terminal.say_json(found | ({"held_out": scored.held_out} if scored.held_out else {}))
    elif scored.measure:
        _show_matches(scored, scored.measure)
    else:
        terminal.say(f"{scored.name}: {scored.score:.4f}\n")
        rows = [(name, str(each)) for name, each in (metrics | artifacts).items()]
        terminal.say_table(["name", "value"], rows)


def validate(
    subject: Annotated[str, Argument(metavar="RUN|PROGRAM", help="A run's winner, or a strategy.")],
    config: options.ConfigFile = None,
    repetitions: Annotated[int, Option(min=1, max=100)] = 5,
    seed: Seed = 0,
    noise: Noise = None,
    turns: Turns = None,
    prob_end: ProbEnd = None,
    payoffs: options.Points = None,
    robustness: Annotated[
        bool, Option(help="Also try noise, other match lengths and a best response.")
    ] = True,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Rank a strategy among the field, and try it on unseen opponents, itself and populations."""
    from openevolve_lite.commands import scoring

    with terminal.progress("Round robin") as advance:
        found = scoring.validate(
            scoring.subject_of(subject, config, terminal.note),
            seed=seed,
            repetitions=repetitions,
            noise=noise,
            turns=turns,
            payoffs=payoffs,
            prob_end=prob_end,
            robustness=robustness,
            workers=workers,
            scheduler=scheduler,
            progress=advance,
            notify=terminal.note,
        )
    if as_json:
        terminal.say_json(found.model_dump())
    else:
        _show_findings(found)


def _show_matches(scored: "Scored", measure: str) -> None:
    from openevolve_lite.ipd.engine.traces import LEGEND

    facts = scored.result.metrics | scored.result.artifacts
    terminal.say(
        f"{scored.name}: {scored.score:.4f} {measure.removeprefix('payoff ')} "
        f"against {len(facts['opponent_scores'])} opponents"
        + (" and a sample of generated ones\n" if "score_generated" in facts else "\n")
    )
    numbers = [(name, f"{each:.4f}") for name, each in facts.items() if isinstance(each, float)]
    terminal.say_table(["measure", ">value"], numbers)
    terminal.say(f"\nWhere most is lost. {LEGEND}\n{facts['worst_matches']}")
    _show_held_out(scored.held_out)


def _show_findings(found: "Findings") -> None:
    terminal.say(
        f"{found.name} ranks {found.rank} of {len(found.standings)} with {found.score:.4f} per "
        f"turn ({found.repetitions} repetitions, seed {found.seed})\n"
    )
    rows = [
        [str(rank), each.name, f"{each.score:.4f}"]
        for rank, each in enumerate(found.standings, 1)
        if rank <= TOP or rank == found.rank
    ]
    terminal.say_table([">rank", "player", ">score"], rows)
    if found.conditions:
        terminal.say("\nA strategy that is fitted to one field may do badly outside it:\n")
        _show_ranks("condition", found.conditions)
    _show_held_out(found.held_out)
    if found.unseen:
        _show_unseen(found.name, found.unseen)
    _show_own_kind(found)
    for check, error in found.failures.items():
        terminal.say(f"\nWith {check}, it fails: {error}")
    for each in found.checks:
        terminal.say(f"\n{each.title}. {each.text}")


def _show_unseen(name: str, unseen: "UnseenScores") -> None:
    terminal.say(f"\nAgainst {unseen.opponents} unseen opponents, which no search meets:\n")
    best = unseen.library_best
    rows = [
        [name, "failed" if unseen.score is None else f"{unseen.score:.4f}"],
        [f"the library's best, {best.name}", f"{best.score:.4f}"],
        *(
            [f"initial program {each.name}", f"{each.score:.4f}"]
            for each in unseen.initial_programs
        ),
    ]
    terminal.say_table(["player", f">{unseen.measure}"], rows)
    if unseen.score is not None and (error := unseen.lead_standard_error) is not None:
        terminal.say(
            f"Its lead over the library's best is {unseen.score - best.score:+.4f}, with a "
            f"standard error of {error:.4f} over the choice of opponents."
        )


def _show_own_kind(found: "Findings") -> None:
    if games := found.against_itself:
        terminal.say("\nPayoff per turn against a copy of itself:\n")
        rows = [
            [f"{game.noise * 100:g}%", f"{game.score:.4f}"]
            + [f"{each.score:.4f}" for each in game.others]
            for game in games
        ]
        names = [found.name, *(each.name for each in games[0].others)]
        terminal.say_table([f">{each}" for each in ("noise", *names)], rows)
    if moran := found.populations:
        terminal.say(
            f"\nIn a population of {moran.size}, the mean probability that one copy takes over "
            f"({1 / moran.size:.3g} is neutral), and that it holds off one mutant:\n"
        )
        _show_ranks("as", [moran.invader, moran.resister])


def _show_ranks(heading: str, ranks: Sequence["Ranked"]) -> None:
    rows = [
        [each.name, str(each.rank), f"{each.score:.4f}", f"{each.rival.score:.4f}", each.rival.name]
        for each in ranks
    ]
    terminal.say_table([heading, ">rank", ">score", ">best other", ""], rows)


def _show_held_out(names: Sequence[str]) -> None:
    if names:
        # Some of the library's names hold commas.
        listed = f"Held out of the search ({len(names)}): {'; '.join(names)}"
        terminal.say(f"\n{textwrap.fill(listed, 100)}")


COMMANDS = [evaluate, validate]
