"""The size of a 10,000-step run's report, and the CPU time to write and to open it.

The runs are synthetic. Opening needs the `test` extra, and chromium and chromedriver on PATH.
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browsers import open_browser
from synthetic_runs import long_run

from openevolve_lite.report.gather import write_run_report

STEPS = 10_000
RUNS = {
    "50 ancestors": {"ancestors": 50},
    "250 ancestors": {"ancestors": 250},
    "500 ancestors": {"ancestors": 500},
    "2,000 ancestors, random letters": {"ancestors": 2000, "noise": True},
}
PAINTED = "requestAnimationFrame(() => setTimeout(arguments[0]))"
UNPACKED = "unpack(0).then(() => arguments[0]())"


def busy_ms(browser, script):
    """The CPU time that the page's thread has used by the end of the script."""
    browser.execute_async_script(script)
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")


def main():
    with tempfile.TemporaryDirectory() as folder, open_browser() as browser:
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        for number, (name, shape) in enumerate(RUNS.items()):
            run = long_run(Path(folder, str(number)), STEPS, **shape)
            start = time.process_time()
            page = write_run_report(run)
            seconds = time.process_time() - start
            browser.get(page.as_uri())
            opened, unpacked = (busy_ms(browser, each) for each in (PAINTED, UNPACKED))
            cut = "texts cut" if browser.find_elements("id", "cut") else "texts whole"
            print(
                f"{name}: {page.stat().st_size / 1e6:.1f} MB, {cut}, written in {seconds:.1f} s; "
                f"opens in {opened:.0f} ms, and its first packed text in {unpacked - opened:.0f} ms"
            )


if __name__ == "__main__":
    main()
