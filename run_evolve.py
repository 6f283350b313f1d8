"""`python run_evolve.py ARGS` is `openevolve-lite evolve ARGS`."""

import sys

from openevolve_lite.cli import main

if __name__ == "__main__":
    main(["evolve", *sys.argv[1:]])
