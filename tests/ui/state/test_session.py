from dataclasses import replace

import pytest

from banknote_lab import Settings, bundled_dataset, read_dataset, train
from banknote_lab.ui.state import stores
from banknote_lab.ui.state.jobs import Jobs
from banknote_lab.ui.state.links import read_link
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.stores import SHARED_RUNS, History
from banknote_lab.ui.text import plain


def settle(session):
    session.catch_up()
    while job := session.jobs.get("train"):
        assert job.wait(30)
        session.catch_up()
    return session


def visit(**query):
    session = Session(Jobs(lambda: True))
    session.open(read_link(query))
    return settle(session)


def train_with(session, **changes):
    session.settings = session.settings.changed(**changes)
    session.request_training()
    settle(session)


def test_a_repeated_run_comes_from_the_cache():
    session = visit()
    first = session.run
    train_with(session, seed=991)
    assert session.training_note == ""
    train_with(session, seed=0)
    assert session.run is first
    assert "cache" in session.training_note


def test_a_diverged_run_never_replaces_the_working_model():
    session = visit()
    working = session.run
    train_with(session, solver="sgd", learning_rate=1000, scaling="none", penalty=0)
    assert session.diverged.diverged
    assert session.run is working
    assert session.link().settings == working.settings


def test_a_link_starts_no_heavy_work_and_keeps_its_values():
    session = visit(epochs="100000", penalty="auto:7")
    assert (session.run, session.jobs) == (None, {})
    assert session.link().to_query()["penalty"] == "auto:7"


def test_a_link_outlives_a_change_of_recipe():
    assert visit(penalty="auto:7").run.resolved.penalty == 7


def test_a_lost_upload_is_not_replaced_by_the_banknotes():
    session = visit(data="upload")
    assert (session.lost, session.dataset, session.model) == ("upload", None, None)


def test_a_run_on_an_upload_is_not_shared(loans):
    session = visit()
    session.use(loans)
    assert settle(session).run.dataset is loans
    assert SHARED_RUNS.get(session.run.key) is None


def test_renaming_classes_does_not_retrain(loans):
    session = visit()
    session.use(loans)
    network = settle(session).model.network
    session.correct(replace(loans, labels=loans.labels.cat.rename_categories(["Paid", "Lost"])))
    assert session.model.classes == ("Paid", "Lost")
    assert session.model.network is network


def test_each_table_keeps_its_settings():
    session = visit()
    train_with(session, layers=(3,))
    for name in ("moons", "banknotes"):
        session.use(bundled_dataset(name))
    assert settle(session).run.settings.layers == (3,)


def test_each_table_keeps_its_run_threshold_and_split_choice():
    session = visit(threshold="0.2", split_seed="7")
    run, session.settings = session.run, session.settings.changed(epochs=100_000)
    session.use(bundled_dataset("moons"))
    assert (session.view.threshold, session.split_is_own) == (0.5, False)
    session.use(bundled_dataset("banknotes"))
    assert (settle(session).run, session.view.threshold, session.split_is_own) == (run, 0.2, True)
    assert session.changes == ["epochs"]


def test_correcting_a_file_keeps_the_settings(loans, loans_file):
    session = visit()
    session.use(loans)
    train_with(session, layers=(5,), split_seed=7, features=("income", "debt"))
    session.view.threshold = 0.2
    session.correct(read_dataset(loans_file, roles={"debt": "ignore"}))
    assert settle(session).run.settings == Settings(layers=(5,), split_seed=7, features=("income",))
    assert session.view.threshold == 0.2
    session.correct(read_dataset(loans_file, positive="No"))
    assert session.view.threshold == 0.5


def test_a_row_is_not_called_a_test_row_once_the_split_has_changed():
    session = visit()
    session.entry_source = "Row 900, kept back from training."
    train_with(session, split_seed=2)
    assert session.entry_source == ""


def test_history_is_bounded_in_bytes_but_keeps_the_current_run(banknotes, monkeypatch):
    runs = [train(banknotes, Settings(seed=seed, epochs=2, penalty=1)) for seed in range(6)]
    monkeypatch.setattr(stores, "MAX_HISTORY_BYTES", 3.5 * runs[0].nbytes)
    history = History()
    for run in runs:
        history.add(run, current=runs[0])
    assert list(history.runs) == [1, 5, 6]


@pytest.mark.parametrize(
    "word",
    [
        "![](x)",
        "**b**",
        "_i_",
        "<b>",
        ":red[x]",
        ":smile:",
        "$x$",
        "www.x.org",
        "a@b.c",
        "1.",
        "->",
    ],
)
def test_a_word_that_markdown_would_read_goes_in_a_code_span(word):
    assert plain(word) == f"` {word} `"


def test_ordinary_text_is_left_alone_and_backticks_cannot_escape():
    text = 'Found 1,097 rows of is_genuine = False (98.7%), in "margin_low".'
    assert plain(text) == text
    assert plain("a``b\n# c") == "``` a``b ``` ` # ` c"
