"""A child's time, kept so that a busy machine does not count against it."""

# However starved it is, a child gets no more than this many times its budget.
_PATIENCE = 20


class Budget:
    """For how long, from now on, the host will wait for a child."""

    def __init__(self, seconds: float, pid: int) -> None:
        self.seconds, self.pid = seconds, pid
        self._waited = 0.0
        self._at_start = self._clocks()

    @property
    def used(self) -> float:
        """The seconds waited for the child, less those in which it or the host lacked a core."""
        running, queued = self._clocks()
        running, queued = running - self._at_start[0], queued - self._at_start[1]
        return max(min(running, self._waited), self._waited - queued)

    def charge(self, seconds: float) -> bool:
        """Count a wait for the child, and say whether its time is up."""
        self._waited += seconds
        if self._waited <= self.seconds:
            return False
        return self.used > self.seconds or self._waited > _PATIENCE * self.seconds

    def _clocks(self) -> tuple[float, float]:
        running, queued = _schedule(str(self.pid))
        # A reply can also lie ready while the host itself waits for a core.
        return running, queued + _schedule("thread-self")[1]


def _schedule(process: str) -> tuple[float, float]:
    """Seconds spent on a core and in the queue for one; zeros where the system does not tell."""
    try:
        with open(f"/proc/{process}/schedstat", "rb", buffering=0) as file:  # noqa: PTH123 - faster
            running, queued, _ = file.read(100).split()
    except (OSError, ValueError):
        return 0.0, 0.0
    return int(running) / 1e9, int(queued) / 1e9
