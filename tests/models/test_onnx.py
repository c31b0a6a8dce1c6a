import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from banknote_lab import Model, Settings, read_dataset, train
from banknote_lab.models.encoding import TERMS

ROOT = Path(__file__).parents[2]
QUICK = Settings(epochs=3, penalty=1, solver="adam", layers=(5,), members=1, bins=0)


def started(model):
    content = model.to_onnx()
    onnx.checker.check_model(content, full_check=True)
    return onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])


def answers(session, rows):
    names, feed = json.loads(session.get_modelmeta().custom_metadata_map["features"]), {}
    for name, given_as in zip(names, session.get_inputs(), strict=True):
        cells = rows[[name]]
        is_text = given_as.type == "tensor(string)"
        cells = cells.astype(object).fillna("") if is_text else cells
        feed[given_as.name] = cells.to_numpy(object if is_text else float)
    return session.run(["probabilities"], feed)[0]


def assert_agrees(model, rows, session=None):
    got = answers(session or started(model), rows)
    np.testing.assert_allclose(got, model.predict_proba(rows), atol=1e-9)


def with_holes(dataset):
    """The rows whole, with a few gaps, and with hardly anything else."""
    random, rows = np.random.default_rng(0), dataset.features.head(150)
    return pd.concat(rows.mask(random.random(rows.shape) < share) for share in (0, 0.2, 0.9))


def trained_on(settings=QUICK, **columns):
    table = pd.DataFrame(columns)
    table["label"] = np.random.default_rng(0).choice(["a", "b"], len(table))
    roles = {name: "category" for name in columns if table[name].dtype.kind != "f"}
    return train(read_dataset(table, "label", roles=roles), settings.changed(split="random")).model


@pytest.mark.parametrize("table", ["banknotes", "loans", "plants"])
@pytest.mark.parametrize(
    "changes",
    [
        {"layers": (), "scaling": "none"},
        {"activation": "tanh", "scaling": "minmax", "terms": tuple(TERMS)},
        {"activation": "sigmoid", "layers": (4, 3), "scaling": "standard", "members": 2},
        {"activation": "identity", "bins": 3, "terms": ("xy",)},
        {"activation": "relu", "layers": (6, 6), "scaling": "robust", "members": 3, "bins": 8},
    ],
    ids=str,
)
def test_it_gives_the_models_probabilities(request, table, changes):
    dataset = request.getfixturevalue(table)
    assert_agrees(train(dataset, QUICK.changed(**changes)).model, with_holes(dataset))


def test_a_version_1_model_fills_gaps_as_it_did():
    model = Model.load(ROOT / "tests/stored/model-v1.json")
    assert_agrees(model, pd.read_csv(ROOT / "tests/stored/model-v1-verdicts.csv"))


def test_it_takes_any_number_of_rows(loans_run):
    session, rows = started(loans_run.model), loans_run.dataset.features
    assert answers(session, rows.head(0)).shape == (0, 2)
    assert_agrees(loans_run.model, rows.head(1), session)


@pytest.fixture(scope="module")
def loans_session(loans_run):
    return started(loans_run.model)


NUMBERS = st.floats() | st.floats(0, 80)
PADDING = st.text(" \t\n\xa0\u3000", max_size=2)
HOUSING = st.builds(
    lambda before, word, case, after: before + case(word) + after,
    PADDING,
    st.sampled_from(["own", "rent", "family", "van", "tent", "castle", "", "n/a", "?", "o wn"]),
    st.sampled_from([str.lower, str.upper, str.title]),
    PADDING,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS, HOUSING), min_size=1, max_size=6))
def test_it_agrees_on_any_values(loans_run, loans_session, rows):
    model = loans_run.model
    assert_agrees(model, pd.DataFrame(rows, columns=model.encoder.names), loans_session)


@pytest.mark.parametrize(
    ("seen", "new"),
    [
        (
            ["New York", "Zürich", "Straße", "Київ"],
            [" new  YORK", "ZU\u0308RICH", "STRASSE", "КИЇВ"],
        ),
        (["a+b", "(c", "\\d", "[e]|f"], ["A+B", "aab", "(C", "7", "\\D", "e", "f", "[E]|F"]),
        (["1", "10", "-2.5", "007"], ["1.0", "+01", "10,", "100", "-2,50", "2.5", "7"]),
        (["Yes", "No"], ["true", "0", "Y", "ja", "maybe"]),
        (["x", ""], ["X", "", " ", "yes", "no", "?"]),
        (["EU", "NA", "SA", "AS"], ["na", "N/A", ""]),
    ],
    ids=["names", "signs", "numbers", "answers", "ticks", "regions"],
)
def test_other_spellings_mean_what_they_do_in_a_file(seen, new):
    model = trained_on(size=np.linspace(0, 1, 120), kind=np.resize(seen, 120))
    assert_agrees(model, pd.DataFrame({"size": 0.5, "kind": seen + new}))


@pytest.mark.parametrize("members", [1, 2])
def test_thousands_of_rare_categories_are_told_apart(members):
    towns = [f"Little Town {number}" for number in np.random.default_rng(0).zipf(1.1, 3000)]
    model = trained_on(QUICK.changed(members=members, bins=4), town=towns)
    assert_agrees(model, pd.DataFrame({"town": [*towns, *map(str.upper, towns), "Atlantis", None]}))


def test_any_name_will_do_for_a_feature():
    names = ["probabilities", "probabilities_", "_constant0", "__Add1_0", "rows", "größe (cm)"]
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 6)), columns=names)
    model = trained_on(**rows)
    session = started(model)
    assert [each.name for each in session.get_inputs()] == ["probabilities__", *names[1:]]
    assert_agrees(model, rows, session)


def test_the_metadata_names_the_classes_and_the_threshold(loans_run, plants_run):
    def facts(model):
        stored = started(model).get_modelmeta().custom_metadata_map
        return json.loads(stored["classes"]), json.loads(stored["threshold"])

    assert facts(loans_run.model.with_threshold(0.3)) == (["No", "Yes"], 0.3)
    assert facts(plants_run.model) == (["aster", "basil", "clover", "daisy"], None)


def test_the_manuals_lines_run_it(loans_run, loans_file, tmp_path, monkeypatch):
    manual = (ROOT / "docs/export.md").read_text(encoding="utf-8")
    [lines] = [it for it in re.findall(r"```python\n(.*?)```", manual, re.S) if "onnxruntime" in it]
    monkeypatch.chdir(tmp_path)
    loans_run.model.save_onnx("model.onnx")
    Path("new.csv").write_bytes(loans_file.read_bytes())
    exec(lines, names := {})
    pd.testing.assert_frame_equal(names["chances"], loans_run.model.predict_proba("new.csv"))


def test_onnx_is_imported_only_for_an_export():
    program = "import sys, banknote_lab.cli.commands; sys.exit('onnx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0
