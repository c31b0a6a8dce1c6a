"""The form for one row. Each keystroke goes to the visitor's `Form`, which the verdict follows."""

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
BANKNOTE_FEATURES = {
    "variance": "How widely the print's fine detail varies.",
    "skewness": "How lopsided that detail is.",
    "kurtosis": "How much of it lies in rare extremes.",
    "entropy": "How disordered the picture is.",
}


def _field(form: Form, feature: Input, meaning: str) -> None:
    label, key = plain(feature.name), f"form.{feature.kind}.{feature.name}"
    text, change = form.fields.get(feature.name), partial(form.type, feature.name)
    with st.container(gap="xxsmall"):
        if isinstance(feature, CategoryInput):
            options = [*sorted(feature.categories + feature.rare), *[""] * feature.had_gaps]
            if text is not None and text not in options:
                options.append(text)
            select(label, options, key, text, change, format_func=lambda each: each or "(missing)")
        else:
            typed = bound(key, text or "", change)
            st.text_input(label, max_chars=60, autocomplete="off", live=TYPING_PAUSE, **typed)
            span = f"Range {amount(feature.low, 5)} to {amount(feature.high, 5)}"
            st.caption(f"{meaning}  \n{span}{', or blank' * feature.had_gaps}".strip())


def _examples(form: Form, run: Run) -> None:
    tested = set(run.dataset.codes[run.split.test].tolist())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Try a test {run.task.noun}", width="content")
        for code, name in enumerate(run.task.worded):
            st.button(
                plain(name),
                key=f"form.example.{code}",
                icon=":material/casino:",
                on_click=partial(form.take_example, run, code),
                disabled=code not in tested,
            )


def entry_form(session: Session, model: Model) -> None:
    form, inputs = session.table.form, model.encoder.inputs
    meanings = BANKNOTE_FEATURES if model.schema.banknotes else {}
    if run := session.run:
        form.follow(run)
        _examples(form, run)
    with st.container(border=True):
        with st.grid(2 + (len(inputs) > 4), min_column_width=130):
            for feature in inputs:
                _field(form, feature, meanings.get(feature.name, ""))
        st.text_input(
            "Or paste a line",
            placeholder=", ".join(line_order(model)),
            autocomplete="off",
            live=TYPING_PAUSE,
            **bound("form.line", form.line, partial(form.paste, model)),
        )
        st.button("Classify", type="primary", on_click=form.ask, width="stretch")
