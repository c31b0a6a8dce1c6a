"""Long work on worker threads. A click reruns the script, and would kill work done there."""

import logging
import os
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import DEFAULT_TIME_LIMIT, TIME_VARIABLE, WORKERS_PER_LANE
from banknote_lab.progress import Progress, Stopped

QUICK_WAIT_SECONDS, HEAVY_WAIT_SECONDS = 3.0, 0.1
GRACE_SECONDS = 5.0
"""How long a visitor may be away, as during a reload, before their work makes way for others'."""

Work = Callable[[Progress], Any]


class _Lane:
    """A few turns at a time. Jobs whose visitor is here go first."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.working: set[Job] = set()
        self._waiting: list[Job] = []

    def queue(self) -> list["Job"]:
        with self.lock:
            return sorted(self._waiting, key=lambda job: not job.present())

    def join(self, job: "Job") -> None:
        with self.lock:
            self._waiting.append(job)
            self._fill()

    def leave(self, job: "Job") -> None:
        with self.lock:
            self.working.discard(job)
            if job in self._waiting:
                self._waiting.remove(job)
            self._fill()

    def give_way(self, job: "Job") -> None:
        """If a visitor who is here is waiting, the job goes back to the head of the queue."""
        with self.lock:
            wanted = any(each.present() for each in self._waiting)
            if wanted and job in self.working and not job.stopped:
                job.turn.clear()
                self._waiting.insert(0, job)
                self.working.remove(job)
                self._fill()

    def _fill(self) -> None:
        for job in self.queue()[: WORKERS_PER_LANE - len(self.working)]:
            self._waiting.remove(job)
            self.working.add(job)
            job.take_turn()


_QUICK, _HEAVY, _FILES = _Lane(), _Lane(), _Lane()
_OWN_LANES = {"score": _FILES}
"""For heavy work that is far shorter than a training, and must not wait behind one."""


def time_limit() -> float:
    return float(os.environ.get(TIME_VARIABLE, DEFAULT_TIME_LIMIT))


class Job(Progress):
    """Ends with a `result`, or else a `failure` to show."""

    def __init__(self, key: Hashable, work: Work, lane: _Lane, present: Callable[[], bool]) -> None:
        super().__init__()
        self.key, self.present = key, present
        self.result: Any = None
        self.then: Callable[[Job], None] | None = None
        self.failure = ""
        self.timed_out = False
        self.turn = threading.Event()
        self._work: Work | None = work
        self._ended = threading.Event()
        self._last_seen = self._last_pause = time.monotonic()
        self._deadline = float("inf")
        self._lane = lane
        lane.join(self)

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    @property
    def place_in_queue(self) -> int:
        """1 if it is next, and 0 while it has its turn."""
        queue = self._lane.queue()
        return queue.index(self) + 1 if self in queue else 0

    def wait(self, seconds: float) -> bool:
        return self._ended.wait(seconds)

    def take_turn(self) -> None:
        self.turn.set()
        if work := self._work:
            self._work = None
            threading.Thread(target=self._run, args=(work,), name="job", daemon=True).start()

    def stop(self) -> None:
        with self._lane.lock:
            super().stop()
            if self not in self._lane.working:
                self._lane.leave(self)
                self.turn.set()  # A paused job needs no turn to wind up.
            if self._work:
                self._work, self.failure = None, "Stopped before it began."
                self._ended.set()

    def keep_going(self) -> bool:
        now = time.monotonic()
        if now - self._last_pause > 0.001:
            # Small NumPy steps hardly ever let go of the interpreter, and pages would wait for it.
            time.sleep(1e-5)
            if now > self._deadline:
                self.timed_out = True
                self.stop()
            elif self.present():
                self._last_seen = now
            elif now - self._last_seen > GRACE_SECONDS:
                self._pause_if_in_the_way()
            self._last_pause = time.monotonic()
        return not self.stopped

    def _pause_if_in_the_way(self) -> None:
        self._lane.give_way(self)
        since = time.monotonic()
        self.turn.wait()
        self._deadline += time.monotonic() - since

    def _run(self, work: Work) -> None:
        try:
            self._deadline = time.monotonic() + time_limit()
            self.raise_if_stopped()
            self.result = work(self)
        except Stopped:
            cause = "Reached the time limit" if self.timed_out else "Stopped"
            self.failure = f"{cause} before there was anything to keep."
        except InputError as error:
            self.failure = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A background job failed")
            self.failure = "Something went wrong on our side. The server's log has the details."
        finally:
            self._lane.leave(self)
            self._ended.set()


class Jobs(dict[str, Job]):
    """One visitor's jobs: at most one of each kind."""

    def __init__(self) -> None:
        super().__init__()
        self.present: Callable[[], bool] = lambda: True
        """Whether the visitor's browser is still connected."""

    def start(
        self,
        kind: str,
        key: Hashable,
        work: Work,
        quick: bool,
        then: Callable[[Job], None] | None = None,
    ) -> Job:
        """Wait briefly, so that short work appears at once. `collect` hands the job to `then`."""
        self.cancel(kind)
        lane = _QUICK if quick else _OWN_LANES.get(kind, _HEAVY)
        job = self[kind] = Job(key, work, lane, lambda: self.present())
        job.then = then
        job.wait(QUICK_WAIT_SECONDS if quick else HEAVY_WAIT_SECONDS)
        return job

    def collect(self) -> None:
        for job in list(self.values()):
            if job.done and (then := job.then):
                job.then = None
                then(job)

    def cancel(self, *kinds: str) -> None:
        for kind in kinds:
            if job := self.pop(kind, None):
                job.stop()

    def find(self, kind: str, key: Hashable) -> Job | None:
        job = self.get(kind)
        return job if job and job.key == key else None
