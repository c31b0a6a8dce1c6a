"""Making the allocators take no more than they use, since a host's limits count all they take."""

import ctypes
import os
import sys
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # From glibc's malloc.h.


def _glibc() -> ctypes.CDLL | None:
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        return libc
    return None


def give_back_freed_memory() -> None:
    """glibc keeps what each thread has freed, and a container counts that as used."""
    if libc := _glibc():
        libc.malloc_trim(0)


@cache
def free_large_blocks_at_once() -> None:
    """Otherwise every thread that has handled an upload can keep that much memory for good."""
    if libc := _glibc():
        libc.mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
        libc.mallopt(_M_TRIM_THRESHOLD, 8 * 2**20)


def address_limit() -> int | None:
    """What `ulimit -v` or `ulimit -d` allows, whichever is less. Only Linux enforces them."""
    if sys.platform != "linux":
        return None
    import resource

    limits = {resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)}
    return min(limits - {resource.RLIM_INFINITY}, default=None)


def spare_addresses() -> None:
    """Under such a limit, stop Arrow setting 1 GB aside, and glibc 64 MB for each thread."""
    if address_limit():
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Read as Arrow is imported.
        if libc := _glibc():
            libc.mallopt(_M_ARENA_MAX, 1)
