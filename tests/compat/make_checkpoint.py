"""Makes square_root/checkpoint_6 anew, by running OpenEvolve against a scripted endpoint.

Give it an `openevolve-run` command:  PYTHONPATH=tests python tests/compat/make_checkpoint.py PATH
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from endpoint import Endpoint

PROJECT = Path(__file__).parent / "square_root"
GUESSES = ["1.2", "1.5", 'float("nan")', "1.4", "2.0", "1.3"]


def reply(request):
    old = re.search(r"# Current Program\n.*?\n(    return [^\n]*)", request.user, re.DOTALL)[1]
    guess = GUESSES[request.number % len(GUESSES)]
    return f"<<<<<<< SEARCH\n{old}\n=======\n    return {guess}\n>>>>>>> REPLACE"


if __name__ == "__main__":
    with Endpoint(reply) as endpoint, tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        text = (PROJECT / "config.yaml").read_text()
        config.write_text(text.replace("llm:\n", f"llm:\n  api_base: {endpoint.url}\n"))
        subprocess.run(
            [sys.argv[1], "initial_program.py", "evaluator.py", "-c", config, "-o", folder],
            cwd=PROJECT,
            env={"PATH": os.environ["PATH"], "OPENAI_API_KEY": "none"},
            check=True,
        )
        shutil.rmtree(PROJECT / "checkpoint_6", ignore_errors=True)
        shutil.copytree(Path(folder, "checkpoints", "checkpoint_6"), PROJECT / "checkpoint_6")
