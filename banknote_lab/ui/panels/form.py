"""The form for one row. Each keystroke goes to the visitor's `Form`, which the verdict follows."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

import streamlit as st

from banknote_lab.models.entry import line_order
from banknote_lab.models.inputs import CategoryInput, Input
from banknote_lab.models.model import Model
from banknote_lab.models.phrases import amount
from banknote_lab.runs.run import Run
from banknote_lab.ui.binding import bound, select
from banknote_lab.ui.state.form import Form
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain

TYPING_PAUSE = "400ms"
MAX_CAPTIONED_FIELDS = 12
"""A longer form shows a field's range only while it is blank."""
MAX_OPEN_FIELDS, FIELDS_BEFORE_FOLD = 20, 12
"""Every field that is drawn slows each click, and so long a form is pasted, not typed."""
MAX_EXAMPLE_BUTTONS = 4
BANKNOTE_FEATURES = {
    "variance": "How widely wavelet detail varies.",
    "skewness": "How lopsided that detail is.",
    "kurtosis": "How much of it lies in rare extremes.",
    "entropy": "How disordered the image itself is.",
}


def _field(form: Form, feature: Input, meaning: str, captioned: bool) -> None:
    label, key = plain(feature.name), f"form.{feature.kind}.{feature.name}"
    text, change = form.fields.get(feature.name), partial(form.type, feature.name)
    if isinstance(feature, CategoryInput):
        options = [*sorted(feature.categories + feature.rare), ""]
        if text is not None and text not in options:
            options.append(text)
        select(label, options, key, text, change, format_func=lambda each: each or "(missing)")
        return
    span = f"{amount(feature.low, 5)} to {amount(feature.high, 5)}"
    with st.container(gap="xxsmall") if captioned else nullcontext():
        st.text_input(
            label,
            max_chars=60,
            placeholder="(missing)" if captioned else span,
            autocomplete="off",
            live=TYPING_PAUSE,
            **bound(key, text or "", change),
        )
        if captioned:
            st.caption(f"{meaning}  \nRange {span}".strip())


def _examples(form: Form, run: Run) -> None:
    names = {code: plain(run.task.worded[code]) for code in run.test.classes_present}
    take = partial(form.take_example, run)
    button = partial(st.button, icon=":material/casino:", on_click=take)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(f"Try a test {run.task.noun}", width="content")
        if len(names) <= MAX_EXAMPLE_BUTTONS:
            for code, name in names.items():
                button(name, key=f"form.example.{code}", args=(code,))
        else:
            button("Any", args=(None,))
            st.menu_button(
                "Of one class",
                list(names),
                format_func=names.__getitem__,
                key="form.example",
                on_click=lambda: take(st.session_state["form.example"]),
            )


def _fields(form: Form, model: Model) -> None:
    inputs, meanings = model.encoder.inputs, BANKNOTE_FEATURES if model.schema.banknotes else {}
    captioned = len(inputs) <= MAX_CAPTIONED_FIELDS

    def draw(features: Sequence[Input]) -> None:
        with st.grid(2 + (len(inputs) > 4), min_column_width=130):
            for feature in features:
                _field(form, feature, meanings.get(feature.name, ""), captioned)

    shown = len(inputs) if len(inputs) <= MAX_OPEN_FIELDS else FIELDS_BEFORE_FOLD
    draw(inputs[:shown])
    if rest := inputs[shown:]:
        title = f"The other {len(rest):,} fields"
        more = st.expander(title, key="form.more", on_change="rerun", type="compact")
        if more.open:
            with more:
                draw(rest)


def entry_form(session: Session, model: Model) -> None:
    form = session.table.form
    if run := session.run:
        form.follow(run)
        _examples(form, run)
    with st.container(border=True):
        _fields(form, model)
        st.text_input(
            "Or paste a line",
            placeholder=", ".join(line_order(model)),
            autocomplete="off",
            live=TYPING_PAUSE,
            **bound("form.line", form.line, partial(form.paste, model)),
        )
        st.button("Classify", type="primary", on_click=form.ask, width="stretch")
