"""Pieces of notes and messages: short, plain and on one line."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike


def clip(text: object, width: int = 40) -> str:
    printable = "".join(c if c.isprintable() else " " for c in str(text)[: 10 * width])
    line = " ".join(printable.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def quote(text: object) -> str:
    return f'"{clip(text)}"'


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rounded(number: float, digits: int) -> str:
    """So many significant digits, written out: `800,000`, not `8e+05`."""
    text = f"{number:.{digits}g}"
    return f"{Decimal(text):,f}" if 1e-9 < abs(number) < 1e18 else text


def listed(items: Sequence[str], most: int = 6, total: int | None = None) -> str:
    """`a, b and c`, or `a, b and 7 more`. Give `total` if `items` are only the first few."""
    shown = list(items[:most])
    if (hidden := (total or len(items)) - len(shown)) > 0:
        shown.append(f"{hidden:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(items: Sequence[object], most: int = 6) -> str:
    return listed([quote(item) for item in items[:most]], most, len(items))


def on_lines(lines: ArrayLike, most: int = 5) -> str:
    numbers = np.atleast_1d(lines)
    shown = listed([str(number) for number in numbers[:most]], most, len(numbers))
    return f"line{'' if len(numbers) == 1 else 's'} {shown}"
