"""What a prompt is worth to a reader: a model that sees it alone, and remembers and runs nothing.

    python benchmarks/readers.py step FOLDER -c CONFIG --seed 1
    python benchmarks/readers.py table FOLDER ... --entries ENTRIES

`step` tells the run FOLDER/reply.txt, if there is one, and writes the next FOLDER/prompt.txt. Have
a new reader answer each. `table` scores the leader that each run had after so many replies.
It counts tokens with the package `tokenizers`, in a version below 1.
"""

import argparse
import re
import shutil
import subprocess
from pathlib import Path
from statistics import median

from strangers import Scores, scores_of

from openevolve_lite.ipd.players import library

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
_CODE = re.compile(r"(```python.*?\n```)", re.DOTALL)


def masked(prompt):
    """With numbers for the opponents' names, for a release that cannot hide them itself."""
    numbers = {each.name: at for at, each in enumerate(library.short_run_time())}
    names = "|".join(map(re.escape, sorted(numbers, key=len, reverse=True)))
    # Code stays as it is, or a reply's edits would not match it.
    parts = _CODE.split(prompt.replace(" of the axelrod library", ""))
    parts[::2] = [
        re.sub(rf"(?<!\w)({names})(?!\w)", lambda found: f"case {numbers[found[1]]}", part)
        for part in parts[::2]
    ]
    return "".join(parts)


def step(options):
    folder, run = options.folder, options.folder / "run"
    prompt, reply, log = folder / "prompt.txt", folder / "reply.txt", folder / "log"
    log.mkdir(parents=True, exist_ok=True)
    if reply.exists():
        subprocess.run([options.command, "tell", run, reply], check=True)
        number = len(list(log.glob("*.reply"))) + 1
        prompt.rename(log / f"{number}.prompt")
        reply.rename(log / f"{number}.reply")
        shutil.copy(run / "best_program.py", log / f"{number}.py")
    start = [] if run.exists() else ["-c", options.config, "--seed", options.seed]
    text = subprocess.check_output([options.command, "ask", run, *start], text=True)
    prompt.write_text(masked(text) if options.mask else text, encoding="utf-8")


def table(options):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained(TOKENIZER)

    def tokens(folder, replies, kind):
        files = [folder / f"log/{number + 1}.{kind}" for number in range(replies)]
        return sum(len(tokenizer.encode(each.read_text(encoding="utf-8"))) for each in files)

    print(f"| Replies | Prompt tokens | Reply tokens | {Scores.HEADINGS} |\n{'|---' * 7}|")
    for replies in options.after:
        counts = [
            f"{median(tokens(each, replies, kind) for each in options.folders):,.0f}"
            for kind in ("prompt", "reply")
        ]
        leaders = [each / f"log/{replies}.py" for each in options.folders]
        scores = Scores.cells([scores_of(each, options.entries) for each in leaders])
        print(f"| {replies} | {' | '.join(counts)} | {scores} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    one = commands.add_parser("step")
    one.add_argument("folder", type=Path)
    one.add_argument("-c", "--config", default="config.yaml")
    one.add_argument("--seed", default="1")
    one.add_argument("--command", default="openevolve-lite", help="of the version to measure")
    one.add_argument("--mask", action="store_true", help="hide the names for it")
    one.set_defaults(do=step)
    all_runs = commands.add_parser("table")
    all_runs.add_argument("folders", type=Path, nargs="+")
    all_runs.add_argument("--entries", type=Path, required=True, help="other people's strategies")
    all_runs.add_argument("--after", type=int, nargs="+", default=[1, 5, 10])
    all_runs.set_defaults(do=table)
    options = parser.parse_args()
    options.do(options)


if __name__ == "__main__":
    main()
