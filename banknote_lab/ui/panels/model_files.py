"""Downloading and loading model files."""

import streamlit as st

from banknote_lab.hosting.limits import MAX_MODEL_BYTES
from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.models.model import Model
from banknote_lab.ui.files import receive
from banknote_lab.ui.state.session import Session


def download_model(model: Model, key: str) -> None:
    st.download_button(
        "Download the model",
        model.to_json,
        "banknote-lab-model.json",
        "application/json",
        key=f"model-download.{key}",
        on_click="ignore",
        icon=":material/download:",
    )
    st.caption(
        "The file holds none of your rows. It does reveal the column and class names, the "
        "categories, and each feature's range and typical values."
    )


def model_file_panel(session: Session) -> None:
    def take(_name: str, content: bytes) -> None:
        session.load(Model.from_json(content))
        session.tabs["classify"] = "form"

    if session.model:
        download_model(session.model, "panel")
    receive("Load a model file", "model", take, MAX_MODEL_BYTES // MEGABYTE)
