"""The Streamlit component that carries messages to the modules in `web`, and requests back."""

import base64
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike

WEB = Path(__file__).with_name("web")

Message = dict[str, Any]


def packed(values: ArrayLike) -> str:
    with np.errstate(over="ignore"):
        return base64.b64encode(np.asarray(values, "<f4").tobytes()).decode()


@cache
def web_files() -> dict[str, str]:
    return {path.name: path.read_text(encoding="utf-8") for path in WEB.iterdir()}


def show(
    page: str,
    message: Message,
    files: dict[str, str] | None,
    on_request: Callable[[Any], None] = lambda _: None,
) -> None:
    """`files` are needed only by a browser that may not have the picture yet."""
    key = f"live-{page}"
    # The registry belongs to the running server, and registering the same again changes nothing.
    mount = st.components.v2.component("live_picture", js=web_files()["loader.js"])
    mount(
        key=key,
        data={"page": page, "message": message, "files": files},
        on_request_change=lambda: on_request(st.session_state.get(key, {}).get("request")),
    )
