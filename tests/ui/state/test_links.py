import json
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from banknote_lab import Settings, bundled_dataset, read_dataset, train
from banknote_lab.analysis.snippet import python_snippet
from banknote_lab.ui.state.links import Link, View, read_link

STORED = Path(__file__).parents[2] / "stored"


def test_a_link_holds_every_setting_and_what_auto_came_to(recommended):
    query = Link("banknotes", recommended.settings, recommended.resolved).to_query()
    assert query.keys() >= Settings.model_fields.keys()
    assert query["features"] == "variance,skewness,kurtosis,entropy"
    assert query["solver"] == "auto:lbfgs"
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
    st.floats(1e-6, 0.999),
)
def test_links_read_back_equal(chosen, threshold):
    link = Link("banknotes", chosen, chosen, View(threshold=threshold), {"inside": "step"})
    assert read_link(link.to_query()) == link


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([*Settings.model_fields, *View.model_fields, "note", "tabs"]), st.text())
def test_any_text_is_either_used_or_named(name, text):
    link = read_link({name: text})
    assert len(link.faults) <= 1
    if link.faults:
        assert link.to_query() == Link().to_query()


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
        ("data", "iris", "no table called iris"),
        ("v", "2", "format version 2"),
        ("speed", "9", "no setting called speed"),
    ],
)
def test_a_wrong_value_is_named(name, text, fault):
    assert fault in read_link({name: text}).faults[0]


def test_a_link_to_an_upload_holds_nothing_of_it():
    link = Link("upload", Settings(features=("salary",)), note={"salary": "9"})
    assert link.to_query() == {"v": "1", "data": "upload"}


@pytest.mark.parametrize("stored", json.loads((STORED / "links-v1.json").read_text()))
def test_version_1_links_still_give_their_runs(stored):
    query = dict(parse_qsl(stored["query"]))
    link = read_link(query)
    assert link.faults == []
    assert link.to_query() == query
    run = train(bundled_dataset(link.data), link.resolved)
    assert run.train_costs[list(map(int, stored["costs"]))] == pytest.approx(
        list(stored["costs"].values()), abs=1e-3
    )


def repeat(snippet):
    names = {}
    exec(snippet, names)
    return names


def test_the_python_lines_repeat_the_run(recommended, capsys):
    names = repeat(python_snippet(recommended, 0.25, {}))
    np.testing.assert_array_equal(names["run"].probabilities, recommended.probabilities)
    assert names["model"].threshold == 0.25
    assert "found=122" in capsys.readouterr().out


def test_the_python_lines_keep_a_users_text_as_text(loans_file, tmp_path, monkeypatch):
    label, name = "x'); raise SystemExit #", 'it\'s "mine".csv'
    monkeypatch.chdir(tmp_path)
    Path(name).write_text(loans_file.read_text().replace("defaulted", label))
    reading = {"label": label, "positive": "No", "roles": {"debt": "ignore"}}
    run = train(read_dataset(name, **reading), Settings())
    repeated = repeat(python_snippet(run, 0.5, reading))["run"]
    np.testing.assert_array_equal(repeated.probabilities, run.probabilities)
