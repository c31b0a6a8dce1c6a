"""How an uploaded file was read, with the means to correct it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from banknote_lab.errors import InputError
from banknote_lab.tables.dataset import CHOOSABLE_ROLES, Dataset
from banknote_lab.tables.phrases import count
from banknote_lab.tables.reading import ENCODINGS, LabelNeeded, PositiveNeeded
from banknote_lab.tables.schema import Label, Schema
from banknote_lab.ui.binding import bound, select
from banknote_lab.ui.files import receive
from banknote_lab.ui.shell import next_steps
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.uploads import Upload
from banknote_lab.ui.text import plain
from banknote_lab.ui.widgets import show_table

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}
DECIMALS = {".": "point (1.5)", ",": "comma (1,5)"}
HEADERS = {True: "is a header", False: "is data"}
FORMATS = "CSV, TSV, text, ARFF, Excel, Parquet, or a zip of one"
MAX_CLASSES_OFFERED = 200
MAX_LABELS_OFFERED = 5
MAX_NAMES_IN_VIEW, MAX_NOTES_IN_VIEW = 12, 6


def _choice(
    label: str,
    key: str,
    options: Sequence[Any] | dict[Any, str],
    value: Any,
    change: Callable[[Any], object],
) -> None:
    names = options if isinstance(options, dict) else {option: option for option in options}
    if value is not None and value not in names:
        names = {value: str(value), **names}
    select(label, names, key, value, change, format_func=names.__getitem__)


def _box(scrolls: bool) -> DeltaGenerator:
    return st.container(height=220 if scrolls else "content", border=False)


def _layout_controls(upload: Upload, key: str) -> None:
    layout = upload.table.layout if upload.table else upload.layout

    def correct(name: str) -> Callable[[Any], None]:
        return lambda value: upload.correct_layout(**{name: value})

    choices: dict[str, tuple[str, Any]] = {"header": ("First row", HEADERS)}
    if upload.sheets:
        choices = {"sheet": ("Sheet", upload.sheets), **choices}
    else:
        choices |= {"separator": ("Separator", SEPARATORS), "encoding": ("Encoding", ENCODINGS)}
    choices |= {"decimal": ("Decimal mark", DECIMALS)}
    with st.grid(5, min_column_width=140):
        for name, (label, options) in choices.items():
            # Formats that state their own layout, such as Parquet, leave nothing to correct.
            if getattr(layout, name) is not None or upload.table is None:
                _choice(label, f"{key}.{name}", options, getattr(layout, name), correct(name))
        if layout.skip_lines is not None or upload.table is None:
            lines = bound(f"{key}.skip", layout.skip_lines or 0, correct("skip_lines"))
            st.number_input("Lines above the table", 0, **lines)


def _positive_choices(upload: Upload, label: Label) -> tuple[dict[str, str], str]:
    """The values that can be the positive class, and the one that is. Empty text is none."""
    *others, last = label.values
    if len(others) > 1:
        values, chosen = [spellings[0] for spellings in label.values], ""
    else:
        values, chosen = [*last, *others[0]], last[0]
    every = {"": "All classes"} if upload.positive or not chosen else {}
    if len(values) == 2:
        return {value: value for value in values}, chosen
    against = {value: f"{value} against the rest" for value in values[:MAX_CLASSES_OFFERED]}
    return every | against, chosen


def _label_controls(upload: Upload) -> None:
    if upload.table is None:
        return
    dataset, error = upload.dataset, upload.error
    columns, label, positive = list(upload.table.frame), upload.label, None
    classes: dict[str, str] = {}
    if dataset:
        label = dataset.schema.label.header
        classes, positive = _positive_choices(upload, dataset.schema.label)
    elif isinstance(error, PositiveNeeded):
        label, counts = error.label, list(error.classes.items())[:MAX_CLASSES_OFFERED]
        classes = {value: f"{value} ({count(rows, 'row')})" for value, rows in counts}
    elif isinstance(error, LabelNeeded):
        columns = list(dict.fromkeys([*error.candidates, *columns]))

    with st.grid(2, min_column_width=140):
        _choice("Label column", "upload.label", columns, label, upload.correct_label)
        if label and classes:
            title = "Tell apart" if "" in classes else "Positive class"
            pick = partial(upload.correct_label, label)
            _choice(title, "upload.positive", classes, positive, pick)


def _class_names(upload: Upload, dataset: Dataset) -> None:
    def rename(code: int, name: str) -> None:
        if name.strip() and name.strip() not in dataset.classes:
            upload.name_class(code, name.strip())
        else:
            st.toast("Each class needs a name of its own.")

    spellings = dataset.schema.label.values
    with _box(len(spellings) > MAX_NAMES_IN_VIEW), st.grid(4, min_column_width=140):
        for code, (first, *others) in enumerate(spellings):
            name = bound(f"upload.name.{code}", dataset.classes[code], partial(rename, code))
            values = plain(first) + " and others" * bool(others)
            st.text_input(f"Name for {values}", max_chars=80, **name)


def _role_controls(upload: Upload) -> None:
    roles: dict[str, str | None]
    if upload.dataset:
        found = [(role.header, role.role, role.reason) for role in upload.dataset.roles]
        table = pd.DataFrame(found, columns=["Column", "Read as", "Why"])
        st.dataframe(table, hide_index=True, height=min(36 + 35 * len(table), 282))
        roles = {header: role for header, role, _ in found if role != "label"}
    elif upload.table:
        roles = {header: upload.roles.get(header) for header in upload.table.frame}
    else:
        return
    with st.grid(2, min_column_width=140):
        column = st.selectbox("Correct a column", list(roles), None, placeholder="Choose")
        if column is not None:
            correct = partial(upload.correct_role, column)
            _choice("Read it as", "upload.role", CHOOSABLE_ROLES, roles[column], correct)
    if upload.refused_role and upload.refused_role[0] == column:
        st.error(plain(f"Not changed. {upload.refused_role[1]}"))


def show_notes(notes: Sequence[str]) -> None:
    if notes:
        with _box(len(notes) > MAX_NOTES_IN_VIEW):
            st.info("".join(f"- {plain(note)}\n" for note in notes))


def _receive(session: Session, slot: str, label: str) -> None:
    receive(label, slot, lambda *file: setattr(session, slot, Upload(*file)))


def _fault(session: Session, upload: Upload, error: InputError) -> None:
    in_use = session.dataset and session.dataset.name
    if session.table.upload is upload:
        in_use = "its last good reading"
    kept = f" Until then, {in_use} stays in use." if in_use else ""
    asking = isinstance(error, LabelNeeded | PositiveNeeded)
    (st.info if asking else st.error)(plain(f"{upload.name}: {error}{kept}"))
    with st.container(horizontal=True, vertical_alignment="center"):
        if isinstance(error, LabelNeeded) and error.candidates:
            st.caption("Predict", width="content")
            for place, name in enumerate(error.candidates[:MAX_LABELS_OFFERED]):
                pick = partial(upload.correct_label, name)
                st.button(plain(name), f"upload.candidate.{place}", on_click=pick, type="primary")
        if upload is session.incoming:
            discard = partial(setattr, session, "incoming", None)
            st.button("Discard this file", on_click=discard)


def _state_of_upload(session: Session, upload: Upload) -> None:
    dataset, in_use = upload.dataset, session.dataset and session.table.alone(session.dataset)
    if upload.error:
        _fault(session, upload, upload.error)
    elif dataset and in_use and session.table.upload is upload and dataset.digest == in_use.digest:
        show_notes(dataset.notes)
        next_steps(evaluate="See the results", classify="Classify new rows")
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"{plain(upload.name)}, as read below, is not the table in use.")
            st.button("Use it", on_click=session.use, args=(dataset, upload))


def _folded(upload: Upload, key: str, summary: str = "") -> DeltaGenerator:
    state = bound(key, upload.unfolded, partial(setattr, upload, "unfolded"), "expanded")
    return st.expander(f"How {plain(upload.name)} was read{summary}", **state)


def layout_corrections(upload: Upload, key: str) -> None:
    with _folded(upload, f"{key}.reading"):
        if upload.unfolded:
            _layout_controls(upload, key)


def training_upload(session: Session) -> None:
    """A new file takes the last one's place only once it has been read in full."""
    last = session.tables.get("upload")
    upload = session.incoming or (last.upload if last else None)
    if upload is None:
        _receive(session, "incoming", f"Your table: {FORMATS}")
        st.caption("It is kept in the server's memory only, and no other visitor can see it.")
        return
    with st.spinner("Reading the file"):
        if fresh := upload.fresh_dataset():
            session.incoming = None
            session.use(fresh, upload)
    if fresh:
        st.rerun()
    state, another = st.columns([3, 2], gap="medium")
    with state:
        _state_of_upload(session, upload)
    with another:
        _receive(session, "incoming", "Another table")

    dataset, summary = upload.dataset, ""
    if dataset:
        label = plain(dataset.schema.label.header)
        summary = f": label {label}, {count(dataset.features.shape[1], 'feature')}"
    with _folded(upload, "upload.reading", summary):
        if not upload.unfolded:
            return
        _layout_controls(upload, "upload")
        _label_controls(upload)
        if dataset:
            _class_names(upload, dataset)
        _role_controls(upload)
        if upload.table and not dataset:
            show_table(upload.table.frame.head(5).astype("str"))


def scoring_upload(session: Session, schema: Schema) -> Upload | None:
    _receive(session, "to_classify", f"Rows to classify: {FORMATS}")
    if upload := session.to_classify:
        with st.spinner("Reading the file"):
            upload.read(schema)
        if upload.error:
            st.error(plain(f"{upload.name}: {upload.error}"))
        layout_corrections(upload, "scoring")
    return upload
