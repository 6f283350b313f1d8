"""CPU of `validate` with an empty cache and with a full one, and of `explain`."""

import argparse
import os
import sys
import tempfile

from measured_runs import watch


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="examples/default_winner.py")
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as cache:
        for name, command in (
            ("validate, with an empty cache", "validate"),
            ("validate again", "validate"),
            ("explain", "explain"),
        ):
            spent = watch(
                [sys.executable, "-m", "openevolve_lite", command, program],
                env=os.environ | {"XDG_CACHE_HOME": cache},
            )
            print(f"{name}: {spent.cpu_seconds:.1f} CPU s, {spent.peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
