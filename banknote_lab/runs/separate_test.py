"""A second file whose rows take the place of the test split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_ROWS
from banknote_lab.runs.splits import Rows
from banknote_lab.runs.splits.relations import relations_of
from banknote_lab.tables.cells import NUMBER_GAPS, category_key, cell_text, loose_key
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.source import Source, source_name
from banknote_lab.tables.files.table import Table, index_levels
from banknote_lab.tables.matching.rows import MatchedRows, match_rows
from banknote_lab.tables.phrases import count, quote, quoted

Mask = NDArray[np.bool_]

_NOTE = "Test file: "


def with_test_file(
    dataset: Dataset,
    source: Source | Table | pd.DataFrame,
    layout: Layout | None = None,
    names: Sequence[str] | None = None,
) -> Dataset:
    """The dataset with the labelled rows of `source` added as its test rows.

    The table's own rows and schema stay as they are, so the file has no say in training. It needs
    only the features in `names`, if those are given, and has gaps in the others.
    """
    if dataset.test_from is not None:
        raise InputError("This table has a test file already. Start again from the table alone.")
    matched = match_rows(source, dataset.schema, names, layout)
    codes, kept, notes = _usable_rows(matched, dataset)
    if len(dataset.codes) + len(codes) > MAX_ROWS:
        raise InputError(f"The table and its test file may have {MAX_ROWS:,} rows together.")

    size = int(dataset.features.memory_usage().sum() + matched.features.memory_usage().sum())
    with memory.reserve(2 * size, "This test file", "Use fewer rows."):
        features = pd.DataFrame(
            {
                name: _joined(own, matched.features.get(name, _gaps(own, len(kept)))[kept])
                for name, own in dataset.features.items()
            },
            copy=False,
        )
    memory.hold(features, size)
    labels = pd.Categorical.from_codes(np.append(dataset.codes, codes), dtype=dataset.labels.dtype)
    own_rows = row_numbers(dataset, np.arange(len(dataset.codes), dtype=np.int32)) - 1
    both = replace(
        dataset,
        features=features,
        labels=pd.Series(labels, name=dataset.labels.name),
        notes=[*dataset.notes, *(_NOTE + note for note in (*matched.notes, *notes))],
        # A bundled table is shared between visitors, which a visitor's file must never be.
        bundled=None,
        read_with={"bundled": dataset.bundled} if dataset.bundled else dataset.read_with,
        ids=_joined_cells(dataset.ids, matched.cells, kept),
        dates=_joined_cells(dataset.dates, matched.cells, kept),
        file_rows=np.append(own_rows, np.flatnonzero(kept)).astype(np.int32),
        test_from=len(dataset.codes),
        test_name=_name(source),
        test_layout=source.corrections if isinstance(source, Table) else layout,
    )
    if relations_of(both, with_test_file=True).repeated_in_test_file == len(codes):
        raise InputError(
            "Every row of the test file is in the training table too, so its score would say "
            "nothing of new rows. Choose a file of other rows."
        )
    return both


def notes_on_test_file(dataset: Dataset) -> list[str]:
    return [note.removeprefix(_NOTE) for note in dataset.notes if note.startswith(_NOTE)]


def row_numbers(dataset: Dataset, rows: Rows) -> Rows:
    """Counted from 1 below the header, in the file that each came from."""
    return (rows if dataset.file_rows is None else dataset.file_rows[rows]) + 1


def row_name(dataset: Dataset, row: int) -> str:
    name = f"Row {row_numbers(dataset, np.array([row]))[0]:,}"
    is_own = dataset.test_from is None or row < dataset.test_from
    return name if is_own else f"{name} of {dataset.test_name}"


def _name(source: Source | Table | pd.DataFrame) -> str:
    if isinstance(source, pd.DataFrame):
        return "table"
    return source.name if isinstance(source, Table) else source_name(source)


def _usable_rows(
    matched: MatchedRows, dataset: Dataset
) -> tuple[NDArray[np.int8], Mask, list[str]]:
    """The classes of the rows that can be scored, which rows those are, and notes on the rest."""
    label, cells = quote(dataset.schema.label.header), matched.label_cells
    if cells is None:
        raise InputError(
            f"The test file has no column {label}, and a score needs the true classes. "
            "Add the column, or classify the file after training."
        )
    labels = np.full(len(cells), np.nan) if matched.labels is None else matched.labels
    kept = ~np.isnan(labels)
    others = cells[~kept].dropna().map(cell_text).astype("str").str.strip()
    unknown = others[~others.str.casefold().isin(NUMBER_GAPS)]
    holds = f"holds {quoted(unknown.unique()[:1000].tolist())}" if len(unknown) else "is empty"
    if not kept.any():
        raise InputError(
            f"{label} in the test file {holds}, but a score needs the table's classes: "
            f"{quoted(dataset.classes)}."
        )
    notes = []
    if len(unknown):
        rows = count(len(unknown), "row")
        notes.append(f"Left out {rows} of a class that the table lacks: {label} {holds}.")
    if unlabelled := int((~kept).sum()) - len(unknown):
        notes.append(f"Left out {count(unlabelled, 'row')} without a label.")
    for sentences in matched.conflicts.values():
        if len(sentences := sentences[kept[sentences.index]]):
            kept[sentences.index] = False
            if not kept.any():
                raise InputError(f"The test file cannot be scored: {sentences.iloc[0]}.")
            notes.append(f"Left out {count(len(sentences), 'row')}: {sentences.iloc[0]}.")
    notes += [
        f"{quote(name)} has {count(len(texts), 'value')} that cannot be read as a number, "
        f"such as {quote(texts.iloc[0])}, treated as missing."
        for name, texts in matched.unreadable.items()
    ]
    codes = labels[kept].astype(np.int8)
    if absent := [name for code, name in enumerate(dataset.classes) if code not in codes]:
        notes.append(f"No row is {quoted(absent)}, so the score says nothing of such rows.")
    return codes, kept, notes


def _gaps(like: pd.Series, rows: int) -> pd.Series:
    return like.iloc[:0].reindex(range(rows))


def _joined(own: pd.Series, added: pd.Series) -> NDArray[np.float64] | pd.Categorical:
    """A category takes the table's spelling, and one that the table lacks comes after its own."""
    if not isinstance(own.dtype, pd.CategoricalDtype):
        return np.append(own, added)
    spelling = {category_key(name): name for name in own.cat.categories}
    spelt = pd.Index([spelling.get(category_key(name), name) for name in added.cat.categories])
    names = own.cat.categories.append(spelt.astype("str")).unique()
    codes = np.append(names.get_indexer(spelt), -1)[added.cat.codes]
    return pd.Categorical.from_codes(np.append(own.cat.codes, codes), names)


def _joined_cells(
    columns: Mapping[str, pd.Series], frame: pd.DataFrame, kept: Mask
) -> dict[str, pd.Series]:
    """IDs or dates, as text, since two files may store them differently. They may be absent."""
    given = (*index_levels(frame), *(cells for _, cells in frame.items()))
    by_name = {loose_key(cells.name): cells for cells in given}
    joined = {}
    for header, own in columns.items():
        added = by_name.get(loose_key(header), pd.Series(np.nan, frame.index))
        joined[header] = pd.concat([_as_text(own), _as_text(added[kept])], ignore_index=True)
    return joined


def _as_text(cells: pd.Series) -> pd.Series:
    texts = cells.astype("str")
    return texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts
