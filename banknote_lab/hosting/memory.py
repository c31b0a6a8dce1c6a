"""One memory budget for the whole process, and so for all visitors together."""

import gc
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Self

import psutil

from banknote_lab.errors import InputError
from banknote_lab.hosting.allocators import address_limit, give_back_freed_memory
from banknote_lab.hosting.limits import MEMORY_VARIABLE

MEGABYTE = 2**20
FULL = 0.8
"""The share of its limit that the process may reach. The rest is for uploads on their way in."""
SMALL_CLAIM = MEGABYTE
"""Always granted, so that large uploads cannot lock visitors out of the bundled tables."""

# Re-entrant, because a collection can release a claim in the middle of making another.
_lock = threading.RLock()
_claims: dict["Claim", int] = {}

when_short: list[Callable[[Callable[[], bool]], None]] = []
"""Called before a claim is refused, to let go of things until their argument says it is enough."""


@cache
def allowed_bytes(
    membership: Path = Path("/proc/self/cgroup"), groups: Path = Path("/sys/fs/cgroup")
) -> int:
    """The machine's memory, or the tightest limit on this process or a control group around it."""
    limits = [psutil.virtual_memory().total, *filter(None, [address_limit()])]
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        for folder in (Path(group), *Path(group).parents):
            file = groups / controllers / folder.relative_to("/") / name
            if file.exists() and (limit := file.read_text().strip()).isdigit():
                limits.append(int(limit))
    return min(limits)


def budget() -> int:
    """The bytes that tables and training may take together."""
    chosen = os.environ.get(MEMORY_VARIABLE)
    if chosen is None:
        return allowed_bytes() // 2
    if not chosen.isdecimal():
        raise InputError(f"{MEMORY_VARIABLE} must be a whole number of megabytes, not {chosen}.")
    return int(chosen) * MEGABYTE


def in_use() -> int:
    with _lock:
        return sum(list(_claims.values()))


def _free() -> int:
    """What is left of the budget. By default it also keeps the whole process clear of its limit."""
    free = budget() - in_use()
    if MEMORY_VARIABLE not in os.environ:
        free = min(free, int(FULL * allowed_bytes()) - psutil.Process().memory_info().rss)
    if limit := address_limit():  # Past this one Arrow aborts the process, whatever the budget.
        free = min(free, int(FULL * limit) - psutil.Process().memory_info().vms)
    return max(free, 0)


def collect() -> None:
    """Free what is no longer in use, and with it its part of the budget."""
    gc.collect()
    give_back_freed_memory()


def _make_room(size: int) -> None:
    def is_enough() -> bool:
        collect()
        return size <= _free()

    if not is_enough():
        for let_go in when_short:
            let_go(is_enough)


class Claim:
    """Memory for one piece of work, until its `with` block ends. `purpose` starts a refusal."""

    def __init__(self, purpose: str = "", advice: str = "") -> None:
        self.purpose, self.advice = purpose, advice

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with _lock:
            _claims.pop(self, None)

    @property
    def size(self) -> int:
        return _claims.get(self, 0)

    def grow_to(self, size: int) -> None:
        """Claim `size` bytes in all, or refuse the work."""
        total, more = budget(), size - self.size
        if more <= 0:
            return
        if SMALL_CLAIM < size <= total and more > _free():
            _make_room(more)
        with _lock:
            if size > total or (size > SMALL_CLAIM and more > _free()):
                free = (_free() + self.size) // MEGABYTE
                taken = f", of which {free:,} MB is free now" if size <= total else ""
                raise InputError(
                    f"{self.purpose} needs about {-(-size // MEGABYTE):,} MB, but the memory "
                    f"budget is {total // MEGABYTE:,} MB{taken} ({MEMORY_VARIABLE} sets it). "
                    f"{self.advice}".strip()
                )
            _claims[self] = size


@contextmanager
def reserve(size: int, purpose: str, advice: str = "") -> Iterator[None]:
    """A claim whose size is known beforehand."""
    with Claim(purpose, advice) as claim:
        claim.grow_to(size)
        yield


def hold(owner: object, size: int) -> None:
    """Count `size` bytes against the budget for as long as `owner` lives."""
    claim = Claim()
    with _lock:
        _claims[claim] = size
    weakref.finalize(owner, claim.__exit__)
