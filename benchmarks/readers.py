"""What prompts are worth to readers: models that see one alone, and remember and run nothing.

    python benchmarks/readers.py step FOLDER
    python benchmarks/readers.py table FOLDER --entries ENTRIES

FOLDER holds three runs with the shipped config and hidden names. `step` tells run N the file
FOLDER/N.reply, if there is one, and writes its next FOLDER/N.prompt. Have a new reader answer each.
Prompts, replies, leaders and CPU times are kept in FOLDER/N.log, and `step --replay OTHER` tells
the replies that another folder has kept. `table` scores the leader that each run had after so many
replies. It counts tokens with the package `tokenizers`, in a version below 1.
"""

import argparse
import shutil
import sys
from pathlib import Path
from statistics import median

import yaml
from measured_runs import shipped_config, watch
from strangers import Scores, scores_of

RUNS = (1, 2, 3)
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def cpu_of(output, *arguments):
    with output.open("w", encoding="utf-8") as file:
        command = [sys.executable, "-m", "openevolve_lite", *arguments]
        return watch(command, stdout=file).cpu_seconds


def advance(folder, number):
    run, prompt, reply, log = (
        folder / f"{number}.{it}" for it in ("run", "prompt", "reply", "log")
    )
    log.mkdir(exist_ok=True)
    told = len(list(log.glob("*.reply")))
    if reply.exists():
        kept = log / str(told := told + 1)
        seconds = cpu_of(kept.with_suffix(".verdict"), "tell", run, reply)
        kept.with_suffix(".tell").write_text(str(seconds))
        prompt.rename(kept.with_suffix(".prompt"))
        reply.rename(kept.with_suffix(".reply"))
        shutil.copy(run / "best_program.py", kept.with_suffix(".py"))
        lines = kept.with_suffix(".verdict").read_text(encoding="utf-8").splitlines()
        print(f"Run {number}, reply {told}:", *(it for it in lines if it.endswith(".")), sep="\n  ")
    if not prompt.exists():
        start = [] if run.exists() else ["-c", folder / "config.yaml", "--seed", str(100 + number)]
        seconds = cpu_of(draft := log / "next", "ask", run, *start)
        (log / f"{told + 1}.ask").write_text(str(seconds))
        draft.rename(prompt)
    print(f"{prompt} awaits reply {told + 1} in {reply}", flush=True)


def step(options):
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    if not (config := folder / "config.yaml").exists():
        config.write_text(yaml.safe_dump(shipped_config({"prompt": {"opponent_names": False}})))
    for number in options.runs:
        advance(folder, number)
        kept = options.replay.glob(f"{number}.log/*.reply") if options.replay else ()
        for reply in sorted(kept, key=lambda each: int(each.stem)):
            if not (folder / f"{number}.log" / reply.name).exists():
                shutil.copy(reply, folder / f"{number}.reply")
                advance(folder, number)


def table(options):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained(TOKENIZER)
    logs = [options.folder / f"{number}.log" for number in options.runs]

    def tokens(text):
        return len(tokenizer.encode(text))

    def total(log, replies, measure, *kinds):
        files = (log / f"{number + 1}.{kind}" for number in range(replies) for kind in kinds)
        return sum(measure(each.read_text(encoding="utf-8")) for each in files)

    columns = [(tokens, "prompt"), (tokens, "reply"), (float, "ask", "tell")]
    print(f"| Replies | Prompt tokens | Reply tokens | CPU seconds | {Scores.HEADINGS} |")
    print("|---" * 9 + "|")
    for replies in options.after:
        totals = (median(total(log, replies, *column) for log in logs) for column in columns)
        scores = Scores.cells([scores_of(log / f"{replies}.py", options.entries) for log in logs])
        print(f"| {replies} | {' | '.join(f'{it:,.0f}' for it in totals)} | {scores} |", flush=True)


def main():
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("folder", type=Path)
    shared.add_argument("--runs", type=int, nargs="+", default=RUNS)
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    one = commands.add_parser("step", parents=[shared])
    one.add_argument("--replay", type=Path, help="a folder whose replies are told in turn")
    one.set_defaults(do=step)
    all_runs = commands.add_parser("table", parents=[shared])
    all_runs.add_argument("--entries", type=Path, required=True, help="other people's strategies")
    all_runs.add_argument("--after", type=int, nargs="+", default=[1, 5, 10])
    all_runs.set_defaults(do=table)
    options = parser.parse_args()
    options.do(options)


if __name__ == "__main__":
    main()
