"""The limits on a table's size, checked before the memory is taken."""

import numpy as np

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_FILE_BYTES, MAX_INPUTS, MAX_ROWS

MAX_COLUMNS = 5 * MAX_INPUTS  # No table this wide comes under MAX_INPUTS by leaving out IDs.
_BYTES_FOR_EACH = (
    3,  # Byte of the file, unpacked: itself, its copy as UTF-8, and its place in a cell.
    32,  # Row: its line number, and the masks that sort rows out.
    16,  # Cell: an offset while it is text, a float64 after that, and Arrow's room to grow.
    48,  # Place in a sheet's area, even an empty one: the library's cell, and then ours.
    250,  # Piece of text that is held as a Python object, in a list or a dict.
)


class ReadingClaim(memory.Claim):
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
