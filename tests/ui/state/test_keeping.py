import gc
import weakref

import pytest

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import KEPT_MINUTES, MEMORY_VARIABLE
from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.ui.state.keeping import Keeper
from tests.ui.visits import upload_to, visit


class Tab:
    def __init__(self, is_here=True):
        self.is_here, self.discarded = is_here, False

    def is_open(self):
        return self.is_here

    def discard(self):
        self.discarded = not self.is_here
        return self.discarded


@pytest.fixture
def keeper(monkeypatch):
    keeper = Keeper()
    monkeypatch.setattr(memory, "when_short", [keeper.make_room])
    return keeper


def keep(keeper, minutes_away=0, megabytes=0, **query):
    session = visit(**query)
    session.address = query
    session.table.sandbox_link = {"epoch": "3"}
    memory.hold(session, megabytes * MEGABYTE)
    kept = keeper.keep(session, Tab(is_here=not minutes_away))
    kept.last_seen -= 60 * minutes_away
    return kept.key


def allow(monkeypatch, megabytes):
    """Beyond what other tests have left in use."""
    gc.collect()
    monkeypatch.setenv(MEMORY_VARIABLE, str(memory.in_use() // MEGABYTE + megabytes))


def test_only_its_key_gives_a_session_and_a_link_beats_it(keeper):
    key, address = keep(keeper, data="moons"), {"data": "moons"}
    kept = keeper.get(key)
    assert keeper.resume([], address, True, Tab()) is None
    assert keeper.resume([key[:-1]], address, True, Tab()) is None
    assert keeper.resume([key], {"data": "xor"}, False, Tab()) is None
    for query, reloaded in [(address, False), ({}, False), ({"data": "xor"}, True)]:
        assert keeper.resume([key], query, reloaded, Tab()) is kept
    assert keeper.resume([keep(keeper, data="xor"), key], address, False, Tab()) is kept


def test_the_last_tab_to_ask_holds_the_session(keeper):
    kept = keeper.get(keep(keeper))
    first, second = kept.holder, Tab()
    keeper.resume([kept.key], {}, True, second)
    first.is_here = False
    keeper.sweep()
    assert (kept.holder, kept.session.jobs.present(), first.discarded) == (second, True, True)


def test_work_goes_after_the_stated_time_away_and_never_while_its_visitor_is_here(keeper):
    keys = [keep(keeper, minutes) for minutes in (KEPT_MINUTES + 1, KEPT_MINUTES - 1, 0)]
    keeper.get(keys[2]).last_seen -= 600 * KEPT_MINUTES
    keeper.sweep()
    assert [keeper.fate(key) for key in (*keys, "other")] == ["expired", None, None, "unknown"]
    assert len(keeper) == 2


def test_the_longest_absent_make_room_and_no_more_than_must(keeper, monkeypatch):
    keys = [keep(keeper, minutes, 50) for minutes in (2, 9, 0, 5)]
    allow(monkeypatch, 10)
    with memory.reserve(80 * MEGABYTE, "Work"):
        assert [keeper.fate(key) for key in keys] == [None, "crowded out", None, "crowded out"]
    with pytest.raises(InputError), memory.reserve(190 * MEGABYTE, "Work"):
        pass
    assert keeper.get(keys[2])


def test_many_small_sessions_cannot_overdraw_the_budget(keeper, monkeypatch):
    keep(keeper)
    allow(monkeypatch, 5)
    keys = [keep(keeper, minutes) for minutes in range(12, 0, -1)]
    keeper.sweep()
    assert memory.in_use() <= memory.budget()
    assert (keeper.fate(keys[0]), keeper.fate(keys[-1])) == ("crowded out", None)


def test_forgetting_stops_the_work_and_frees_the_file(keeper, loans_file):
    kept = keeper.get(keep(keeper))
    gc.collect()
    before, upload = memory.in_use(), weakref.ref(upload_to(kept.session, loans_file))
    kept.session.train(kept.session.settings.changed(solver="sgd", epochs=100_000, tolerance=0))
    kept.session.catch_up()
    key, job = kept.key, kept.session.jobs["train"]
    keeper.forget([key])
    assert job.wait(30)
    del kept, job
    keeper.sweep()
    assert (upload(), keeper.fate(key)) == (None, "forgotten")
    assert memory.in_use() < before
