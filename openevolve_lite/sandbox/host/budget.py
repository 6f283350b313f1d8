"""A child's time, kept so that a busy machine does not count against it."""

from pathlib import Path

# However starved it is, a child gets no more than this many times its budget.
_PATIENCE = 20


class Budget:
    def __init__(self, seconds: float, pid: int) -> None:
        self._host_queued = _schedule("thread-self")[1]
        self.restart(seconds, pid)

    def restart(self, seconds: float, pid: int) -> None:
        self.seconds = seconds
        self.pid = pid
        self._waited = 0.0
        self._before = (0.0, 0.0)

    def renew(self, seconds: float) -> None:
        """Start afresh for a child that has already been running."""
        self._host_queued = _schedule("thread-self")[1]
        self.restart(seconds, self.pid)
        self._before = _schedule(str(self.pid))

    @property
    def used(self) -> float:
        """The seconds waited for the child, less those in which it or the host lacked a core."""
        running, queued = _schedule(str(self.pid))
        queued += _schedule("thread-self")[1] - self._host_queued - self._before[1]
        return max(min(running - self._before[0], self._waited), self._waited - queued)

    def charge(self, seconds: float) -> bool:
        """Count a wait for the child, and say whether its time is up."""
        self._waited += seconds
        if self._waited <= self.seconds:
            return False
        running, queued = _schedule(str(self.pid))
        running, queued = running - self._before[0], queued - self._before[1]
        if running > self.seconds or self._waited > _PATIENCE * self.seconds:
            return True
        # A reply can also lie ready while the host itself waits for a core.
        queued += _schedule("thread-self")[1] - self._host_queued
        return self._waited - queued > self.seconds


def _schedule(process: str) -> tuple[float, float]:
    """Seconds spent on a core and in the queue for one; zeros where the system does not tell."""
    try:
        running, queued, _ = Path(f"/proc/{process}/schedstat").read_bytes().split()
    except (OSError, ValueError):
        return 0.0, 0.0
    return int(running) / 1e9, int(queued) / 1e9
