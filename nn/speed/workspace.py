"""The passes' arithmetic, done block by block, in reused memory and on two threads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from nn.activations import Activation, Array
from nn.speed import quick_tanh
from nn.speed.threads import second_thread, share

Item = TypeVar("Item")
Sums = Sequence[Any]
Job = Callable[[Item, "Workspace"], Sums]


class Workspace:
    """Does what plain NumPy would, but allocates no layer twice.

    Every block asks for the same products in the same order, so its nth product is written over
    the nth of the last block of its size. What a method returns therefore lasts for one block.
    Matrices may have a leading axis of members. One thread uses a workspace at a time.

    `check` is called before each block on the calling thread, and may raise to abandon the work.
    """

    def __init__(self, check: Callable[[], None] | None = None) -> None:
        self._check = check
        self._buffers: dict[tuple[int, int], Array] = {}
        self._products = 0

    def times(self, W: Array, A: Array) -> Array:
        """W·A"""
        self._products += 1
        key = self._products, A.shape[-1]
        if (out := self._buffers.get(key)) is None:
            room = np.empty((*W.shape[:-2], W.shape[-2] + 1, A.shape[-1]), A.dtype)
            room[..., -1, :] = 1
            out = self._buffers[key] = room[..., :-1, :]
        if W.ndim == 2:
            return W.dot(A, out)
        # `matmul` has no quick way with a column times a row.
        return np.multiply(W, A, out) if W.shape[-1] == 1 else np.matmul(W, A, out)

    def times_transposed(self, dZ: Array, A: Array) -> Array:
        """dZ·Aᵀ, stored column by column: BLAS is quicker at it in that order."""
        if dZ.ndim > 2:
            return (A @ dZ.mT).mT
        # A matrix product first repacks both matrices, which does not pay for a small, thin layer.
        if 1 < min(len(dZ), len(A)) <= 8 and A.shape[1] <= 2048:
            return np.matvec(dZ, A).T
        return A.dot(dZ.T).T

    def activate(self, f: Activation, Z: Array) -> Array:
        """f(Z) above a row of ones. Z must come from `times`, and is used up."""
        quick = f.function is np.tanh and quick_tanh.pays(Z)
        (quick_tanh.tanh if quick else f.function)(Z, Z)
        return Z.base  # type: ignore[return-value]

    def slope(self, f: Activation, A: Array) -> Array:
        """f′ where `activate` gave A, which is used up."""
        A = A[..., :-1, :]
        return f.slope(A, A)

    def sum_of_products(self, a: Array, b: Array) -> Any:
        """Σ a·b along the last axis: one number, or one for each member."""
        if a.size == a.shape[-1]:
            return float(np.vdot(a, b))
        return np.vecdot(a, b).astype(float).ravel()

    def as_vector(self, matrices: list[Array]) -> Array:
        """The layers' matrices, laid out like a network's parameters."""
        if matrices[0].ndim == 2:
            return np.concatenate([W.ravel("F") for W in matrices])
        return np.concatenate([W.mT.reshape(len(W), -1) for W in matrices], axis=1)

    def add_up(self, job: Job[Item], blocks: Sequence[Item]) -> Sums:
        """The sums, over the blocks, of the values that `job(block, workspace)` returns."""
        if len(blocks) == 1:
            return self._run(job, blocks[0])
        halves = share(
            self._helper,
            blocks,
            lambda half: _sum(self._run(job, block) for block in half),
            lambda half: _sum(self._twin._run(job, block) for block in half),
        )
        return _sum(iter(halves))

    def _run(self, job: Job[Item], block: Item) -> Sums:
        if self._check:
            self._check()
        self._products = 0
        return job(block, self)

    @cached_property
    def _twin(self) -> "Workspace":
        return Workspace()

    @cached_property
    def _helper(self) -> Any:
        return second_thread()


def _sum(terms: Iterator[Iterable[Any]]) -> Sums:
    totals = list(next(terms, ()))
    for values in terms:
        for index, value in enumerate(values):
            totals[index] = totals[index] + value
    return totals
