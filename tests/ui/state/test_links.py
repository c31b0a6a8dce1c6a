import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from banknote_lab import Settings, bundled_dataset
from banknote_lab.setting_text import to_text
from banknote_lab.settings import AUTO_FIELDS
from banknote_lab.ui.state.links import Link, read_link
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.view import View
from banknote_lab.ui.state.wishes import Wish
from tests.ui.visits import settle, visit

STORED = Path(__file__).parents[2] / "stored"
OTHER_NAMES = ("note", "tabs", "threshold", "run", "run.2", "run.x", "next", "failed")


def test_a_link_holds_what_is_not_the_default_and_what_auto_came_to(recommended):
    query = Link(
        "banknotes", recommended.dataset, recommended.settings, recommended.resolved
    ).to_query()
    assert query.keys() == {"v", "data", "split", *AUTO_FIELDS}
    assert (query["solver"], query["split"]) == ("auto:lbfgs", "auto:random")
    link = read_link(query)
    assert (link.settings, link.resolved, link.faults) == (Settings(), recommended.resolved, [])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.builds(
        Settings,
        layers=st.lists(st.integers(1, 512), max_size=6).map(tuple),
        features=st.sampled_from([None, ("variance",), ("skewness", "entropy")]),
        learning_rate=st.floats(1e-9, 1000),
        penalty=st.floats(0, 1e6) | st.just("auto"),
        batch_size=st.sampled_from(["all", "auto", 32]),
        stratify=st.booleans(),
    ),
    st.floats(1e-3, 0.999),
)
def test_links_read_back_equal(chosen, threshold):
    link = Link("banknotes", bundled_dataset(), chosen, chosen, threshold, Wish(1 / threshold))
    link.view, link.tabs, link.sandbox = View(x="entropy"), {"data": "rows"}, {"epoch": "7"}
    assert read_link(link.to_query()) == link


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from([*Settings.model_fields, *View.model_fields, *Wish.NAMES, *OTHER_NAMES]),
    st.text(),
)
def test_any_text_is_either_used_or_named(name, text):
    link = read_link({name: text})
    assert len(link.faults) <= 1
    if link.faults:
        assert link.to_query() == read_link({}).to_query()


@pytest.mark.parametrize(
    "name, text, fault",
    [
        ("epochs", "100001", "Epochs cannot be 100001"),
        ("epochs", "auto:0", "Epochs cannot be 0"),
        ("layers", "4,x", "Hidden layers cannot be 4,x"),
        ("learning_rate", "nan", "Learning rate cannot be nan"),
        ("features", "variance,colour", "no feature called colour"),
        ("threshold", "1", "threshold cannot be 1"),
        ("row", "1373", "only 1,372"),
        ("note", "1,2,3", "4 numbers"),
        ("noise", "0.1", "noise"),
        ("rows", "many", "rows cannot be many"),
        ("miss_cost", "0", "miss cannot be 0"),
        ("run.2", "epochs:0", "Epochs cannot be 0"),
        ("run.1", "seed:1", "one too many"),
        ("failed", "run.2:seed", "no setting called run.2"),
        ("data", "tulips", "no table called tulips"),
        ("v", "3", "format version 3"),
        ("layer", "9", "no setting called layer"),
    ],
)
def test_a_wrong_value_is_named(name, text, fault):
    assert fault in read_link({name: text}).faults[0]


def test_a_generated_table_stays_one_table_and_its_link_carries_its_noise_and_rows():
    session, noisy = visit(data="moons", layers="5"), bundled_dataset("moons", noise=0.3, rows=80)
    table = session.table
    session.use(noisy)
    assert settle(session).table is table
    again = visit(**session.link().to_query())
    assert (again.dataset.digest, again.settings.layers) == (noisy.digest, (5,))


def test_a_note_travels_as_it_was_typed_and_only_if_it_is_whole():
    link = read_link({"data": "moons"})
    link.note = {"x": "1,250", "y": "-1e-3"}
    assert read_link(link.to_query()).note == link.note
    link.note["y"] = "-"
    assert "note" not in link.to_query()


def test_what_other_sites_add_to_a_link_is_ignored():
    added = dict.fromkeys(["utm_source", "utm_medium", "fbclid", "gclid", "ref", "si", "s"], "x")
    assert read_link(added | {"epochs": "10,000"}) == read_link({"epochs": "10000"})


def test_a_link_to_an_upload_holds_nothing_of_it():
    link = Link("upload", None, Settings(features=("salary",)), note={"salary": "9"})
    assert link.to_query() == {"v": "2", "data": "upload"}


@pytest.mark.parametrize("stored", json.loads((STORED / "links-v1.json").read_text()))
def test_version_1_links_still_give_their_runs(stored):
    query = dict(parse_qsl(stored["query"]))
    link = read_link(query)
    assert link.faults == []
    assert (link.settings.split, link.settings.members, link.settings.bins) == ("random", 1, 0)
    read = {name: to_text(value) for name, value in link.view} | link.run_query()
    read["features"] = read["features"] or ",".join(link.dataset.features)
    assert (read | link.to_query() | {"v": "1"}).items() >= {
        name: text for name, text in query.items() if name != "features"
    }.items()
    assert read["features"] == query["features"]
    session = settle(Session.of_link(link))
    if session.run is None:  # It waits for a click.
        session.train()
    run = settle(session).run
    assert session.threshold == float(query["threshold"])
    assert run.train_costs[list(map(int, stored["costs"]))] == pytest.approx(
        list(stored["costs"].values()), abs=1e-3
    )


@pytest.mark.parametrize("data, cost", [("banknotes", 0.04199), ("breast-cancer", 0.06067)])
def test_a_version_1_link_that_leaves_settings_out_gives_its_old_run(data, cost):
    run = visit(v="1", data=data).run
    assert (run.resolved.layers, run.resolved.solver, run.model.members) == ((64,), "lbfgs", 1)
    assert run.train_costs[5] == pytest.approx(cost, abs=1e-3)
