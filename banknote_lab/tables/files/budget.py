"""The limits on a table's size, checked before the memory is taken."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_CATEGORIES, MAX_FILE_BYTES, MAX_INPUTS, MAX_ROWS
from banknote_lab.tables.phrases import listed, quote

ENCODED_CELL_BYTES = 12  # Scaled in float64, then copied to float32.
TEXT_CELL_BYTES = 14  # Beside its text: an offset while it is text, then a float64.
MAX_COLUMNS = 5 * MAX_INPUTS  # No table this wide comes under MAX_INPUTS by leaving out IDs.
_BYTES_FOR_EACH = (
    3,  # Byte of the file, unpacked: itself, its copy as UTF-8, and its place in a cell.
    32,  # Row: its line number, and the masks that sort rows out.
    16,  # Cell: an offset while it is text, a float64 after that, and Arrow's room to grow.
    48,  # Place in a sheet's area, even an empty one: the library's cell, and then ours.
    250,  # Piece of text that is held as a Python object, in a list or a dict.
)


def reserve_reading(size: int) -> AbstractContextManager[None]:
    return memory.reserve(size, "Reading this file", "Use a file with fewer rows or columns.")


class Claim(memory.Claim):
    """The one claim for reading a table. It grows as more is learnt of the table's size."""

    def __init__(self) -> None:
        super().__init__("Reading this file", "Use a file with fewer rows or columns.")
        self._counts = np.zeros(len(_BYTES_FOR_EACH), np.int64)

    def cover(
        self, size: int = 0, rows: int = 0, columns: int = 0, area: int = 0, pieces: int = 0
    ) -> None:
        """Claim enough for a table of at least this size, or refuse it."""
        self._counts = np.maximum(self._counts, [size, rows, rows * columns, area, pieces])
        self.grow_to(int(self._counts @ _BYTES_FOR_EACH))


class Claims(Claim):
    def add(self, size: int) -> None:
        self.grow_to(self.size + size)


def check_size(size: int, unpacked: bool = False) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The file {'unpacks to' if unpacked else 'holds'} more than the limit of "
            f"{MAX_FILE_BYTES // memory.MEGABYTE:,} MB. Use fewer rows or columns."
        )


def check_shape(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows. Use fewer rows.")
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The file has {columns:,} columns, but the limit is {MAX_INPUTS:,} inputs. "
            "Use fewer columns, with one row for each example."
        )


def _inputs(dtype: object) -> int:
    if isinstance(dtype, pd.CategoricalDtype):
        return min(len(dtype.categories), MAX_CATEGORIES + 1)
    return 1


@contextmanager
def reserve_encoding(features: pd.DataFrame) -> Iterator[None]:
    """Claim the memory that `features` take once encoded, or refuse them."""
    widths = {name: _inputs(dtype) for name, dtype in features.dtypes.items()}
    inputs = sum(widths.values())
    widest = sorted((name for name in widths if widths[name] > 2), key=lambda name: -widths[name])
    named = listed([f"{quote(name)} ({widths[name]} inputs)" for name in widest[:3]])
    advice = f"Leave out the widest columns: {named}." if widest else "Use fewer columns."
    if inputs > MAX_INPUTS:
        raise InputError(
            f"The table makes {inputs:,} inputs after encoding, but the limit is "
            f"{MAX_INPUTS:,}. {advice}"
        )
    if inputs < 2 * len(widths):
        advice = "Use fewer rows or columns."
    purpose = f"Encoding {len(features):,} rows as {inputs:,} inputs"
    with memory.reserve(len(features) * inputs * ENCODED_CELL_BYTES, purpose, advice):
        yield
