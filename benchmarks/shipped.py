"""Play the library's results for the default game, and write them into the package.

They spare a first run half a minute of matches that are the same for everyone. Run this after a
change to the generated opponents, to an objective or to the version of axelrod.
"""

import argparse
import json
import os
import tempfile

from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import cache, field_scores, yardsticks

# Any other objective computes its results on first use, and keeps them in the user's cache.
OBJECTIVES = ("field", "robust", "general", "invade", "resist")


def recipes():
    """Those that the closing of a run needs, under each objective."""
    setups = [Setup.of({"game": {"objective": name}}) for name in OBJECTIVES]
    makers = (field_scores.recipe, yardsticks.finalists_recipe, yardsticks.unseen_recipe)
    made = (make(setup) for make in makers for setup in setups)
    return list({json.dumps(each.key): each for each in made}.values())


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    # Nothing that was computed before may be used.
    cache.SHIPPED.write_text("[]\n", "utf-8")
    with tempfile.TemporaryDirectory() as empty:
        os.environ["XDG_CACHE_HOME"] = empty
        lines = [
            json.dumps({"key": each.key, "result": each.compute().round(12).tolist()})
            for each in recipes()
        ]
    cache.SHIPPED.write_text("[\n" + ",\n".join(lines) + "\n]\n", "utf-8")
    print(f"{len(lines)} results in {cache.SHIPPED}")


if __name__ == "__main__":
    main()
