"""Features that meet off the usual path, with an upload and its several networks."""

import time

import numpy as np
import pytest

from banknote_lab import Settings
from banknote_lab.models.model import Model
from banknote_lab.report import report_html
from banknote_lab.runs.summary import Summary
from banknote_lab.ui.state.uploads import Upload
from banknote_lab.ui.state.view import TABS
from banknote_lab.ui.state.wishes import Wish
from tests.ui.visits import (
    DIVERGING,
    chart,
    labelled,
    settle,
    show,
    train_with,
    upload_to,
    words,
)

ENDLESS = Settings(solver="sgd", batch_size=8, epochs=100_000, tolerance=0, members=4, penalty=0)


@pytest.fixture
def session(app, loans_file):
    upload_to(app.session_state.session, loans_file)
    assert app.session_state.session.model.members > 1
    return app.session_state.session


def stop_a_run(session):
    session.train(ENDLESS)
    session.catch_up()
    job = session.jobs["train"]
    while len(job.curves[0]) < 3 and not job.done:
        time.sleep(0.01)
    job.stop()
    assert settle(session).run.stop_reason == "stopped"
    return session.run


def test_a_file_that_waits_for_an_answer_stands_above_no_other_tables_charts(app, session):
    assert show(app, "data").get("plotly_chart")
    rows = "".join(f"{n}.5,{n % 2},{n // 2 % 2},{n // 4 % 2}\n" for n in range(80))
    session.incoming = Upload("flags.csv", f"size,has_a,has_b,has_c\n{rows}".encode())
    assert "loans.csv stays in use" in words(show(app, "data"))
    assert not app.get("plotly_chart")
    labelled(app.button, "Discard this file").click().run()
    assert app.get("plotly_chart")


def test_a_cleared_setting_goes_back_to_its_default(app, session):
    labelled(show(app, "train").text_input, "Epochs").set_value("7").run()
    labelled(app.text_input, "Epochs").set_value("").run()
    assert not app.error
    assert labelled(app.text_input, "Epochs").value == session.settings.epochs == "auto"


def test_a_sweep_knows_the_current_run_among_its_own(app, session):
    session.tabs["compare"], session.view.sweep = "sweep", "members"
    current, before = session.shown, len(session.runs)
    if buttons := [it for it in show(app, "compare").button if it.label == "Run this sweep"]:
        buttons[0].click().run()
    assert session.jobs["sweep"].wait(60)
    picked = labelled(show(app, "compare").selectbox, "Current run").value
    assert picked.startswith(f"Networks {current.run.model.members}")
    assert len(session.runs) == before + 3


def test_probabilities_in_a_table_are_rounded_to_the_digits_shown(app, session):
    session.tabs["evaluate"], run = "mistakes", session.run
    shown = show(app, "evaluate").dataframe[0].value["Probability"]
    assert shown.tolist() == run.chances[run.mistaken_rows, 1].round(4).tolist()


def test_a_stopped_run_of_several_networks_is_evaluated_reported_and_shared(app, session):
    run = stop_a_run(session)
    assert (session.settings, session.changes) == (ENDLESS, [])
    assert f"Stopped at epoch {run.epochs:,}" in words(show(app, "train"))
    app.session_state["share"] = True
    assert run.test.right_of in words(show(app, "evaluate"))
    assert "Send the model file instead" in words(app)
    assert run.test.right_of in report_html(run)


def test_a_whole_run_that_takes_a_stopped_ones_place_shows_its_own_scores(session):
    stopped = stop_a_run(session)
    before = session.summary()
    session.train(stopped.settings)
    assert settle(session).run.stop_reason != "stopped"
    assert session.summary() is not before
    assert session.summary().scores == Summary.of(session.run).scores


def test_a_threshold_stays_with_its_run_and_a_recall_is_met_again_after_a_preset(app, session):
    first = session.shown
    session.set_wish(Wish(recall=95))
    session.set_threshold(0.9)
    session.table.pick_preset("textbook-logistic")
    train_with(session, scaling="standard")
    if job := session.jobs.get("recall"):
        assert job.wait(60)
    assert "95%" in words(show(app, "evaluate"))
    assert session.threshold < 0.5
    session.open_table("spiral")
    settle(session).make_current(first)
    assert labelled(show(app, "evaluate").slider, app.slider[0].label).value == 0.9


def test_a_diverged_run_leaves_the_model_and_the_axis_and_goes_with_a_preset(app, session):
    working = train_with(session, epochs=20).run
    train_with(session, **DIVERGING)
    assert session.run is working
    assert "Diverged" in show(app, "classify").error[0].value
    assert chart(show(app, "compare"))["layout"]["yaxis"]["range"][1] < 2
    session.table.pick_preset("recommended")
    assert not show(app, "classify").error


def test_the_verdict_is_that_of_the_line_pasted_last(app, session):
    run, form = session.run, session.table.form
    for row in (np.argmin(run.chances[:, 1]), np.argmax(run.chances[:, 1])):
        form.hold_row(run, int(row))
        line = "\t".join(form.entry(run.model.encoder.names).values())
        form.take_example(run, None)
        labelled(show(app, "classify").text_input, "Or paste a line").set_value(line).run()
        [card] = [it.proto.body for it in app.get("html") if "id='verdict'" in it.proto.body]
        assert f">{run.task.worded[int(run.chances[row].argmax())]}</strong>" in card
        assert "Its true class" not in card


def test_a_many_class_model_file_alone_leaves_every_page_whole(app, plants_run):
    session = app.session_state.session
    session.load(Model.from_json(plants_run.model.to_json()))
    for page in ("home", "data", "train", "evaluate", "compare", "inside"):
        assert "Run 1:" not in words(show(app, page))
    for tab in TABS["classify"]:
        session.tabs["classify"] = tab
        assert plants_run.test.right_of in words(show(app, "classify"))


def test_compare_says_how_many_networks_a_run_has_and_which_table_another_is_on(app, session):
    table = show(app, "compare").dataframe[0].value
    assert table["Networks"].tolist() == [str(session.model.members)]
    labelled(app.selectbox, "Current run").select("Run 1, on Banknotes").run()
    assert session.dataset.bundled == "banknotes"


def test_a_gap_in_a_table_is_a_dash(app, session):
    session.tabs |= {"data": "rows", "evaluate": "mistakes", "why": "similar"}
    for page in ("data", "evaluate", "classify"):
        assert show(app, page).dataframe[0].proto.placeholder == "–"
