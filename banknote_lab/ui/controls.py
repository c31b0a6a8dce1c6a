"""A widget for each setting, made from its declaration in `Settings`."""

from collections.abc import Container
from typing import Any, Literal, get_args, get_origin

import streamlit as st

from banknote_lab.setting_text import spoken, to_text
from banknote_lab.settings import PRESETS, SPLIT_FIELDS, STOPPING_FIELDS, Settings, title
from banknote_lab.ui.binding import bound, select
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain

WHY_IGNORED = {
    "activation": "Not used: there is no hidden layer.",
    "learning_rate": "Not used: L-BFGS sizes its own steps. Pick another solver to set it.",
    "batch_size": "Not used: L-BFGS takes all rows at once. Pick another solver to set it.",
    "momentum": "Only used by gradient descent and Muon.",
    "validation_share": "Only used with early stopping.",
    "patience": "Only used with early stopping or a tolerance.",
}
MUON_STOPS_ITSELF = "Muon always stops by held-out rows. Pick another solver to set this yourself."


def _share_limits(name: str) -> dict[str, Any]:
    keywords = {"ge": "min_value", "le": "max_value"}
    return {
        keyword: getattr(limit, bound)
        for limit in Settings.model_fields[name].metadata
        for bound, keyword in keywords.items()
        if hasattr(limit, bound)
    }


def setting(session: Session, name: str, ignored: Container[str] = ()) -> None:
    declared, value = Settings.model_fields[name], getattr(session.settings, name)
    kind, label, key, disabled = (
        declared.annotation,
        title(name),
        f"setting.{name}",
        name in ignored,
    )
    typed, fault = session.table.refused.get(name, ("", ""))

    def change(chosen: Any) -> None:
        session.table.type_setting(name, to_text(chosen), session.run)
        if name in SPLIT_FIELDS:
            session.train_if_quick()

    def showing(shown: Any) -> dict[str, Any]:
        return bound(key, shown, change) | {"disabled": disabled}

    with st.container(gap="xxsmall"):
        if kind is bool:
            st.toggle(label, **showing(value))
        elif get_origin(kind) is Literal:
            select(label, get_args(kind), key, value, change, format_func=spoken, disabled=disabled)
        elif name.endswith("_share"):
            st.slider(label, step=0.05, format="percent", **_share_limits(name), **showing(value))
        else:
            # Numbers too: a number field would hold back one out of range, and train the old one.
            text = typed if fault else to_text(value).replace(",", ", ")
            st.text_input(label, autocomplete="off", **showing(text))
        if fault:
            st.error(plain(fault))
        elif disabled:
            st.caption(WHY_IGNORED.get(name, "Not used with these settings."))
        else:
            st.caption(f"{_came_to(session, name)} {declared.description}")


def _came_to(session: Session, name: str) -> str:
    """What `auto` chose, for as long as the controls describe the run on show."""
    run = session.run
    if run is None or session.changes or getattr(session.settings, name) != "auto":
        return ""
    if name == "epochs" and run.stop_reason == "stopped":  # It holds those reached.
        return ""
    return f"**Auto chose {spoken(getattr(run.resolved, name))}.**"


def setting_grid(session: Session, names: tuple[str, ...]) -> None:
    ignored = session.table.ignored_settings(session.run)
    if names == STOPPING_FIELDS and "early_stopping" in ignored:
        st.caption(MUON_STOPS_ITSELF)
        return
    with st.grid(2, min_column_width=150):
        for name in names:
            setting(session, name, ignored)


def preset_picker(session: Session) -> None:
    def pick(name: str | None) -> None:
        if name:
            session.table.pick_preset(name)

    st.pills(
        "Preset",
        list(PRESETS),
        size="large",
        wrap=True,
        **bound("preset", session.settings.preset_name, pick, "default"),
    )
