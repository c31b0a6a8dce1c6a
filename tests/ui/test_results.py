"""Evaluate and Classify with a rare class, a test file, many classes and a loaded model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from banknote_lab import InputError, bundled_dataset, read_dataset
from banknote_lab.runs.separate_test import with_test_file
from banknote_lab.ui.state import recall
from banknote_lab.ui.state.wishes import Wish
from tests.ui.visits import labelled, open_app, settle, show, train_with, words

FIND = "Find this percentage of the rows of Lower"


def with_table(dataset):
    app = open_app()
    app.session_state.session.use(dataset)
    return app, settle(app.session_state.session)


def fitted(app, session):
    """Evaluate, once any fits for a recall have ended."""
    session.catch_up()
    if job := session.jobs.get("recall"):
        assert job.wait(60)
    return show(app, "evaluate")


def test_a_rare_class_leads_with_what_was_found_and_gets_a_gains_chart():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1500, 2)).round(3), columns=["a", "b"])
    table["fraud"] = np.where(table["a"] + random.normal(size=1500) > 2.2, "Yes", "No")
    app, session = with_table(read_dataset(table.to_csv(index=False).encode()))
    session.tabs["evaluate"] = "curves"
    said = words(show(app, "evaluate"))
    assert [card.label for card in app.metric][:3] == ["Found", "False alarms", "Average precision"]
    assert "on held-out training rows" in said
    assert f"The top 10% of the test rows holds {app.metric[3].value}" in said
    assert len(app.get("plotly_chart")) == 3


def test_a_recall_takes_its_fits_once_for_each_run(monkeypatch):
    fits, real = [], recall.held_out_curve
    monkeypatch.setattr(recall, "held_out_curve", lambda *given: fits.append(1) or real(*given))
    app, session = with_table(bundled_dataset("moons", noise=0.4))
    train_with(session, layers=(4,), penalty=0.1)
    assert session.run.held_out is None
    thresholds = []
    for wanted in ("80", "99%"):
        labelled(show(app, "evaluate").text_input, FIND).set_value(wanted).run()
        assert f"which found {wanted[:2]}% on held-out training rows" in words(fitted(app, session))
        thresholds.append(session.threshold)
    assert thresholds[1] < thresholds[0]
    assert len(fits) == 1
    train_with(session, layers=(8,), penalty=0.1)
    assert "which found 99%" in words(fitted(app, session))
    assert len(fits) == 2
    labelled(app.button, "Reset").click().run()
    assert (session.threshold, session.table.wish) == (0.5, None)


def test_a_recall_that_cannot_be_met_says_so(monkeypatch):
    monkeypatch.setattr(recall, "held_out_curve", lambda *_: None)
    app, session = with_table(bundled_dataset("moons"))
    session.set_wish(Wish(recall=90))
    assert "The recall that you asked for is not in force" in words(fitted(app, session))
    assert session.threshold == 0.5


@pytest.mark.parametrize("text", ["0.9", "101", "most"])
def test_a_recall_is_a_percentage(text):
    with pytest.raises(InputError, match="from 1 to 100"):
        Wish.of_text(text, "recall")


def test_a_link_carries_a_recall():
    app = open_app(data="moons", recall="95")
    session = app.session_state.session
    assert "which found 95%" in words(fitted(app, session))
    assert session.link().to_query()["recall"] == "95"


def test_rows_of_a_test_file_are_numbered_within_it(loans_file, tmp_path):
    table, later = pd.read_csv(loans_file), tmp_path / "later.csv"
    table[450:].to_csv(later, index=False)
    dataset = read_dataset(table[:450].to_csv(index=False).encode())
    app, session = with_table(with_test_file(dataset, later))
    for session.tabs["evaluate"] in ("curves", "surface", "importance", "calibration", "mistakes"):
        assert "test file" in words(show(app, "evaluate"))
    mistakes = app.dataframe[0].value
    in_file = table[450:].iloc[mistakes["Test file's row"] - 1]
    assert mistakes["debt"].tolist() == in_file["debt"].tolist()
    show(app, "classify")
    assert session.table.form.origin(session.run).startswith("Row 1 of later.csv, kept back")


def test_ten_classes_fold_their_examples_into_a_menu():
    app = open_app(data="digits", layers="none", epochs="20", penalty="1")
    session = app.session_state.session
    session.train()
    settle(session)
    assert [button.label for button in show(app, "classify").button] == ["Any", "Classify"]
    app.menu_button[0].click(7).run()
    assert session.dataset.codes[session.table.form.row] == 7


def test_a_loaded_model_shows_its_test_scores(plants_run):
    app = open_app()
    app.session_state.session.load(plants_run.model)
    for page in ("classify", "evaluate"):
        assert f"it got {plants_run.test.right_of} right" in words(show(app, page))
    app.session_state.session.load(replace(plants_run.model, scorecard=None))
    assert "carries no test scores" in words(show(app, "classify"))
