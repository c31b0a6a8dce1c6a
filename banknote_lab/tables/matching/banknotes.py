"""What a banknote model also understands: the names and codings of the copies that go around."""

import re

import pandas as pd

from banknote_lab.tables.cells import LABEL_NAMES, category_key, loose_key, name_key
from banknote_lab.tables.columns.banknotes import IS_FORGED, recognise, stated_classes
from banknote_lab.tables.columns.classes import read_classes
from banknote_lab.tables.columns.profile import Profile
from banknote_lab.tables.files.table import decimal_mark_of
from banknote_lab.tables.matching.places import Located, Positions, is_headerless
from banknote_lab.tables.schema import Label

_COPY_ROWS = 2_000
_STEMS = {"variance": "varian", "skewness": "skew", "kurtosis": "urtos", "entropy": "entrop"}
_CODINGS = (("0", "1"), ("1", "2"), ("-1", "1"))  # Genuine comes first in each.


def with_other_names(frame: pd.DataFrame, found: Positions, label: Label) -> Positions:
    """Adds the likes of `curtosis of image` and `is_genuine` to the columns `found` by name."""
    free = {p: str(name) for p, name in enumerate(frame.columns) if p not in found.values()}
    others = {}
    for name, stem in _STEMS.items():
        if len(fitting := [place for place in free if stem in free[place].lower()]) == 1:
            others[name] = fitting[0]
    for place, name in free.items():
        if name_key(name) in LABEL_NAMES or stated_classes(name):
            others.setdefault(label.name, place)
    return others | found


def _by_values(frame: pd.DataFrame, label: Label) -> Located | None:
    start, mark = frame.iloc[:_COPY_ROWS], decimal_mark_of(frame)
    columns = [Profile(cells, place, mark, True) for place, (_, cells) in enumerate(start.items())]
    if not (copy := recognise(columns)):
        return None
    places = {copy.names[c.header]: c.position for c in columns if c.header in copy.names}
    for classes in filter(None, map(read_classes, columns)):
        if forged := copy.forged_value(classes):
            places[label.name] = classes.column.position
            coding = {
                key: int((key == category_key(forged)) != label.genuine_is_positive)
                for key in classes.keys
            }
            # A training file that named its classes may have turned them round.
            unsure = is_headerless(frame) and stated_classes(label.header)
            return Located(places, "their values", None if unsure else coding)
    return Located(places, "their values")


def locate_copy(frame: pd.DataFrame, found: Positions, label: Label) -> Located | None:
    """The columns of a copy of the banknotes whose names do not say what they are."""
    if not is_headerless(frame) and _STEMS.keys() <= found.keys():
        return None
    if copy := _by_values(frame, label):
        by_name = {} if is_headerless(frame) else found
        others = {name: p for name, p in by_name.items() if p not in copy.places.values()}
        return Located(others | copy.places, copy.by, copy.coding)
    numbered = {key: p for p, key in enumerate(map(loose_key, frame)) if re.fullmatch(r"v\d+", key)}
    if sorted(numbered) == ["v1", "v2", "v3", "v4"]:  # As OpenML names them.
        places = {name: numbered[f"v{number}"] for number, name in enumerate(_STEMS, 1)}
        return Located(found | places, "position")
    return None


def note_coding(
    trained: dict[str, int], keys: set[str], header: str | None, label: Label
) -> dict[str, int]:
    """The class of each key that can be understood under `header`, given the `trained` ones."""

    def classes(is_forged: dict[str, bool]) -> dict[str, int]:
        return {key: int(forged != label.genuine_is_positive) for key, forged in is_forged.items()}

    usual = [classes({genuine: False, forged: True}) for genuine, forged in _CODINGS]
    renamed = header is not None and loose_key(header) != loose_key(label.header)
    if header is not None and (stated := stated_classes(header)) and "2" not in keys:
        trained = classes(stated)
    elif renamed and stated_classes(label.header):
        trained = {}  # What 1 meant under `is_genuine` says nothing of 1 under `class`.
    # A training file that turned its coding round gives no ground for reading another.
    elif not any(coding.keys() == trained.keys() and coding != trained for coding in usual):
        trained = next((coding for coding in usual if coding.keys() == keys), trained)
    return classes(IS_FORGED) | trained
