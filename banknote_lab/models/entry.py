"""One row as people type it: a text for each feature."""

import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.models.encoding import Values
from banknote_lab.models.model import Model
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.matching.features import match, parse_number, split_line
from banknote_lab.tables.phrases import count

Entry = dict[str, str]


def _entry(features: pd.DataFrame, row: int, names: list[str]) -> Entry:
    """A row of a table, with every digit, so that it reads back the same."""

    def text(value: object) -> str:
        if isinstance(value, str):
            return value
        return "" if pd.isna(value) else str(value).removesuffix(".0")

    return {name: text(features[name].iloc[row]) for name in names}


def entry_of_row(model: Model, dataset: Dataset, row: int) -> Entry:
    return _entry(dataset.features, row, model.encoder.names)


def line_order(model: Model) -> list[str]:
    """The model's features in the order of its training file, which may not be the form's."""
    positions = {feature.name: feature.position for feature in model.schema.features}
    return sorted(model.encoder.names, key=positions.__getitem__)


def entry_of_line(model: Model, line: str) -> Entry:
    """A pasted line, read as a file without a header would be."""
    cells, names = split_line(line), model.encoder.names
    try:
        matched = match(pd.DataFrame([cells]), model.schema, names)
    except InputError:
        needed = ", ".join(line_order(model))[:200]
        raise InputError(
            f"That line has {count(len(cells), 'value')}. Paste {needed}"
            ", or a whole line of the training file."
        ) from None
    unreadable = {name: texts.iloc[0] for name, texts in matched.unreadable.items()}
    return _entry(matched.features, 0, names) | unreadable


def read_entry(model: Model, entry: Entry) -> pd.DataFrame:
    """A one-row table. A field may be blank only if training rows had gaps there."""
    columns, faults = {}, []
    for feature in model.encoder.inputs:
        text = entry.get(feature.name, "").strip()
        if not text and not feature.had_gaps:
            faults.append(f"{feature.name} is blank")
        elif feature.kind == "category":
            columns[feature.name] = pd.Series([text or None], dtype="str").astype("category")
        elif text and parse_number(text) is None:
            faults.append(f"{feature.name} is “{text[:40]}”, which is not a number")
        else:
            columns[feature.name] = pd.Series([parse_number(text)], dtype="float64")
    if faults:
        more = f"; and {len(faults) - 5} more" if len(faults) > 5 else ""
        raise InputError(f"Check the form: {'; '.join(faults[:5])}{more}.")
    return pd.DataFrame(columns)


def entry_values(model: Model, entry: Entry) -> Values:
    matched = match(read_entry(model, entry), model.schema, model.encoder.names)
    return model.encoder.values(matched.features)[0]
