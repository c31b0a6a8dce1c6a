"""Finding a model's columns in another table: by name, by their values or by position."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import filterfalse, product

import numpy as np
import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.tables.cells import (
    NUMBER_GAPS,
    category_key,
    loose_key,
    name_key,
    position_name,
    read_categories,
)
from banknote_lab.tables.decimal_marks import DecimalMark
from banknote_lab.tables.files.training_words import TrainingWords
from banknote_lab.tables.matching.banknotes import locate_copy, with_other_names
from banknote_lab.tables.matching.places import Located, Positions, is_headerless
from banknote_lab.tables.matching.true_labels import read_labels
from banknote_lab.tables.numerals import read_numbers
from banknote_lab.tables.phrases import count, quote, quoted
from banknote_lab.tables.schema import Column, Feature, Schema

_JUDGED_ROWS = 1_000


def _had_no_header(schema: Schema) -> bool:
    return all(feature.name == position_name(feature.position) for feature in schema.features)


def _headers(frame: pd.DataFrame, schema: Schema) -> list[str]:
    """pandas numbers nameless columns from 0, and they keep their numbers when they are moved."""
    names = frame.columns
    if names.dtype.kind == "i" and not names.is_monotonic_increasing and _had_no_header(schema):
        return list(map(position_name, names))
    return list(map(str, names))


def _by_name(frame: pd.DataFrame, needed: Sequence[Column], schema: Schema) -> Positions:
    """The place of each column that the frame has. A closer spelling wins over a looser one."""
    found: Positions = {}
    free = dict(enumerate(_headers(frame, schema)))
    # The training file's header decides, even if it put a feature's name over another's values.
    as_trained = {feature.header for feature in schema.features} <= set(free.values())
    fields = ("header", "name") if as_trained else ("name", "header")
    keys: list[Callable[[str], str]] = [str, name_key, loose_key]
    for key, field in product(keys, fields):
        places = defaultdict(list)
        for place, header in free.items():
            places[key(header)].append(place)
        for column in (*schema.features, schema.label):
            if column.name in found or not (fitting := places.pop(key(getattr(column, field)), [])):
                continue
            if len(fitting) > 1 and column in needed:
                raise InputError(
                    f"More than one column could be {quote(column.name)}. Keep only one of them."
                )
            found[column.name] = fitting[0]
            del free[fitting[0]]
        if all(column.name in found for column in needed):
            return found
    return with_other_names(frame, found, schema.label) if schema.banknotes else found


def _can_be_label(cells: pd.Series, schema: Schema, expected: bool) -> bool:
    """Where the label is `expected`, gaps or one placeholder will do in place of classes."""
    values = read_categories(cells, NUMBER_GAPS).values
    if expected and [category_key(value) for value in values.categories] in ([], ["0"], ["-1"]):
        return True
    labels = read_labels(cells.rename(None), schema)
    if labels is None:
        return False
    return bool(np.mean(np.isnan(labels) & (values.codes >= 0)) <= 0.02)  # A few may be mistyped.


def _by_position(frame: pd.DataFrame, schema: Schema, used: Sequence[Feature]) -> list[Positions]:
    """Each way in which the frame's columns could be the training file's, or some of them."""
    label, start = schema.label, frame.iloc[:_JUDGED_ROWS]
    whole = set(range(schema.width))
    features = {feature.position for feature in schema.features}
    choices = [whole, whole - {label.position}, features | {label.position}, features]
    choices.append({feature.position for feature in used})
    widths = [frame.shape[1]]
    while widths[-1] and frame.iloc[:, widths[-1] - 1].isna().all():
        widths.append(widths[-1] - 1)  # It may be no column, but a separator that ends each line.

    ways: dict[tuple[int, ...], Positions] = {}
    for choice in (choice for choice in choices if len(choice) in widths):
        place = {position: index for index, position in enumerate(sorted(choice))}
        way = {c.name: place[c.position] for c in (*used, label) if c.position in place}
        if label.name not in way or _can_be_label(
            start.iloc[:, way[label.name]], schema, expected=choice is whole
        ):
            ways.setdefault(tuple(way[feature.name] for feature in used), way)

    def reads_words_as_numbers(way: Positions) -> bool:
        columns = (start.iloc[:, way[f.name]] for f in used if f.kind == "number")
        return any(
            len(read_numbers(cells, DecimalMark()).unreadable) == len(start) for cells in columns
        )

    found = list(ways.values())
    return found if len(found) < 2 else list(filterfalse(reads_words_as_numbers, found)) or found


def _goes_by_position(frame: pd.DataFrame, schema: Schema, named: bool) -> bool:
    """`named` says whether names alone find all that is needed."""
    if is_headerless(frame):
        return frame.attrs.get("header") is False or not named
    counted = any(re.match(r"column \d", name_key(name)) for name in _headers(frame, schema))
    return _had_no_header(schema) and not counted


def _check_first_line(frame: pd.DataFrame, schema: Schema) -> None:
    """Refuse a frame whose reader, not knowing the model, mistook the first line."""
    words, title = TrainingWords.of(schema), frame.attrs.get("title", ())
    if words.is_header(title):
        raise InputError(
            f"The line {quote(', '.join(title))} names the model's columns, but was skipped "
            f"because it does not fit the rows' {frame.shape[1]} values. Put quotes around values "
            "with a separator in them. If it is a title, skip it and read the rest as data."
        )
    header = [re.sub(r" \(\d+\)$", "", str(name)) for name in frame.columns]
    for line, role in ((header, "the header"), (title, "a title")):
        if words.is_data(line):
            raise InputError(
                f"The line {quote(', '.join(line))} was taken for {role}, but holds values that "
                "the model knows. Read the file without a header, and skip no lines."
            )


def locate(frame: pd.DataFrame, schema: Schema, used: Sequence[Feature]) -> Located:
    own_names = ([feature.name for feature in features] for features in (schema.features, used))
    if list(frame.columns) in own_names and "header" not in frame.attrs:
        return Located({str(name): place for place, name in enumerate(frame.columns)})
    found = _by_name(frame, used, schema)
    missing = [feature.name for feature in used if feature.name not in found]
    by_position = _goes_by_position(frame, schema, not missing)
    if not missing and not by_position:
        return Located(found)
    _check_first_line(frame, schema)
    notes = locate_copy(frame, found, schema.label) if schema.banknotes else None
    if notes and all(feature.name in notes.places for feature in used):
        return notes
    if by_position:
        ways = _by_position(frame, schema, used)
        if len(ways) == 1:
            return Located(ways[0], "position")
        problem = "can be matched in more than one way" if ways else "cannot be matched"
        raise InputError(
            f"Without names to go by, the file's {count(frame.shape[1], 'column')} {problem}: "
            f"the model uses {len(used)}, and its training file had {schema.width}, with the label "
            f"in {position_name(schema.label.position)}. "
            f"Add a header line with {quoted([feature.name for feature in used])}."
        )
    raise InputError(
        f"The file has no column{'s' if len(missing) > 1 else ''} {quoted(missing)}, which the "
        f"model needs. It has {quoted(list(frame.columns)) or 'none'}. Add or rename columns."
    )


def locate_label(
    frame: pd.DataFrame, schema: Schema
) -> tuple[pd.Series | None, dict[str, int] | None]:
    """The label's cells, unnamed if the file gave them no name, and their coding if it is known."""
    label = schema.label
    try:
        found = _by_name(frame, [*schema.features, label], schema)
    except InputError:
        return None, None
    copy = locate_copy(frame, found, label) if schema.banknotes else None
    if copy and label.name in copy.places:
        found = copy.places
    elif _goes_by_position(frame, schema, label.name in found):
        ways = _by_position(frame, schema, schema.features)
        found = ways[0] if len(ways) == 1 else {}
    if label.name not in found:
        return None, None
    cells = frame.iloc[:, found[label.name]]
    return cells.rename(None) if is_headerless(frame) else cells, copy.coding if copy else None
