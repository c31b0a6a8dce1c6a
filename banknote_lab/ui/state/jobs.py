"""Long work on worker threads. A click reruns the script, and would kill work done there."""

import logging
import os
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import DEFAULT_TIME_LIMIT, TIME_VARIABLE, WORKERS_PER_LANE
from banknote_lab.progress import Progress, Stopped

QUICK_WAIT_SECONDS, HEAVY_WAIT_SECONDS = 3.0, 0.1
GRACE_SECONDS = 5.0
"""How long a visitor may be away, as when a phone changes network, before their work stops."""

Work = Callable[[Progress], Any]


class _Lane:
    def __init__(self) -> None:
        self.workers = ThreadPoolExecutor(WORKERS_PER_LANE, thread_name_prefix="banknote-lab")
        self.waiting: list[Job] = []
        self.lock = threading.Lock()

    def leave_queue(self, job: "Job") -> Work | None:
        """The job's work, to whoever asks first: its worker, or Stop."""
        with self.lock:
            if job in self.waiting:
                self.waiting.remove(job)
            work, job.work = job.work, None
        return work


_QUICK, _HEAVY = _Lane(), _Lane()


def time_limit() -> float:
    return float(os.environ.get(TIME_VARIABLE, DEFAULT_TIME_LIMIT))


class Job(Progress):
    """Ends with a `result`, or else a `failure` to show."""

    def __init__(self, key: Hashable, work: Work, quick: bool, present: Callable[[], bool]) -> None:
        super().__init__()
        self.key = key
        self.work: Work | None = work
        self.result: Any = None
        self.then: Callable[[Job], None] | None = None
        self.failure = ""
        self.timed_out = False
        self._present = present
        self._ended = threading.Event()
        self._last_seen = self._last_pause = time.monotonic()
        self._deadline = float("inf")
        self._lane = _QUICK if quick else _HEAVY
        with self._lane.lock:
            self._lane.waiting.append(self)
        self._lane.workers.submit(self._run)

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    @property
    def place_in_queue(self) -> int:
        """1 if it is next, and 0 once it has started."""
        with self._lane.lock:
            return self._lane.waiting.index(self) + 1 if self in self._lane.waiting else 0

    def wait(self, seconds: float) -> bool:
        return self._ended.wait(seconds)

    def stop(self) -> None:
        super().stop()
        if self._lane.leave_queue(self):
            self.failure = "Stopped before it began."
            self._ended.set()

    def keep_going(self) -> bool:
        now = time.monotonic()
        if now - self._last_pause > 0.001:
            # Small NumPy steps hardly ever let go of the interpreter, and pages would wait for it.
            time.sleep(1e-5)
            self._last_pause = time.monotonic()
            if self._present():
                self._last_seen = now
            self.timed_out = now > self._deadline
            if self.timed_out or now - self._last_seen > GRACE_SECONDS:
                self.stop()
        return not self.stopped

    def _run(self) -> None:
        work = self._lane.leave_queue(self)
        if work is None:
            return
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
        job = self[kind] = Job(key, work, quick, lambda: self.present())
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
