import subprocess
import sys
import time

import pytest

from banknote_lab import Settings, train
from banknote_lab.analysis.sweeping import sweep_settings
from banknote_lab.ui.state import run_log
from banknote_lab.ui.state.run_log import RunLog
from banknote_lab.ui.state.stores import SHARED_RUNS
from banknote_lab.ui.state.wishes import Wish
from banknote_lab.ui.state.workspace import Outcome, Workspace
from tests.ui.visits import DIVERGING, settle, train_preset, train_with, visit


def test_the_state_needs_no_streamlit():
    code = "import sys, banknote_lab.ui.state.session; sys.exit('streamlit' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_repeated_run_comes_from_the_cache():
    session = visit()
    first = session.run
    assert not train_with(session, seed=991).table.outcome.from_cache
    assert train_with(session, seed=0).table.outcome.from_cache
    assert session.run is first


def test_a_threshold_belongs_to_its_run():
    session = visit()
    session.set_threshold(0.05)
    train_preset(session, "textbook-network")
    assert (session.threshold, session.run.test.correct) == (0.5, 265)


def test_a_threshold_is_there_again_with_its_run():
    session = visit()
    session.set_threshold(0.2)
    session.open_table("spiral")
    assert settle(session).threshold == 0.5
    session.make_current(session.runs.get(1))
    assert (settle(session).dataset.bundled, session.model.threshold) == ("banknotes", 0.2)


def test_the_cost_of_a_miss_stays_with_the_table_and_is_worked_out_for_each_run():
    session = visit()
    session.set_wish(Wish(3))
    assert session.threshold == 0.25
    train_with(session, class_weight="balanced")
    weight = 610 / 487  # Genuine against forged training notes.
    assert session.threshold == pytest.approx(weight / (weight + 3), abs=1e-3)
    assert session.run.threshold_reason == "since a miss costs 3 false alarms"
    again = visit(**session.link().to_query())
    assert (again.table.wish, again.threshold) == (Wish(3), session.threshold)
    session.open_table("moons")
    assert settle(session).threshold == 0.5


def test_a_refused_setting_holds_up_training_until_its_page_is_left():
    session = visit()
    session.table.type_setting("solver", "adam")
    session.table.type_setting("learning_rate", "10000")
    session.train()
    assert len(settle(session).runs) == 1
    session.turn_to("Evaluate")
    session.train()
    assert settle(session).run.settings == Settings(solver="adam")


def test_stopping_a_run_leaves_the_settings():
    session = visit()
    asked = Settings(solver="sgd", batch_size=8, epochs=100_000, tolerance=0, members=1, penalty=0)
    session.train(asked)
    session.catch_up()
    job = session.jobs["train"]
    while len(job.curves[0]) < 3 and not job.done:
        time.sleep(0.01)
    job.stop()
    assert settle(session).run.stop_reason == "stopped"
    assert (session.settings, session.changes) == (asked, [])
    assert session.link().resolved.epochs == session.run.epochs < 100_000


@pytest.mark.parametrize("cause", [DIVERGING, {"layers": (512, 512, 512)}])
def test_a_failure_goes_with_its_cause_and_leaves_the_working_model(cause):
    session = visit()
    working = session.run
    outcome = train_with(session, **cause).table.outcome
    assert outcome.diverged or "weights" in outcome.failure
    assert session.run is working
    session.table.pick_preset("textbook-logistic")
    assert session.table.outcome == Outcome()


def test_a_link_starts_no_heavy_work_and_keeps_its_values():
    session = visit(epochs="100000", penalty="auto:7", threshold="0.3")
    assert (session.run, session.jobs) == (None, {})
    assert session.link().to_query().items() >= {"penalty": "auto:7", "threshold": "0.3"}.items()


def test_a_link_outlives_a_change_of_recipe():
    session = visit(penalty="auto:7", threshold="0.3")
    assert (session.run.resolved.penalty, session.threshold, len(session.runs)) == (7, 0.3, 1)


def test_a_lost_upload_is_not_replaced_by_the_banknotes():
    session = visit(data="upload")
    assert (session.lost, session.dataset, session.model) == ("upload", None, None)


def test_a_run_on_an_upload_is_not_shared(loans):
    session = visit()
    session.use(loans)
    assert settle(session).run.dataset is loans
    assert SHARED_RUNS.get(session.run.key) is None


def test_each_table_keeps_its_run_settings_and_split_choice():
    session = visit(split_seed="7")
    run, table = session.run, session.table
    table.type_setting("epochs", "100,000")
    session.open_table("moons")
    assert (settle(session).settings, session.table.split_is_own) == (Settings(), False)
    session.open_table("banknotes")
    assert (settle(session).run, session.table, session.changes) == (run, table, ["epochs"])
    assert train_preset(session, "textbook-logistic").run.settings.split_seed == 7


def test_a_removed_run_of_a_sweep_stays_removed():
    session = visit()
    session.start_sweep(sweep_settings(session.run.resolved, "layers")[:2])
    assert session.jobs["sweep"].wait(60)
    assert [entry.number for entry in settle(session).runs] == [1, 2, 3]
    session.runs.remove(2)
    assert [entry.number for entry in settle(session).runs] == [1, 3]


def test_the_form_says_truly_where_its_row_stood():
    session = visit()
    form = session.table.form
    form.follow(session.run)
    assert "kept back from training" in form.origin(session.run)
    other = train_with(session, split_seed=2, features=("entropy", "variance")).run
    form.hold_row(other, int(other.split.train[0]))
    assert "used in training" in form.origin(other)
    form.type("entropy", "1")
    assert form.origin(other) == ""


def test_the_log_is_bounded_in_bytes_but_keeps_the_current_run(banknotes, monkeypatch):
    runs = [train(banknotes, Settings(seed=seed, epochs=2, penalty=1)) for seed in range(6)]
    monkeypatch.setattr(run_log, "MAX_HISTORY_BYTES", 3.5 * runs[0].nbytes)
    log, table = RunLog(), Workspace("banknotes", banknotes, run_number=1)
    for run in runs:
        log.add(run, table)
    assert [entry.number for entry in log] == [1, 5, 6]
