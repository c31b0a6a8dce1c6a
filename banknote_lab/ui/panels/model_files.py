"""Downloading and loading model files."""

import streamlit as st

from banknote_lab.hosting.limits import MAX_MODEL_BYTES
from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.models.model import Model
from banknote_lab.ui.files import receive
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain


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
        "To load here again. It holds none of your rows, but does reveal the test scores, the "
        "column and class names, the categories, and each feature's range and typical values."
    )


def _download_onnx(model: Model) -> None:
    st.download_button(
        "Download as ONNX",
        model.to_onnx,
        "banknote-lab-model.onnx",
        "application/octet-stream",
        on_click="ignore",
        icon=":material/download:",
    )
    st.caption(
        "For other programs: raw values in, probabilities out. It withholds no verdict, so it "
        "answers even for a row unlike any that it was trained on."
    )


def scorecard(model: Model) -> None:
    """All that can be said of how good a loaded model is."""
    task, card = model.task, model.scorecard
    said = card.sentences(task) if card else ["This model file carries no test scores."]
    if task.threshold not in (None, 0.5):
        said.append(f"It answers {task.quoted_name} above the threshold {task.threshold:.3g}.")
    result, *more = map(plain, said)
    with st.container(border=True, gap="xxsmall"):
        st.markdown(f"**{result}**")
        if more:
            st.caption(" ".join(more))


def model_file_panel(session: Session) -> None:
    def take(_name: str, content: bytes) -> None:
        session.load(Model.from_json(content))
        session.tabs["classify"] = "form"

    if session.model:
        own, onnx = st.columns(2, gap="medium")
        with own:
            download_model(session.model, "panel")
        with onnx:
            _download_onnx(session.model)
    receive("Load a model file", "model", take, MAX_MODEL_BYTES // MEGABYTE)
