"""Projects in OpenEvolve's style, whose evaluator loads the candidate itself."""

import textwrap

import yaml

from openevolve_lite.config import load_config
from openevolve_lite.search.evaluating.evaluator import Evaluator

KEY = "sk-test-0123456789abcdef"
# The candidate's `result` is the evaluator's.
PASSES_ON = """
import runpy

def evaluate(program_path):
    return runpy.run_path(program_path)["result"]
"""
PROGRAM = '# EVOLVE-BLOCK-START\nresult = {"combined_score": 1}\n# EVOLVE-BLOCK-END\n'


class Project:
    def __init__(self, folder, source=PASSES_ON, **settings):
        self.folder, self.notices = folder, []
        self.source = textwrap.dedent(source)
        self.file = self.write("evaluator.py", self.source)
        self.program = self.write("initial_program.py", PROGRAM)
        settings["evaluator"] = {"parallel_evaluations": 1} | settings.get("evaluator", {})
        self.config = self.write("config.yaml", yaml.safe_dump(settings))
        self.run = folder / "run"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    @property
    def evaluator(self):
        return Evaluator.of(load_config(self.config)[0], self.source, ".py", self.notices.append)

    def evaluate(self, code, seed=0):
        """The score and the result. It starts no worker, so it is quick."""
        return self.evaluator.evaluate(textwrap.dedent(code), seed, {})

    def value(self, expression):
        """What an expression comes to inside the sandbox."""
        code = "import os, pathlib, subprocess, sys\n"
        code += f"result = {{'combined_score': 0, 'value': {expression}}}"
        return self.evaluate(code)[1].metrics["value"]

    @property
    def evolve(self):
        return ["evolve", self.program, self.file, "-c", self.config, "-o", self.run]
