"""Bounded places to keep runs, and what is worked out from them."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

from banknote_lab.hosting.limits import MAX_SHARED_RUN_BYTES
from banknote_lab.progress import Progress
from banknote_lab.runs.run import Run, run_key
from banknote_lab.runs.summary import Summary
from banknote_lab.runs.training import train
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset

Value = TypeVar("Value")


class Store:
    """A least-recently-used cache for any thread. `size` weighs an entry."""

    def __init__(self, limit: int, size: Callable[[Any], int]) -> None:
        self._entries: LRUCache[Hashable, Any] = LRUCache(limit, size)
        self._size = size
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._entries.get(key)

    def put(self, key: Hashable, value: Any) -> None:
        with self._lock:
            if self._size(value) <= self._entries.maxsize:
                self._entries[key] = value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        value = self.get(key)
        if value is None:
            value = compute()
            self.put(key, value)
        return value


SHARED_RUNS = Store(MAX_SHARED_RUN_BYTES, lambda run: run.nbytes)
"""Only ever runs on bundled tables: nothing made from an upload leaves its visitor's session."""


def cached_train(dataset: Dataset, settings: Settings, progress: Progress) -> Run:
    run = SHARED_RUNS.get(run_key(dataset, settings)) if dataset.bundled else None
    if run is None:
        run = train(dataset, settings, progress)
        if dataset.bundled and run.stop_reason != "stopped":
            SHARED_RUNS.put(run.key, run)
        if not dataset.bundled and not run.diverged:
            Summary.of(run)  # Its parts are slow on a large table: better here than on a page.
    return run
