"""A widget for each setting, made from its declaration in `Settings`."""

from collections.abc import Container
from functools import partial
from typing import Any, Literal, get_args, get_origin

import streamlit as st

from banknote_lab.errors import InputError
from banknote_lab.settings import (
    PRESETS,
    SPLIT_FIELDS,
    Settings,
    spoken,
    title,
    to_text,
    with_text,
)
from banknote_lab.ui.binding import bound, select
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain

COMMON = (
    "layers",
    "activation",
    "solver",
    "learning_rate",
    "epochs",
    "batch_size",
    "penalty",
    "scaling",
)
RARE = tuple(name for name in Settings.model_fields if name not in COMMON + SPLIT_FIELDS)
STEPS = {"learning_rate": 0.001, "momentum": 0.1, "tolerance": 0.0001}


def _change(session: Session, name: str, value: Any) -> None:
    session.setting_faults.pop(name, None)
    try:
        session.settings = with_text(session.settings, name, to_text(value))
    except InputError as error:
        session.setting_faults[name] = (value, str(error))
    # A disabled field cannot be corrected, so its fault must not hold up training.
    for ignored in session.ignored_settings:
        session.setting_faults.pop(ignored, None)
    if name in SPLIT_FIELDS:
        session.split_is_own = True
        session.train_if_quick()


def _range(name: str, kind: type) -> dict[str, Any]:
    keywords = {"ge": "min_value", "gt": "min_value", "le": "max_value"}
    return {
        keyword: kind(getattr(limit, bound))
        for limit in Settings.model_fields[name].metadata
        for bound, keyword in keywords.items()
        if hasattr(limit, bound)
    }


def setting(session: Session, name: str, ignored: Container[str] = ()) -> None:
    declared, value = Settings.model_fields[name], getattr(session.settings, name)
    kind, label = declared.annotation, title(name)
    typed, fault = session.setting_faults.get(name, (None, ""))

    key, change = f"setting.{name}", partial(_change, session, name)
    disabled = name in ignored

    def showing(shown: Any) -> dict[str, Any]:
        return bound(key, typed if fault else shown, change) | {"disabled": disabled}

    with st.container(gap="xxsmall"):
        if kind is bool:
            st.toggle(label, **showing(value))
        elif get_origin(kind) is Literal:
            select(label, get_args(kind), key, value, change, format_func=spoken, disabled=disabled)
        elif name.endswith("_share"):
            st.slider(label, step=0.05, format="percent", **_range(name, float), **showing(value))
        elif kind is float:
            limits = _range(name, float)
            st.number_input(label, step=STEPS[name], format="%g", **limits, **showing(value))
        elif kind is int:
            st.number_input(label, **_range(name, int), **showing(value))
        else:
            st.text_input(label, **showing(to_text(value).replace(",", ", ")))
        if fault:
            st.error(plain(fault))
        else:
            st.caption(declared.description)


def setting_grid(session: Session, names: tuple[str, ...]) -> None:
    ignored = session.ignored_settings
    with st.grid(2, min_column_width=150):
        for name in names:
            setting(session, name, ignored)


def preset_picker(session: Session) -> None:
    def apply(name: str | None) -> None:
        if name:
            # A preset brings its own split, unless the user has chosen one.
            split = session.settings.split
            kept = split if session.split_is_own else {"features": split["features"]}
            session.settings = Settings.preset(name).changed(**kept)
            session.setting_faults.clear()

    st.pills(
        "Preset",
        list(PRESETS),
        size="large",
        wrap=True,
        **bound("preset", session.settings.preset_name, apply, "default"),
    )


def feature_picker(session: Session, names: list[str]) -> None:
    def pick(chosen: list[str]) -> None:
        if not chosen:
            st.toast("The network needs at least one feature.")
            return
        features = tuple(name for name in names if name in chosen)
        session.settings = session.settings.changed(
            features=None if len(features) == len(names) else features
        )
        session.train_if_quick()

    chosen = list(session.settings.features or names)
    st.multiselect(
        f"Features in use: {len(chosen)} of {len(names)}",
        names,
        wrap=len(chosen) <= 12,
        **bound("features", chosen, pick, "default"),
    )
