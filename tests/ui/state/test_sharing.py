import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from banknote_lab import bundled_dataset
from banknote_lab.charts.style import SERIES_COLOURS
from banknote_lab.ui.panels.share import left_out
from banknote_lab.ui.state import sharing
from banknote_lab.ui.state.links import MAX_OTHER_RUNS, read_link
from banknote_lab.ui.state.uploads import Upload
from tests.ui.visits import DIVERGING, open_app, settle, show, train_with, visit

STORED = json.loads((Path(__file__).parents[2] / "stored" / "links-v2.json").read_text())
SMALL = {"layers": "4", "epochs": "20", "penalty": "1"}


def on_compare(query):
    session = visit(**query)
    session.turn_to("Compare")
    session.catch_up()
    if job := session.jobs.get(sharing.JOB):
        assert job.wait(60)
    return settle(session)


def runs_of(session):
    return [(each.number, each.run.key, each.own_threshold) for each in session.runs]


def test_overlaid_runs_keep_their_numbers_thresholds_and_versions_of_the_table():
    sender = visit(data="moons", **SMALL)
    sender.set_threshold(0.3)
    train_with(sender, seed=1)
    train_with(sender, layers=(5, 3), features=("y",))
    sender.use(bundled_dataset("moons", noise=0.3))
    settle(sender)
    train_with(sender, features=None)
    sender.runs.remove(2)
    sender.make_current(sender.runs.get(4))
    query = sender.link().to_query()

    assert visit(**query).link().to_query() == query
    receiver = on_compare(query)
    assert (runs_of(receiver), receiver.shown.number) == (runs_of(sender), 4)
    assert receiver.link().to_query() == query
    receiver.runs.remove(3)
    assert "run.3" not in receiver.link().to_query()
    assert train_with(receiver, seed=9).shown.number == 6


@pytest.mark.parametrize("cause", [DIVERGING, {"layers": (512, 512, 512)}])
def test_a_failed_run_fails_again_beside_the_working_model(cause):
    sender = train_with(visit(**SMALL), **cause)
    receiver = visit(**sender.link().to_query())
    sent, got = sender.table.outcome, receiver.table.outcome
    assert (got.key, got.failure, bool(got.diverged)) == (
        sent.key,
        sent.failure,
        bool(sent.diverged),
    )
    assert (runs_of(receiver), receiver.run.key) == (runs_of(sender), sender.run.key)
    assert receiver.link().to_query() == sender.link().to_query()


def test_settings_that_are_ahead_of_the_run_arrive_untrained():
    sender = visit(**SMALL)
    sender.table.type_setting("seed", "5")
    receiver = visit(**sender.link().to_query())
    assert (receiver.changes, receiver.settings.seed, len(receiver.runs)) == (["seed"], 5, 1)


def test_heavy_runs_in_a_link_wait_for_a_click_and_the_page_says_so():
    heavy = "solver:sgd;epochs:100000;batch_size:8"
    app = show(open_app(**SMALL, **{"run": "2", "run.1": heavy, "failed": heavy}), "compare")
    session, said = app.session_state.session, " ".join(each.value for each in app.info)
    assert (session.jobs, len(session.runs), session.link().failed) == ({}, 1, True)
    assert "also has run 1 to train" in said
    assert "gave the link's sender no model" in said


def test_what_a_link_leaves_out_is_named():
    session = visit(data="xor", **SMALL)
    assert list(left_out(session, session.link())) == []
    assert len(SERIES_COLOURS) == MAX_OTHER_RUNS + 1
    for seed in range(1, 9):
        train_with(session, seed=seed)
    session.jobs.start("tune", None, lambda _: 1, quick=True)
    session.to_classify = Upload("new.csv", b"x,y\n1,2")
    session.table.form.type("x", "1")
    named = " ".join(left_out(session, session.link()))
    assert all(each in named for each in ("run 1:", "search", "you classified", "the form"))


def test_a_sandbox_travels_only_with_the_run_that_it_opened_on():
    session = show(open_app(**SMALL, **{"inside.epoch": "7"}), "inside").session_state.session
    assert session.link().to_query()["inside.epoch"] == "7"
    session.table.sandbox.sandbox.set_weight(0, 0, 0, 1)
    assert "edited weights" in "".join(left_out(session, session.link()))
    assert train_with(session, seed=4).link().sandbox == {}


@pytest.mark.parametrize("stored", STORED)
def test_version_2_links_still_give_their_runs(stored):
    """They leave out what was the default, so a change of a default needs a new version.

    The costs are those after one epoch, or 0 for a run that diverged.
    """
    query = dict(parse_qsl(stored["query"], keep_blank_values=True))
    link = read_link(query)
    assert (link.faults, link.to_query()) == ([], query)
    assert link.run_query().items() >= stored["run"].items()
    runs = {str(each.number): each.run for each in on_compare(query).runs}
    costs = {number: 0 if run.diverged else run.train_costs[1] for number, run in runs.items()}
    assert costs == pytest.approx(stored["costs"], rel=1e-3)
