"""The verdict on whatever stands in the form."""

import html

import numpy as np
import streamlit as st

from banknote_lab.charts.style import GREY, class_colour, faded
from banknote_lab.errors import InputError
from banknote_lab.models import phrases
from banknote_lab.models.entry import read_entry
from banknote_lab.models.metrics import Floats
from banknote_lab.models.model import Model, Verdicts
from banknote_lab.models.task import Task
from banknote_lab.models.withholding import Withheld
from banknote_lab.tables.phrases import clip
from banknote_lab.ui.panels.why import why_panel
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.widgets import scroll_into_view


def _card(heading: str, lines: list[str], colour: str = GREY, bars: str = "") -> None:
    paragraphs = "".join(
        f"<p style='margin:.3rem 0 0'>{html.escape(line)}</p>" for line in lines if line
    )
    size = "2rem" if len(heading) < 24 else "1.35rem"
    st.html(
        f"<div id='verdict' role='status' style='border-left:.5rem solid {colour};"
        f"background:{faded(colour, 0.14)};border-radius:.5rem;padding:.9rem 1.1rem;"
        "overflow-wrap:anywhere;scroll-margin:5rem 0 1rem'>"
        f"<strong style='font-size:{size};line-height:1.2'>{html.escape(heading)}</strong>"
        f"{bars}{paragraphs}</div>"
    )


def _bars(task: Task, chances: Floats) -> str:
    rows = "".join(
        f"<span>{html.escape(clip(task.classes[code]))}</span>"
        f"<span style='background:{faded(GREY, 0.2)};border-radius:.3rem;overflow:hidden'>"
        f"<span style='display:block;height:.6rem;width:{chances[code]:.1%};"
        f"background:{class_colour(code)}'></span></span>"
        f"<span style='text-align:right'>{phrases.chance(chances[code])}</span>"
        for code in task.contenders(chances)
    )
    return rows and (
        "<div style='display:grid;grid-template-columns:fit-content(40%) 1fr auto;margin:.6rem 0;"
        f"gap:.15rem .7rem;align-items:center;font-size:.875rem'>{rows}</div>"
    )


def _verdict_card(verdicts: Verdicts, origin: str) -> None:
    task, remark = verdicts.task, verdicts.remarks.iloc[0].replace("no verdict: ", "")
    if not verdicts.given[0]:
        lead = f"This {task.noun} is" if verdicts.withheld[0] == Withheld.UNFAMILIAR else "Here,"
        _card("No verdict", [f"{lead} {remark}.", origin])
        return
    called, chances = int(verdicts.called[0]), verdicts.chances[0]
    bars, chance = _bars(task, chances), phrases.chance(chances[called])
    lines = [] if bars else [f"Probability of {task.worded[called]}: {chance}"]
    if task.threshold is not None and task.threshold != 0.5:
        limit = phrases.chance(task.threshold)
        lines.append(f"The threshold is set to answer {task.quoted_name} above {limit}.")
    lines += [remark and f"Note that {remark}.", origin]
    _card(task.worded[called], lines, class_colour(called), bars)


def _judge(session: Session, model: Model) -> Verdicts | None:
    """Draw the card, and give the verdict if the form holds a row."""
    form = session.table.form
    entry = form.entry(model.encoder.names)
    if fault := form.line_fault(model):
        _card("No verdict yet", [fault])
    elif not any(entry.values()) and form.row is None:
        _card(f"No {model.task.noun} yet", ["Fill in the form, and the verdict appears here."])
    else:
        try:
            verdicts = session.remember(
                ("verdict", model.threshold, *entry.items()),
                lambda: model.judge(read_entry(model, entry)),
            )
        except InputError as error:
            _card("No verdict yet", [str(error)])
        else:
            _verdict_card(verdicts, form.origin(session.run))
            return verdicts
    return None


def verdict_panel(session: Session, model: Model) -> None:
    form, verdicts = session.table.form, _judge(session, model)
    with st.container():
        if form.requests:  # On a phone this panel is below the form.
            scroll_into_view("#verdict", form.requests)
    if verdicts and np.isfinite(verdicts.chances).all():
        why_panel(session, model, form.entry(model.encoder.names), bool(verdicts.given[0]))
