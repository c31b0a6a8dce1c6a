"""Using two cores, with results that do not depend on timing.

BLAS sums in another order on two threads than on one, and training magnifies the difference. So
BLAS is held to one thread, and large jobs are cut into two fixed halves instead.
"""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _blas_libraries(_scipy_is_loaded: bool) -> list[Any]:
    """Finding them is slow, so it is done once, and again only when SciPy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(library: Any, threads: int) -> None:
    library.set_num_threads(threads)
    # threadpoolctl 3.8 now ignores every other thread, until this one lets go. The next fit, or
    # the last to finish, may well be on another.
    if hasattr(library, "clear_controlling_thread"):
        library.clear_controlling_thread()


@cache
def _warm_up_blas() -> None:
    """Until a large product has been through OpenBLAS's work area, small ones can take three times
    as long. Products that run at once have an area each, so both threads do one."""
    square = np.ones((512, 512), np.float32)

    def multiply(matrices: Iterable[Any]) -> None:
        for matrix in matrices:
            matrix.dot(square)

    share(second_thread(), [square, square], multiply, multiply)


class _BlasLimit:
    """The limit is process-wide, so the first holder sets it and only the last one lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._before: dict[str, tuple[Any, int]] = {}

    def hold(self) -> None:
        with self._lock:
            for library in _blas_libraries("scipy.linalg._fblas" in sys.modules):
                if library.filepath not in self._before:
                    self._before[library.filepath] = library, library.num_threads
                    _set_threads(library, 1)
            _warm_up_blas()
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            while self._before and not self._holders:
                _set_threads(*self._before.popitem()[1])


_limit = _BlasLimit()


def hold_blas_to_one_thread() -> None:
    """Hold BLAS to one thread for the rest of the process's life."""
    _limit.hold()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread for a while. Any number of threads may do so at once."""
    _limit.hold()
    try:
        yield
    finally:
        _limit.release()


def second_thread() -> ThreadPoolExecutor:
    """It starts at its first job, and ends when nothing refers to it any more."""
    return ThreadPoolExecutor(1, "nn")


def share(
    helper: ThreadPoolExecutor,
    blocks: Sequence[Item],
    work_here: Callable[[Iterable[Item]], Result],
    work_there: Callable[[Iterable[Item]], Result],
) -> tuple[Result, Result]:
    """Work through the first half of the blocks on this thread, and the second on another."""
    middle = (len(blocks) + 1) // 2
    abandoned = threading.Event()
    first_half = (blocks[index] for index in range(middle))
    second_half = (blocks[index] for index in range(middle, len(blocks)) if not abandoned.is_set())
    # Another thread does not inherit NumPy's error settings.
    there = helper.submit(np.errstate(**np.geterr())(work_there), second_half)
    try:
        here = work_here(first_half)
    except BaseException:
        abandoned.set()
        there.result()
        raise
    return here, there.result()
