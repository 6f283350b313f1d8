"""CPU that the sandbox adds to an evaluation, against starting a fresh Python for each."""

import resource
import subprocess
import sys
import time

CHILDREN = 300
ROUND_TRIPS = 200


def echo(channel):
    while True:
        channel.send(channel.receive())


def cpu_ms(work, *arguments):
    def total():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = total()
    work(*arguments)
    return 1000 * (total() - before)


def spawn(children, round_trips):
    from openevolve_lite.sandbox import SandboxSettings, Zygote  # The zygote imports this file.

    settings = SandboxSettings()
    with Zygote("sandbox_cost") as zygote:
        for _ in range(children):
            with zygote.spawn("echo", settings, 60) as child:
                for _ in range(round_trips):
                    child.ask(bytes(200))


def main():
    spawn(1, 0)
    start_up = cpu_ms(spawn, 1, 0)
    bare, talking = (
        (cpu_ms(spawn, CHILDREN + 1, trips) - start_up) / CHILDREN for trips in (0, ROUND_TRIPS)
    )
    fresh = min(cpu_ms(subprocess.run, [sys.executable, "-c", ""]) for _ in range(10))
    print(f"A fresh, unconfined Python: {fresh:.1f} ms")
    print(f"A confined child: {bare:.1f} ms ({fresh / bare:.1f} times less)")
    print(f"With {ROUND_TRIPS} round trips of 200 bytes: {talking:.1f} ms")


if __name__ == "__main__":
    main()
