import numpy as np
import pytest

from banknote_lab import InputError, Settings, bundled_dataset, train
from banknote_lab.analysis.sandbox.material import MOST_ROWS, Point
from banknote_lab.analysis.sandbox.sandbox import Sandbox
from banknote_lab.analysis.sandbox.setup import Setup
from banknote_lab.analysis.sandbox.timeline import CONVERGED, DIVERGED


def weights(sandbox, epoch):
    return sandbox.timeline.network(epoch).parameters.tolist()


def go_to(sandbox, epoch):
    sandbox.timeline.weights(epoch, 1)
    sandbox.show(epoch)


@pytest.fixture
def spiral(recommended):
    sandbox = Sandbox(recommended)
    sandbox.change(table="spiral")
    sandbox.change(layers=(8, 8), solver="adam", batch_size=128)
    return sandbox


@pytest.mark.parametrize("name", ["recommended", "textbook"])
def test_it_opens_on_the_runs_own_weights(request, name):
    run = request.getfixturevalue(name)
    sandbox = Sandbox(run)
    assert sandbox.is_as_opened
    assert weights(sandbox, sandbox.setup.epoch) == run.model.network.parameters.tolist()
    costs = np.reshape(sandbox.timeline.scores, (-1, 3))
    assert costs[:, 0] == pytest.approx(run.train_costs, abs=1e-6)
    assert costs[:, 1] == pytest.approx(run.test_costs, abs=1e-5)


@pytest.mark.parametrize(
    ("table", "changes"),
    [
        ("spiral", {"solver": "adam", "batch_size": 32, "noise": 0.2, "rows": 200}),
        ("xor", {"solver": "sgd", "terms": ("xy", "sinx"), "activation": "identity"}),
        ("iris", {"class_weight": "balanced", "init": "small"}),
        ("upload", {"solver": "adam", "scaling": "minmax"}),
    ],
)
def test_its_settings_give_a_run_the_same_weights(loans_run, table, changes):
    sandbox = Sandbox(loans_run)
    sandbox.change(table=table)
    sandbox.change(layers=(5, 3), **changes)
    run = train(sandbox.dataset, sandbox.run_settings(25))
    assert weights(sandbox, 25) == run.model.network.parameters.tolist()
    assert sandbox.left_out == []


def test_a_change_carries_on_from_the_epoch_on_show(spiral):
    before = {epoch: weights(spiral, epoch) for epoch in (7, 70, 71, 200)}
    go_to(spiral, 70)
    spiral.change(learning_rate=1e-6)
    assert (spiral.setup.epoch, spiral.timeline.last) == (70, 70)
    assert [weights(spiral, epoch) for epoch in (7, 70)] == [before[7], before[70]]
    assert weights(spiral, 71) == pytest.approx(before[70], abs=1e-4)
    assert weights(spiral, 71) != before[70]
    assert spiral.left_out == ["changes made on the way"]


def test_every_epoch_comes_back_exactly_whatever_was_done_on_the_way(spiral, monkeypatch):
    monkeypatch.setattr("banknote_lab.analysis.sandbox.timeline.SAVED_BYTES", 0)
    spiral.reset()
    for epoch, act in {
        0: lambda: spiral.set_weight(0, 1, 2, 0.5),
        20: lambda: spiral.add_point(Point((0.1, 0.2), 1)),
        60: lambda: spiral.change(solver="lbfgs"),
        75: lambda: spiral.change(solver="sgd", batch_size=200, penalty=1),
        130: spiral.clear_points,
    }.items():
        go_to(spiral, epoch)
        act()
    _, onwards = spiral.timeline.weights(130, 200)
    _, again = spiral.timeline.weights(0, 330)
    assert np.array_equal(again[130:], onwards)
    for epoch in (300, 61, 0, 129, 20, 19, 75):
        assert weights(spiral, epoch) == again[epoch].tolist()
    assert spiral.timeline.network(0).intercepts[0][1] == 0.5


def test_a_change_in_the_past_brings_the_present_settings_and_points(spiral):
    go_to(spiral, 50)
    spiral.change(learning_rate=1e-6)
    spiral.add_point(Point((0.0, 0.0), 0))
    go_to(spiral, 10)
    spiral.set_weight(0, 0, 0, 2.0)
    assert [(change.epoch, len(change.points)) for change in spiral.timeline.changes] == [(10, 1)]
    assert weights(spiral, 11) == pytest.approx(weights(spiral, 10), abs=1e-4)


def test_added_points_are_learnt_and_outlast_a_reset(spiral):
    spiral.change(scaling="none")
    for code in (0, 1):
        spiral.clear_points()
        for _ in range(20):
            spiral.add_point(Point((1.1, 1.1), code))
        spiral.reset()
        assert spiral.timeline.network(150).class_probabilities([[1.1, 1.1]])[0, code] > 0.9


def test_a_refused_change_leaves_everything_as_it_was(spiral):
    go_to(spiral, 30)
    setup, timeline = spiral.setup, spiral.timeline
    for changes in ({"layers": (512,) * 4}, {"rows": 3}, {"row": 601}, {"table": "upload"}):
        with pytest.raises(InputError):
            spiral.change(**changes)
    assert (spiral.setup, spiral.timeline) == (setup, timeline)


def test_training_that_cannot_go_on_says_why(spiral):
    spiral.change(solver="sgd", learning_rate=1000)
    assert np.isfinite(weights(spiral, 500)).all()
    assert (spiral.timeline.ending, spiral.timeline.last < 500) == (DIVERGED, True)
    spiral.change(solver="lbfgs", layers=())
    spiral.timeline.weights(500, 1)
    assert spiral.timeline.ending == CONVERGED


def test_a_large_table_trains_on_a_sample():
    run = train(bundled_dataset("moons", rows=5000), Settings(layers=(3,), epochs=2, penalty=0))
    material = Sandbox(run).material
    assert (len(material.train), material.available) == (MOST_ROWS, 4000)
    assert set(material.train) < set(run.split.train)


def test_a_setup_survives_a_link(recommended, spiral):
    base = Setup.of_run(recommended)
    assert base.to_query(base) == {}
    spiral.teach("features")
    setup = spiral.setup.changed(epoch=40, view="step", row=7, noise=0.3, show_test=True)
    assert Setup.from_query(setup.to_query(base), base) == (setup, [])
    assert Setup.from_query(base.to_query(setup), setup) == (base, [])

    faulty = {"epoch": "-1", "layers": "x", "colour": "red", "penalty": "auto", "stage": "cost"}
    read, faults = Setup.from_query(faulty, base)
    assert (read, len(faults)) == (base.changed(stage="cost"), 4)
