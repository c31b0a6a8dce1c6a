"""Widgets that mirror a value kept in the session.

Setting a widget through `st.session_state` sends its value once, and a quick second rerun can
drop that message; the browser then reports the old value as the user's choice. So the value
always travels as the widget's default, and a change from outside makes a new widget.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from banknote_lab.ui.state.session import Session

Change = Callable[[Any], object]


def bound(key: str, value: Any, change: Change, parameter: str = "value") -> dict[str, Any]:
    """Keywords for a widget that shows `value`, and hands the user's new one to `change`."""
    generation, shown = st.session_state.get(f"{key}.shown", (0, value))
    generation += shown != value
    st.session_state[f"{key}.shown"] = generation, value
    widget = f"{key}.{generation}"

    def on_change() -> None:
        st.session_state[f"{key}.shown"] = generation, st.session_state[widget]
        change(st.session_state[widget])

    return {"key": widget, "on_change": on_change, parameter: value}


def select(
    label: str, options: Iterable[Any], key: str, value: Any, change: Change, **more: Any
) -> None:
    options = list(options)
    # The browser reports a choice by its text, so other texts need another widget.
    texts = tuple(map(more.get("format_func", str), options))
    keywords = bound(f"{key}.{hash(texts)}", value, change, "index")
    keywords["index"] = None if value is None else options.index(value)
    st.selectbox(label, options, placeholder="Choose", **keywords, **more)


def pills(
    label: str, names: Mapping[str, str], key: str, value: str, change: Change, **more: Any
) -> None:
    """One of `names` is always chosen."""
    keywords = bound(key, value, change, "default") | more
    st.pills(
        label, list(names), format_func=names.__getitem__, required=True, wrap=True, **keywords
    )


def view(session: Session, name: str, value: Any) -> tuple[str, Any, Change]:
    """The key, value and change for a field of the session's `View`."""
    return f"view.{name}", value, partial(setattr, session.view, name)
