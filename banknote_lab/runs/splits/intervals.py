"""How many independent tests a set of related test rows is worth."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_Z = 1.959964
_DOUBT = 2
"""With this many groups that hold a mistake, what they show and the worst case count alike."""


def effective_tests(right: NDArray[np.bool_], groups: NDArray[Any] | None) -> float:
    """The number of rows to give Wilson's 95% interval, where rows of a group may err together.

    It is the rows divided by the design effect: how much more the accuracy varies between
    groups than it would between independent rows. Few mistakes cannot show whether they come in
    groups, so the fewer there are, the nearer the answer lies to the number of groups.
    """
    rows = len(right)
    if groups is None or not rows:
        return float(rows)
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) in (1, rows):
        return float(len(sizes))
    accuracy = right.mean()
    hits = np.bincount(group, right)
    # A large group draws the accuracy towards its own, which hides part of its gap.
    between = np.sum((hits - accuracy * sizes) ** 2 / (1 - sizes / rows))
    worst = np.sum(sizes.astype(float) ** 2) / rows
    witnesses = min(np.count_nonzero(hits), np.count_nonzero(hits < sizes))
    seen = max(between / (rows * accuracy * (1 - accuracy)), 1) if witnesses else 1
    effect = seen * (worst / seen) ** (_DOUBT / (_DOUBT + witnesses))
    # Student's t in place of z, by its first two terms, since few groups give a rough variance.
    effect *= (1 + (_Z**2 + 1) / (4 * (len(sizes) - 1))) ** 2
    return float(rows / np.clip(effect, 1, worst))
