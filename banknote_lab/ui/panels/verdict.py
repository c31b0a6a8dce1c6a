"""The verdict on whatever stands in the form."""

import html

import pandas as pd
import streamlit as st

from banknote_lab.charts.style import CLASS_COLOURS, GREY, faded
from banknote_lab.errors import InputError
from banknote_lab.models.entry import read_entry
from banknote_lab.models.model import Model
from banknote_lab.runs import phrases
from banknote_lab.ui.panels.why import why_panel
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.widgets import scroll_into_view


def _card(heading: str, lines: list[str], colour: str = GREY) -> None:
    paragraphs = "".join(
        f"<p style='margin:.3rem 0 0'>{html.escape(line)}</p>" for line in lines if line
    )
    size = "2rem" if len(heading) < 24 else "1.35rem"
    st.html(
        f"<div id='verdict' role='status' style='border-left:.5rem solid {colour};"
        f"background:{faded(colour, 0.14)};border-radius:.5rem;padding:.9rem 1.1rem;"
        "overflow-wrap:anywhere;scroll-margin:5rem 0 1rem'>"
        f"<strong style='font-size:{size};line-height:1.2'>{html.escape(heading)}</strong>"
        f"{paragraphs}</div>"
    )


def _verdict_card(model: Model, verdict: pd.Series, origin: str) -> None:
    prediction, probability, remark = verdict[["prediction", "probability", "remark"]]
    if prediction:
        side = model.classes.index(prediction)
        own = probability if side else 1 - probability
        lines = [f"Probability of {prediction}: {phrases.chance(own)}"]
        if model.threshold != 0.5:
            limit = phrases.chance(model.threshold)
            lines.append(f"The threshold is set to answer {model.classes[1]} above {limit}.")
        _card(prediction, [*lines, remark and f"Note that {remark}.", origin], CLASS_COLOURS[side])
    else:
        lead = "Here, " if pd.isna(probability) else f"This {model.noun} is "
        _card("No verdict", [f"{lead}{remark.replace('no verdict: ', '')}.", origin])


def _judge(session: Session, model: Model) -> pd.Series | None:
    """Draw the card, and give the verdict if the form holds a row."""
    form = session.table.form
    entry = form.entry(model.encoder.names)
    if fault := form.line_fault(model):
        _card("No verdict yet", [fault])
    elif not any(entry.values()) and form.row is None:
        _card(f"No {model.noun} yet", ["Fill in the form, and the verdict appears here."])
    else:
        try:
            verdict = session.remember(
                ("verdict", model.threshold, *entry.items()),
                lambda: model.classify(read_entry(model, entry)).iloc[0],
            )
        except InputError as error:
            _card("No verdict yet", [str(error)])
        else:
            _verdict_card(model, verdict, form.origin(session.run))
            return verdict
    return None


def verdict_panel(session: Session, model: Model) -> None:
    form, verdict = session.table.form, _judge(session, model)
    with st.container():
        if form.requests:  # On a phone this panel is below the form.
            scroll_into_view("#verdict", form.requests)
    if verdict is not None and pd.notna(verdict["probability"]):
        why_panel(session, model, form.entry(model.encoder.names), bool(verdict["prediction"]))
