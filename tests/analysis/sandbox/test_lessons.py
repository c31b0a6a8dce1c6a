"""Each lesson's effect appears, and its twist undoes it, within a few seconds of play."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import banknote_lab
from banknote_lab.analysis.sandbox.lessons import LESSONS
from banknote_lab.analysis.sandbox.sandbox import Sandbox
from banknote_lab.analysis.sandbox.timeline import DIVERGED
from banknote_lab.paths import APP_FOLDER

EPOCHS = 500


class Played:
    def __init__(self, run, name, twisted):
        sandbox = Sandbox(run)
        sandbox.teach(name, twisted)
        lesson = LESSONS[name]
        assert lesson.story(sandbox.setup)[0] == (lesson.then if twisted else lesson.look_for)
        self.network, self.ending = sandbox.timeline.network(EPOCHS), sandbox.timeline.ending
        self.training, self.test, self.right = np.reshape(sandbox.timeline.scores, (-1, 3)).T


@pytest.fixture
def both(recommended):
    return lambda name: [Played(recommended, name, twisted) for twisted in (False, True)]


def test_xor_needs_a_hidden_layer(both):
    flat, layered = both("xor")
    assert flat.training[-1] == pytest.approx(0.69, abs=0.01)
    assert flat.right.max() < 0.8 < 0.95 < layered.right[-1]


def test_the_penalty_curbs_overfitting(both):
    free, curbed = both("overfitting")
    assert free.training[-1] < 0.03 < curbed.training[-1]
    assert free.test[-1] > 2 * free.test.min()
    assert curbed.test[-1] < min(1.3 * curbed.test.min(), free.test[-1] / 2)
    assert np.abs(curbed.network.coefs[1]).max() < np.abs(free.network.coefs[1]).max()


def test_too_high_a_rate_leaps_about(both):
    high, low = both("rate")
    assert not high.ending
    assert (np.diff(high.training[:50]) > 0.15).sum() > 10
    assert np.diff(low.training).max() < 0
    assert low.right[-1] > 0.95


def test_units_that_start_from_zeros_stay_alike(both):
    zeros, random = both("zeros")
    weights = zeros.network.coefs[0]
    assert np.abs(weights).max() > 0.5
    assert np.ptp(weights, axis=1).max() < 1e-3
    assert zeros.right[-1] < 0.93 < 0.97 < random.right[-1]


def test_squared_inputs_stand_in_for_a_layer(both):
    inputs, layer = both("features")
    weights = np.abs(inputs.network.coefs[0].ravel())
    assert weights[2:].min() > 5 * weights[:2].max()
    assert min(inputs.right[-1], layer.right[-1]) > 0.95
    assert inputs.network.parameters.size < layer.network.parameters.size


def test_scaling_makes_a_rate_safe(both):
    raw, scaled = both("scaling")
    assert (raw.ending, scaled.ending) == (DIVERGED, "")
    assert scaled.right[100] > 0.98


def test_the_plain_numpy_download_gives_the_reference_values(tmp_path):
    script = Path(banknote_lab.__file__).parent / "ui" / "live" / "network_from_scratch.py"
    shutil.copy(APP_FOLDER / "data" / "banknote.csv", tmp_path)
    copy = shutil.copy(script, tmp_path)
    printed = subprocess.run([sys.executable, "-I", copy], capture_output=True, text=True).stdout
    costs = {0: "0.692975", 100: "0.679420", 500: "0.273820", 995: "0.114029"}
    for epoch, cost in costs.items():
        assert f"cost after {epoch} epochs: {cost}\n" in printed
    assert printed.endswith("training: 1074/1097 right\ntest: 265/275 right\n")
    assert len(script.read_text(encoding="utf-8").splitlines()) < 55
