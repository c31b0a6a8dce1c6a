"""Generated tables of awkward kinds, from reading to a saved model's answers."""

import json

import numpy as np
import pandas as pd
import pytest

from banknote_lab import Model, Settings, read_dataset, train
from banknote_lab.analysis.scoring import score_table
from banknote_lab.runs.summary import as_data

COLUMNS = {
    "huge": lambda signal: signal * 1e100,
    "tiny": lambda signal: signal * 1e-170,
    "nearly constant": lambda signal: 1.5 + (signal == signal.max()),
    "nearly empty": lambda signal: signal.where(signal.rank() < 3),
    "flag": lambda signal: (signal > 1).astype("boolean"),
    "count": lambda signal: (3 * signal).round().astype("Int64"),
    "share": lambda signal: signal.map("{:.1f}%".format),
    "shelf": lambda signal: signal.map("s{:.0f}".format).astype("category"),
    "street": lambda signal: (997 * signal % (len(signal) // 3)).map("k{:.0f}".format),
}


def awkward_table(random):
    rows = random.choice([20, 45, 120, 300])
    classes = min(random.choice([2, 2, 3, 7, 50]), rows // 5)
    mix = random.dirichlet(np.full(classes, 0.5))
    extra = random.choice(classes, rows - 5 * classes, p=mix)
    codes = random.permutation([*np.repeat(range(classes), 5), *extra])
    frame = pd.DataFrame({"size": codes + random.normal(size=rows)})
    for name in random.choice(list(COLUMNS), 3, replace=False):
        cells = COLUMNS[name](frame["size"] + random.normal(size=rows))
        frame[name] = cells.mask(random.random(rows) < random.choice([0, 0.03, 0.4]))
    if random.random() < 0.4:
        frame["patient_id"] = random.integers(0, rows // 3, rows)
    if random.random() < 0.4:
        frame["date"] = pd.date_range("2024-01-01", periods=rows)
    frame["label"] = np.array(["=1+1", "None", *(f"<b>{n}" for n in range(48))])[codes]
    return frame.set_axis([f"row {n % 7}" for n in range(rows)])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(20))
def test_a_saved_model_answers_for_its_table_as_its_run_did(seed):
    random = np.random.default_rng(seed)
    frame = awkward_table(random)
    source = frame if seed % 2 else frame.to_csv(sep=";", index=False).encode()
    settings = Settings(epochs=8, class_weight=random.choice(["none", "balanced"]))
    run = train(read_dataset(source), settings)
    json.dumps(as_data(run), allow_nan=False)

    model = Model.from_json(run.model.to_json())
    np.testing.assert_allclose(model.predict_proba(source), run.chances, atol=1e-9)
    np.testing.assert_allclose(model.predict_proba(frame.iloc[[3]]), run.chances[[3]], atol=1e-9)
    assert set(score_table(model, source, reasons=True).table.prediction) <= {*frame.label, ""}
    assert score_table(model, frame.iloc[:0], reasons=True).table.empty
