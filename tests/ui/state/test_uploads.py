import pytest

from banknote_lab.ui.state.wishes import Wish
from tests.ui.visits import reread, settle, train_with, upload_to, visit


@pytest.fixture
def uploaded(loans_file):
    session = visit()
    return session, upload_to(session, loans_file)


def test_renaming_classes_does_not_retrain(uploaded):
    session, upload = uploaded
    shown = session.shown
    upload.name_class(1, "Lost")
    assert reread(session, upload).model.classes[1] == "Lost"
    assert (session.shown, len(session.runs)) == (shown, 2)


def test_a_corrected_file_is_the_same_table(uploaded):
    session, upload = uploaded
    table = train_with(session, layers=(5,), split_seed=7).table
    session.set_wish(Wish(4))
    upload.correct_role("debt", "ignore")
    assert reread(session, upload).table is table
    assert (session.run.settings.layers, session.run.settings.split_seed) == ((5,), 7)
    assert "debt" not in session.model.encoder.names
    assert session.threshold == 0.2
    upload.correct_label("defaulted", "No")
    assert reread(session, upload).table.wish is None


def test_a_column_newly_made_a_number_is_used_and_a_dropped_one_is_not(uploaded):
    session, upload = uploaded
    upload.correct_role("debt", "ignore")
    reread(session, upload).table.pick_features({"income", "housing"})
    upload.correct_role("debt", "number")
    assert reread(session, upload).model.encoder.names == ["income", "debt", "housing"]


def test_corrections_outlast_a_wrong_separator(uploaded):
    session, upload = uploaded
    upload.correct_role("debt", "ignore")
    upload.correct_role("shoe size", "ignore")
    corrected = reread(session, upload).dataset
    upload.correct_layout(separator=";")
    assert reread(session, upload).dataset is corrected
    assert upload.error
    upload.correct_layout(separator=",")
    assert list(reread(session, upload).dataset.features) == ["income", "housing"]
    assert upload.error is None


def test_a_role_that_cannot_be_is_refused_and_the_reading_stays(uploaded):
    session, upload = uploaded
    good = upload.dataset
    upload.correct_role("housing", "number")
    column, reason = upload.refused_role
    assert (column, upload.dataset, upload.error, upload.roles) == ("housing", good, None, {})
    assert "housing" in reason
    session.open_table("banknotes")
    session.open_table("upload")
    assert settle(session).dataset is good


def test_another_file_is_another_table_and_the_first_ones_runs_stay(uploaded, loans_file):
    session, _ = uploaded
    first = train_with(session, layers=(5,)).shown
    upload_to(session, loans_file)
    assert session.table is not first.table
    assert first.table.upload is None
    session.make_current(first)
    assert settle(session).settings.layers == (5,)
