"""What `convert` does."""

from collections.abc import Callable
from pathlib import Path

from openevolve_lite import sandbox
from openevolve_lite.commands.scoring import Subject
from openevolve_lite.disk import outputs
from openevolve_lite.ipd import converting
from openevolve_lite.ipd.players.sources import file_and_class


def convert(
    subject: Subject,
    target: str,
    output: Path | None,
    source: str | None,
    notify: Callable[[str], None],
) -> converting.Conversion:
    """The file is written only once it has passed its check. `source` named the player."""
    if output:
        file = source and file_and_class(Path(source))[0]
        winner = subject.run and subject.run / "best_program.py"
        endings = (".py", "") if target == "bastille" else (".py",)
        outputs.claim(output, *endings, others=[file, winner])
    for gap in sandbox.check(subject.config.sandbox):
        notify(gap)
    conversion = converting.convert(subject.entry, target, subject.config.setup.without_rivals)
    if output:
        outputs.save(output, conversion.code)
        if target == "bastille":
            output.chmod(output.stat().st_mode | 0o111)
    for remark in conversion.remarks:
        notify(remark)
    return conversion
