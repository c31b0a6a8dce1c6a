import threading

import pytest

from banknote_lab import Settings, train
from banknote_lab.hosting.limits import TIME_VARIABLE, WORKERS_PER_LANE
from banknote_lab.ui.state import jobs
from banknote_lab.ui.state.jobs import Job

ENDLESS = Settings(solver="sgd", batch_size=8, epochs=100_000, tolerance=0, penalty=0)


def start(work, quick=False, present=lambda: True):
    return Job("key", work, quick, present)


@pytest.fixture
def busy_heavy_lane():
    release, started = threading.Event(), threading.Barrier(WORKERS_PER_LANE + 1)
    for _ in range(WORKERS_PER_LANE):
        start(lambda _: (started.wait(20), release.wait(20)))
    started.wait(20)
    yield release
    release.set()


def test_heavy_work_queues_and_quick_work_passes_it(busy_heavy_lane):
    first, second = start(lambda _: 1), start(lambda _: 2)
    assert (first.place_in_queue, second.place_in_queue) == (1, 2)
    assert start(lambda _: 3, quick=True).wait(20)
    first.stop()
    assert (first.done, first.result, second.place_in_queue) == (True, None, 1)
    busy_heavy_lane.set()
    assert second.wait(20)
    assert (first.result, second.result) == (None, 2)


def test_the_time_limit_keeps_the_result_so_far(banknotes, monkeypatch):
    monkeypatch.setenv(TIME_VARIABLE, "1")
    job = start(lambda progress: train(banknotes, ENDLESS, progress))
    assert job.wait(30)
    assert job.timed_out
    assert 0 < job.result.settings.epochs < 100_000
    assert job.result.test.accuracy > 0.9


def test_work_stops_when_its_visitor_has_gone(banknotes, monkeypatch):
    monkeypatch.setattr(jobs, "GRACE_SECONDS", 0.2)
    job = start(lambda progress: train(banknotes, ENDLESS, progress), present=lambda: False)
    assert job.wait(30)
    assert job.stopped
    assert not job.timed_out


def test_a_crash_shows_no_detail():
    job = start(lambda _: {}["secret"])
    assert job.wait(20)
    assert "went wrong" in job.failure
    assert "secret" not in job.failure
