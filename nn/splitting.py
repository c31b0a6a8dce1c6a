"""Holding rows out, so that they say how a model will do on rows that it has never met."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Splitter:
    """Divides rows into those to learn from and those held out. All results are row numbers.

    Each array has a value for each row. Both sides get the same mix of `strata` (the classes)
    as far as that can be. Rows with one value of `groups` stay on one side. With `order` (numbers),
    the held-out rows are the latest, and equal times stay on one side; if there are groups too, a
    late row of a group that began earlier is on neither.

    The rows to learn from always hold every class. Where that leaves nothing to hold out, as
    with one group or one time, the held-out part is empty.
    """

    strata: NDArray[Any]
    groups: NDArray[Any] | None = None
    order: NDArray[Any] | None = None

    def __post_init__(self) -> None:
        if any(each is not None and len(each) != len(self) for each in (self.groups, self.order)):
            raise ValueError("Groups and order need one value for each row.")

    def __len__(self) -> int:
        return len(self.strata)

    def subset(self, rows: NDArray[Any]) -> "Splitter":
        """A splitter over these rows alone, which it numbers from 0."""
        groups, order = (None if each is None else each[rows] for each in (self.groups, self.order))
        return Splitter(self.strata[rows], groups, order)

    def hold_out(self, share: float, seed: int, part: int = 0) -> tuple[Rows, Rows]:
        """(rest, held), with about `share` of the rows held.

        With one seed, each `part` holds other rows until all have had a turn, and then they are
        shuffled again. In time there is only one future, so each part holds a shorter end of
        it: the members of an ensemble then differ, and some learn from the recent rows.
        """
        turns = max(1, int(1 / share + 1e-9))
        lap, turn = divmod(part, turns)
        random = np.random.default_rng([seed, lap] if lap else seed)
        if self.order is not None:
            [start] = self._cuts(self.order, np.array([1 - share / (1 + turn / 2)]))
            return self._period(self.order, start, np.inf)
        if self.groups is None:
            return self._sides(self._draw(share, turn, random))
        left_over = 1 - turns * share
        shares = np.array([share] * turns + [left_over] * (left_over > 1e-6))
        return self._sides(self._deal_groups(shares, random) == turn)

    def folds(self, count: int, seed: int) -> list[tuple[Rows, Rows]]:
        """Up to `count` of (rest, held). No row is held twice, and no fold is empty.

        In time, the later half is cut into periods, and each is judged by all that came before.
        """
        random = np.random.default_rng(seed)
        if self.order is not None:
            starts = self._cuts(self.order, np.linspace(0.5, 1, count, endpoint=False))
            ends = [*starts[1:], np.inf]
            folds = [self._period(self.order, *span) for span in zip(starts, ends, strict=True)]
        else:
            if self.groups is None:
                fold = np.empty(len(self), np.intp)
                dealt = np.concatenate([random.permutation(rows) for rows in self._classes])
                fold[dealt] = np.arange(len(self)) % count
            else:
                fold = self._deal_groups(np.full(count, 1 / count), random)
            folds = [self._sides(fold == each) for each in range(count)]
        return [(rest, held) for rest, held in folds if len(held)]

    def sample(self, limit: int, seed: int) -> Rows:
        """About `limit` rows, in their mix of classes, and from all groups and times alike."""
        if len(self) <= limit:
            return np.arange(len(self))
        chosen = self._draw(limit / len(self), 0, np.random.default_rng(seed))
        chosen[[rows[0] for rows in self._classes if len(rows) == 1]] = True
        return np.flatnonzero(chosen)

    @cached_property
    def _classes(self) -> list[Rows]:
        """The rows of each class. Saved links repeat their runs only if the last comes first."""
        return [np.flatnonzero(self.strata == each) for each in np.unique(self.strata)[::-1]]

    @cached_property
    def _group(self) -> Rows:
        """Each row's group, numbered from 0. Without groups, each row is its own."""
        if self.groups is None:
            return np.arange(len(self))
        return np.unique(self.groups, return_inverse=True)[1]

    def _draw(self, share: float, turn: int, random: np.random.Generator) -> Mask:
        """A share of each class, but never all of it."""
        held = np.zeros(len(self), bool)
        for rows in self._classes:
            count = min(max(1, round(share * len(rows))), len(rows) - 1)
            held[random.permutation(rows)[turn * count : (turn + 1) * count]] = True
        return held

    def _deal_groups(self, shares: NDArray[np.float64], random: np.random.Generator) -> Rows:
        """Each row's pile, such that a pile holds whole groups and its share of each class.

        The rarest class deals its groups first. Each later class makes up for the rows of its
        own that those groups have brought along.
        """
        pile = np.full(self._group.max() + 1, -1)
        for rows in sorted(self._classes, key=len):
            sizes = np.bincount(self._group[rows], minlength=len(pile))
            brought = np.bincount(pile + 1, sizes, len(shares) + 1)[1:]
            waiting = random.permutation(np.flatnonzero((sizes > 0) & (pile < 0)))
            pile[waiting] = _fill(sizes[waiting], np.maximum(shares * len(rows) - brought, 0))
        return pile[self._group]

    def _sides(self, held: Mask) -> tuple[Rows, Rows]:
        """(rest, held), once a class that was held out whole has been given a group back."""
        for rows in self._classes:
            if held[rows].all():
                held = held & (self._group != self._group[rows[0]])
        return np.flatnonzero(~held), np.flatnonzero(held)

    def _cuts(self, order: NDArray[Any], shares: NDArray[np.float64]) -> NDArray[Any]:
        """The times with most nearly these shares of the rows, and every class, before them."""
        times, counts = np.unique(order, return_counts=True)
        before = np.cumsum(counts) - counts
        allowed = times > max(order[rows].min() for rows in self._classes)
        if not allowed.any():
            return np.full(len(shares), np.inf)
        misses = np.abs(before[allowed] - shares[:, np.newaxis] * len(self))
        return times[allowed][misses.argmin(axis=1)]

    def _period(self, order: NDArray[Any], start: float, end: float) -> tuple[Rows, Rows]:
        rest = order < start
        held = ~rest & (order < end)
        if self.groups is not None:
            held &= ~np.isin(self._group, self._group[rest])
        return np.flatnonzero(rest), np.flatnonzero(held)


def _fill(sizes: Rows, room: NDArray[np.float64]) -> Rows:
    """A pile for each of these groups in turn, so that the piles fill in step with their room."""
    piles = np.flatnonzero(room)
    if len(sizes) <= len(piles):
        return np.argsort(-room, kind="stable")[: len(sizes)]
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    ends = np.searchsorted(middles, np.cumsum(room[piles]) / room.sum())
    # However uneven the groups are, each pile with room gets one.
    least = np.arange(1, len(piles) + 1)
    ends = least + np.maximum.accumulate(np.clip(ends - least, 0, len(sizes) - len(piles)))
    return np.repeat(piles, np.diff(ends, prepend=0))
