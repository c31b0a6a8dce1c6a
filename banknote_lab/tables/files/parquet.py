"""Parquet, whose columns come named and typed."""

import re

import numpy as np
import pyarrow as pa

from banknote_lab.tables.cells import cell_text
from banknote_lab.tables.files.budget import ReadingClaim, check_shape, check_size
from banknote_lab.tables.files.grid import Grid
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.source import blame_file

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


def _flat(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Lists and records become text, as do exact decimals, which have no NumPy type."""
    if not pa.types.is_nested(column.type) and not pa.types.is_decimal(column.type):
        return column
    return pa.chunked_array(
        [[cell_text(cell) or None for cell in column.to_pylist()]], pa.large_string()
    )


def _index_first(table: pa.Table, index: list[str]) -> pa.Table:
    """pandas stores its index last, where the label belongs. One with no name only counts rows."""
    places = sorted(enumerate(table.column_names), key=lambda column: column[1] not in index)
    return table.select([place for place, name in places if not _UNNAMED_INDEX.fullmatch(name)])


def read_parquet(data: bytes, claim: ReadingClaim) -> Grid:
    from pyarrow import parquet  # Slow to import, and seldom needed.

    with blame_file("Parquet file"):
        about = parquet.read_metadata(pa.BufferReader(data))
        check_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        parts = [group.column(index) for group in groups for index in range(about.num_columns)]
        unpacked = sum(part.total_uncompressed_size for part in parts)
        check_size(unpacked, unpacked=True)
        schema = [about.schema.column(index) for index in range(about.num_columns)]
        # The values of lists, records and exact decimals become Python objects on the way to text.
        nested = {leaf.path for leaf in schema if leaf.path != leaf.name or leaf.precision > 0}
        pieces = sum(part.num_values for part in parts if part.path_in_schema in nested)
        claim.cover(unpacked, about.num_rows, about.num_columns, pieces=pieces)
        # Repeated text stays packed: spelt out, it could take any amount of memory.
        # Arrow cannot do that for text that is stored as differences.
        texts = {part.path_in_schema for part in parts if part.physical_type == "BYTE_ARRAY"}
        texts -= {part.path_in_schema for part in parts if "DELTA" in str(part.encodings)}
        table = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=list(texts)).read()
        table.validate(full=True)
        stored = (table.schema.pandas_metadata or {}).get("index_columns", [])
        index = [name for name in table.column_names if name in stored]
        table = _index_first(table, index)
        columns = [_flat(column) for column in table.columns]
    lines = 1 + np.arange(table.num_rows)
    return Grid(columns, table.column_names, lines, Layout(), never_features=index)
