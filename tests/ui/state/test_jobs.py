import threading
import time

import pytest

from banknote_lab import Settings, train
from banknote_lab.hosting.limits import TIME_VARIABLE, WORKERS_PER_LANE
from banknote_lab.ui.state import jobs
from banknote_lab.ui.state.jobs import Jobs

ENDLESS = Settings(solver="sgd", batch_size=8, epochs=100_000, tolerance=0, penalty=0)


def start(work, quick=False, present=lambda: True, kind="train"):
    visitor = Jobs()
    visitor.present = present
    return visitor.start(kind, "key", work, quick)


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def count_until(release):
    def work(progress):
        steps = 0
        while not release.is_set() and progress.keep_going():
            steps += 1
            progress.advance(0, steps)
        return steps

    return work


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


def test_two_trainings_do_not_hold_up_a_large_file_to_classify(busy_heavy_lane):
    training, file = start(lambda _: 1), start(lambda _: 2, kind="score")
    assert file.wait(10)
    assert (file.result, training.place_in_queue) == (2, 1)


def test_an_absent_visitors_work_goes_on_but_pauses_while_others_need_its_worker(monkeypatch):
    monkeypatch.setattr(jobs, "GRACE_SECONDS", 0)
    finish, others_finish = threading.Event(), threading.Event()
    absent = start(count_until(finish), present=lambda: False)
    until(lambda: absent.activity != "Starting" and absent.activity > 10_000)

    others = [start(count_until(others_finish)) for _ in range(WORKERS_PER_LANE + 1)]
    until(lambda: [job.place_in_queue for job in (*others, absent)] == [0, 0, 1, 2])
    paused_at = absent.activity
    others_finish.set()
    until(lambda: absent.activity > paused_at)
    finish.set()
    assert absent.wait(20)
    assert (absent.stopped, absent.result > paused_at) == (False, True)


def test_a_paused_job_can_be_stopped(monkeypatch):
    monkeypatch.setattr(jobs, "GRACE_SECONDS", 0)
    absent, release = (
        start(count_until(threading.Event()), present=lambda: False),
        threading.Event(),
    )
    others = [start(lambda _: release.wait(30)) for _ in range(WORKERS_PER_LANE)]
    until(lambda: absent.place_in_queue == 1)
    absent.stop()
    assert absent.wait(20)
    assert absent.result > 0
    assert not any(job.done for job in others)
    release.set()


def test_a_crash_shows_no_detail():
    job = start(lambda _: {}["secret"])
    assert job.wait(20)
    assert "went wrong" in job.failure
    assert "secret" not in job.failure
