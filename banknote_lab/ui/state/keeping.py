"""Visitors' work, kept in memory for a while under keys that only their browser tabs know."""

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from cachetools import LRUCache

from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import KEPT_MINUTES, SESSION_BYTES
from banknote_lab.ui.state.session import Session

FATES_REMEMBERED = 2000
WINDING_UP_SECONDS = 2
"""How long a stopped job is given to let go of its memory."""
_COLLECTIONS = 2
"""Sweeps that collect garbage after a drop, since a job or a script may let go a moment later."""

Fate = Literal["forgotten", "expired", "crowded out", "unknown"]


class Connection(Protocol):
    def is_open(self) -> bool: ...

    def discard(self) -> bool:
        """Let go of all that it refers to. False if that must wait, since it is still open."""


@dataclass(eq=False)
class Kept:
    session: Session
    holder: Connection
    """Only one tab at a time may use the session: the last to have asked for it."""
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    last_seen: float = field(default_factory=time.monotonic)


class Keeper:
    def __init__(self) -> None:
        self._kept: dict[str, Kept] = {}
        self._fates: LRUCache[str, Fate | None] = LRUCache(FATES_REMEMBERED)
        self._former_holders: set[Connection] = set()
        self._collections_due = 0
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._kept)

    def get(self, key: str) -> Kept | None:
        return self._kept.get(key)

    def fate(self, key: str) -> Fate | None:
        """Why the work under this key has gone. None if it has not, or was none to speak of."""
        with self._lock:
            return None if key in self._kept else self._fates.get(key, "unknown")

    def keep(self, session: Session, holder: Connection) -> Kept:
        kept = Kept(session, holder)
        session.jobs.present = holder.is_open
        memory.hold(session, SESSION_BYTES)
        with self._lock:
            self._kept[kept.key] = kept
        return kept

    def resume(
        self, keys: list[str], address: Mapping[str, str], reloaded: bool, holder: Connection
    ) -> Kept | None:
        """The work that a tab has come back for. None if it has come for a link."""
        with self._lock:
            found = [kept for key in keys if (kept := self.get(key))]
            # After a reload the address may lag behind the work, and a bare one asks for nothing.
            latest = self.get(keys[0]) if keys and (reloaded or not address) else None
            kept = latest or next((each for each in found if each.session.address == address), None)
            if kept:
                self._former_holders.add(kept.holder)
                kept.holder, kept.last_seen = holder, time.monotonic()
                kept.session.jobs.present = holder.is_open
            return kept

    def forget(self, keys: Iterable[str]) -> None:
        with self._lock:
            for kept in filter(None, map(self.get, keys)):
                self._drop(kept, "forgotten")

    def sweep(self) -> None:
        """To be called every few seconds."""
        self._expire()
        self._discard_former_holders()
        if self._collections_due:
            self._collections_due -= 1
            memory.collect()
        if memory.in_use() > memory.budget():
            self.make_room(_is_within_budget)

    def make_room(self, is_enough: Callable[[], bool]) -> None:
        """The longest absent go first. Asking is slow, so ever more go before it is asked again."""
        self._discard_former_holders()
        gone = 0
        while not is_enough() and (more := self._crowd_out(1 + gone // 2)):
            gone += more

    def _crowd_out(self, most: int) -> int:
        with self._lock:
            going = self._absent()[:most]
            jobs = [job for kept in going for job in kept.session.jobs.values()]
            for kept in going:
                self._drop(kept, "crowded out")
        for job in jobs:
            job.wait(WINDING_UP_SECONDS)
        self._discard_former_holders()
        return len(going)

    def _expire(self) -> None:
        with self._lock:
            for kept in self._absent():
                kept.session.drop_charts()
                if time.monotonic() - kept.last_seen > 60 * KEPT_MINUTES:
                    self._drop(kept, "expired")

    def _absent(self) -> list[Kept]:
        absent = []
        for kept in self._kept.values():
            if kept.holder.is_open():
                kept.last_seen = time.monotonic()
            else:
                absent.append(kept)
        return sorted(absent, key=lambda kept: kept.last_seen)

    def _drop(self, kept: Kept, fate: Fate) -> None:
        session = kept.session
        del self._kept[kept.key]
        self._fates[kept.key] = fate if session.has_work or fate == "forgotten" else None
        self._former_holders.add(kept.holder)
        session.jobs.cancel(*session.jobs)
        self._collections_due = _COLLECTIONS

    def _discard_former_holders(self) -> None:
        with self._lock:
            holders = list(self._former_holders)
        if discarded := {holder for holder in holders if holder.discard()}:
            with self._lock:
                self._former_holders -= discarded
                self._collections_due = _COLLECTIONS


def _is_within_budget() -> bool:
    memory.collect()
    return memory.in_use() <= memory.budget()
