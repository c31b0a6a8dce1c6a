"""One row as people type it: a text for each feature."""

import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.models.encoding import Values
from banknote_lab.models.model import Model
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.files.separators import split_line
from banknote_lab.tables.matching.rows import MatchedRows
from banknote_lab.tables.matching.typed import match_line, match_typed, write_value
from banknote_lab.tables.phrases import clip, count, listed

Entry = dict[str, str]


def _entry(model: Model, features: pd.DataFrame, row: int) -> Entry:
    """A row of a table, written so that it reads back the same."""
    described = {feature.name: feature for feature in model.schema.features}
    return {
        name: write_value(features[name].iloc[row], described[name]) for name in model.encoder.names
    }


def entry_of_row(model: Model, dataset: Dataset, row: int) -> Entry:
    return _entry(model, dataset.features, row)


def line_order(model: Model) -> list[str]:
    """The model's features in the order of its training file, which may not be the form's."""
    positions = {feature.name: feature.position for feature in model.schema.features}
    return sorted(model.encoder.names, key=positions.__getitem__)


def entry_of_line(model: Model, line: str) -> Entry:
    """A pasted line, read as a file without a header would be."""
    try:
        matched = match_line(line, model.schema, model.encoder.names)
    except InputError:
        needed = ", ".join(line_order(model))[:200]
        raise InputError(
            f"That line has {count(len(split_line(line)), 'value')}. Paste {needed}"
            ", or a whole line of the training file."
        ) from None
    for clauses in matched.conflicts.values():
        raise InputError(f"In that line, {clauses.iloc[0]}.")
    unreadable = {name: texts.iloc[0] for name, texts in matched.unreadable.items()}
    return _entry(model, matched.features, 0) | unreadable


def read_entry(model: Model, entry: Entry) -> MatchedRows:
    """One row, for `Model.judge`. A blank is a gap, but a mistyped number can be put right."""
    matched = match_typed({name: entry.get(name, "") for name in model.encoder.names}, model.schema)
    if matched.unreadable:
        faults = [
            f"{name} is “{clip(texts.iloc[0])}”" for name, texts in matched.unreadable.items()
        ]
        which = "which is not a number" if len(faults) == 1 else "which are not numbers"
        raise InputError(f"Check the form: {listed(faults, 5)}, {which}.")
    return matched


def entry_values(model: Model, entry: Entry) -> Values:
    return model.encoder.values(read_entry(model, entry).features)[0]
