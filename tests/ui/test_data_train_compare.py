"""Splits, test files, many classes and several networks, as the pages offer them."""

import json

import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, read_dataset
from banknote_lab.analysis.sweeping import SWEEPS, sweep_settings
from banknote_lab.runs.splits import split_rows
from banknote_lab.settings import SPLIT_FIELDS
from banknote_lab.ui.panels.train import COMMON, MORE
from banknote_lab.ui.state.uploads import Upload
from tests.ui.visits import (
    DIVERGING,
    labelled,
    reread,
    settle,
    show,
    train_with,
    upload_to,
    words,
)


def pick_split(app, kind):
    labelled(show(app, "data").pills, "How to pick the rows to test on").set_value(kind).run()
    settle(app.session_state.session)
    return show(app, "data")


def with_test_rows(app, rows):
    pick_split(app, "file")
    session = app.session_state.session
    session.table.test_file = Upload("later.csv", rows.to_csv(index=False).encode())
    show(app, "data")
    return settle(session)


@pytest.fixture
def later(loans_file):
    return pd.read_csv(loans_file).head(80).eval("debt = debt + 0.05")


def test_a_split_that_cannot_work_says_why_once_and_trains_nothing(app, session, loans_file):
    assert "this table has none" in pick_split(app, "group").warning[0].value
    session.train()
    settle(session)
    assert (len(show(app, "data").warning), len(app.error), len(session.runs)) == (1, 0, 1)
    assert "no ID that repeats" in show(app, "train").error[0].value
    assert "picked at random" in words(pick_split(app, "auto"))


def test_a_split_column_that_has_gone_is_cleared(session, loans_file):
    upload = upload_to(session, loans_file)
    assert train_with(session, split="time", split_column="debt").run.split.kind == "time"
    upload.correct_role("shoe size", "ignore")
    assert reread(session, upload).run.split.column == "debt"
    upload.correct_role("debt", "ignore")
    assert reread(session, upload).run.split.kind == "random"
    assert (session.settings.split, session.settings.split_column) == ("auto", None)


def test_a_test_file_waits_while_it_does_not_fit(app, session, loans_file, later):
    upload = upload_to(session, loans_file)
    with_test_rows(app, later.drop(columns="housing"))
    assert "housing" in show(app, "data").error[0].value
    assert session.run.split.kind == "random"
    upload.correct_role("housing", "ignore")
    assert len(reread(session, upload).run.split.test) == 80
    assert not show(app, "data").error


def test_each_run_brings_back_its_own_split(app, session, loans_file, later):
    upload = upload_to(session, loans_file)
    alone, on_file = session.shown, with_test_rows(app, later).shown
    upload.name_class(1, "Lost")
    assert reread(session, upload).shown is on_file
    session.make_current(alone)
    assert labelled(show(app, "data").pills, "How to pick the rows to test on").value == "auto"
    assert pick_split(app, "file").session_state.session.shown is on_file
    labelled(app.button, "Remove the test file").click().run()
    assert settle(session).shown is alone
    session.make_current(on_file)
    assert "later.csv" in words(show(app, "data"))
    assert pick_split(app, "auto").session_state.session.shown is alone


def test_a_bundled_table_with_a_test_file_is_the_visitors_own(app, session, banknotes):
    with_test_rows(app, (banknotes.features + 0.01).assign(**{"class": banknotes.codes})[::20])
    assert (session.run.split.kind, session.link().data) == ("file", "upload")
    assert labelled(show(app, "data").pills, "Table").value == "banknotes"
    assert pick_split(app, "auto").session_state.session.dataset is banknotes


def test_a_shape_takes_noise_and_rows(app, session):
    labelled(show(app, "data").pills, "Table").set_value("shapes").run()
    labelled(show(app, "data").slider, "Noise").set_value(0.2).run()
    labelled(show(app, "data").select_slider, "Rows").set_value(200).run()
    assert settle(session).run.dataset.generated_with == {"noise": 0.2, "rows": 200}


@pytest.mark.parametrize("classes, series", [(3, 3), (10, 10), (50, 9)])
def test_data_stays_light_at_any_number_of_classes(app, session, classes, series):
    codes = np.arange(2000) % classes
    table = pd.DataFrame(np.random.default_rng(0).normal(codes, size=(2, 2000)).T, columns=[*"xy"])
    session.use(read_dataset(table.assign(kind=[f"k{code}" for code in codes]), "kind"))
    session.train(Settings(layers=(), epochs=2))
    settle(session)
    for tab, traces in {"scatter": series, "distributions": series, "sizes": 2}.items():
        session.tabs["data"] = tab
        [chart] = show(app, "data").get("plotly_chart")
        assert len(json.loads(chart.proto.spec)["data"]) == traces
        assert len(chart.proto.spec) < 30_000


def test_every_setting_has_a_control():
    offered = [*COMMON, *(name for names in MORE.values() for name in names), *SPLIT_FIELDS]
    assert sorted([*offered, "terms"]) == sorted(Settings.model_fields)


def test_train_says_what_auto_chose_and_what_has_no_effect(app, session, loans_file):
    upload_to(session, loans_file)
    app.session_state["more-settings"] = True
    said = words(show(app, "train"))
    assert session.run.recipe in said
    assert "Auto chose Muon" in said
    assert said.count("Muon always stops by held-out rows") == 1
    assert "Patience" not in [field.label for field in app.text_input]
    assert not labelled(app.text_input, "Learning rate").disabled


@pytest.mark.parametrize("page", ["train", "evaluate"])
def test_the_remedy_of_a_diverged_run_is_one_tap(app, session, page):
    train_with(session, **DIVERGING)
    [remedy] = [each for each in show(app, page).button if "learning rate" in each.label]
    remedy.click().run()
    assert settle(session).run.settings.learning_rate == 0.1
    assert not show(app, page).error


def test_compare_says_at_which_threshold_each_run_is_counted(app, session):
    session.set_threshold(0.999)
    strict = session.run.test.accuracy
    train_with(session, seed=1)
    train_with(session, **DIVERGING)
    table = show(app, "compare").dataframe[0].value
    assert table["Threshold"][:2].tolist() == [0.999, 0.5]
    assert table["Test accuracy"][0] == round(strict, 4) < 1


@pytest.mark.parametrize("name", SWEEPS)
def test_a_sweep_around_several_networks_moves_one_setting(loans_run, name):
    first, *others = variants = sweep_settings(loans_run.resolved, name)
    assert [first.differences(other) for other in others] == [[name]] * len(others)
    assert "muon" in [each.solver for each in variants]


@pytest.mark.parametrize(
    "split, column, said",
    [
        ("random", None, "at random"),
        ("group", "shoe size", 'the same "shoe size" stay in one fold'),
        ("time", "debt", 'a later period in "debt"'),
    ],
)
def test_a_split_says_how_it_cuts_folds(loans, split, column, said):
    assert said in split_rows(loans, Settings(split=split, split_column=column)).folding
