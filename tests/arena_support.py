"""Sample players, and the arena's commands run in this process."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from openevolve_lite.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"
COOPERATOR = "PLAY COOPERATE\n"
DEFECTOR = "PLAY DEFECT\n"
MIRROR = (EXAMPLES / "prison/mirror.asm").read_text()
# Ways to spoil an SQLite file's bytes.
DAMAGE = {
    "cut": lambda content: content[:-100],
    "page lost": lambda content: content[:-4096],
    "page zeroed": lambda content: content[:-4096] + bytes(4096),
    "cells changed": lambda content: content.replace(b'{"', b'["'),
}


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return Ran(ended.value.code or 0, *capsys.readouterr())


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def compile_echo(folder):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    subprocess.run(["cc", "-o", folder / "echo", EXAMPLES / "bastille/echo.c"], check=True)
    (folder / "echo").chmod(0o644)
    return folder / "echo"
