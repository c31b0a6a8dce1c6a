"""Parquet, whose columns come named and typed."""

import numpy as np
import pyarrow as pa

from banknote_lab.tables.cells import cell_text
from banknote_lab.tables.files.budget import Claims, check_shape, check_size
from banknote_lab.tables.files.grid import Grid
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.source import blame_file


def _flat(column: pa.ChunkedArray, claims: Claims) -> pa.ChunkedArray:
    """Lists and records become text, as do exact decimals, which have no NumPy type."""
    if not pa.types.is_nested(column.type) and not pa.types.is_decimal(column.type):
        return column
    claims.add(10 * column.nbytes + 100 * len(column))
    return pa.chunked_array(
        [[cell_text(cell) or None for cell in column.to_pylist()]], pa.large_string()
    )


def read_parquet(data: bytes, claims: Claims) -> Grid:
    from pyarrow import parquet  # Slow to import, and seldom needed.

    with blame_file("Parquet file"):
        about = parquet.read_metadata(pa.BufferReader(data))
        check_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        parts = [group.column(index) for group in groups for index in range(about.num_columns)]
        unpacked = sum(part.total_uncompressed_size for part in parts)
        check_size(unpacked, unpacked=True)
        claims.add(6 * unpacked + 24 * sum(part.num_values for part in parts))
        # Repeated text stays packed: spelt out, it could take any amount of memory.
        # Arrow cannot do that for text that is stored as differences.
        texts = {part.path_in_schema for part in parts if part.physical_type == "BYTE_ARRAY"}
        texts -= {part.path_in_schema for part in parts if "DELTA" in str(part.encodings)}
        table = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=list(texts)).read()
        table.validate(full=True)
        columns = [_flat(column, claims) for column in table.columns]
        return Grid(columns, table.column_names, 1 + np.arange(table.num_rows), Layout())
