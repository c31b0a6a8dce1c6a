"""The line between long work and whoever waits for it."""

import threading
from collections.abc import Sequence


class Stopped(Exception):
    """Work was stopped before it had anything to show."""


class Progress:
    """Written by the working thread, read by any other."""

    def __init__(self) -> None:
        self.fraction = 0.0
        self.activity = "Starting"
        self.curves: tuple[Sequence[float], Sequence[float]] = ((), ())
        """The training and test costs so far."""
        self._stop = threading.Event()

    def advance(self, fraction: float, activity: str) -> None:
        self.fraction, self.activity = min(fraction, 1.0), activity

    def stop(self) -> None:
        self._stop.set()

    @property
    def stopped(self) -> bool:
        return self._stop.is_set()

    def keep_going(self) -> bool:
        """Asked by the work between its steps."""
        return not self.stopped

    def raise_if_stopped(self) -> None:
        if not self.keep_going():
            raise Stopped


class Part(Progress):
    """One of several pieces of work. It stops with the whole, and reports nothing to it."""

    def __init__(self, whole: Progress) -> None:
        super().__init__()
        self._whole = whole

    def keep_going(self) -> bool:
        return self._whole.keep_going()
