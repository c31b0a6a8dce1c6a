import numpy as np
import pandas as pd
import pytest

from banknote_lab import InputError, Model, read_table
from banknote_lab.analysis.scoring import score_table
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MEMORY_VARIABLE


def test_many_classes_get_a_column_each(plants_run, plants_file):
    model = Model.from_json(plants_run.model.to_json())
    table, chances = score_table(model, plants_file).table, model.predict_proba(plants_file)
    assert list(chances) == ["aster", "basil", "clover", "daisy"]
    np.testing.assert_allclose(chances, plants_run.chances)
    np.testing.assert_allclose(table[[f"probability: {name}" for name in chances]], chances)
    np.testing.assert_allclose(table.probability, chances.max(axis=1))
    assert table.probability_of.tolist() == chances.idxmax(axis=1).tolist()
    assert (table.prediction == table.probability_of).mean() > 0.99


def test_predict_proba_answers_for_every_row_on_its_index(recommended):
    rows = pd.DataFrame(
        [[np.nan] * 4, [3866, 0, 0, 0]], ["a", "b"], recommended.model.encoder.names
    )
    chances = recommended.model.predict_proba(rows)
    assert chances.sum(axis=1).to_dict() == pytest.approx({"a": 1, "b": 1})


def test_an_accuracy_says_when_its_rows_were_trained_on(loans_run, loans_file):
    model, frame = Model.from_json(loans_run.model.to_json()), read_table(loans_file)

    def claim(rows):
        return score_table(model, frame.iloc[rows]).summary[-1]

    assert "trained on" not in claim(loans_run.split.test)
    assert "All or nearly all of these rows" in claim(loans_run.split.train[:30])
    assert "About 80% of these rows" in claim(slice(None))


def test_a_loaded_model_says_how_good_it_was(loans_run):
    model = Model.from_json(loans_run.model.with_threshold(0.2).to_json())
    said = model.scorecard.sentences(model.task)[0]
    assert f"at a threshold of 0.5, it got {loans_run.test.correct} of 120 right" in said


def test_memory_is_claimed_only_for_the_remarks_that_are_made(recommended, monkeypatch):
    notes = recommended.dataset.features.sample(60_000, replace=True, random_state=0)
    memory.collect()
    monkeypatch.setenv(MEMORY_VARIABLE, str(memory.in_use() // memory.MEGABYTE + 13))
    assert score_table(recommended.model, notes).undecided == 0
    with pytest.raises(InputError, match="Classifying this file needs"):
        score_table(recommended.model, notes + 1000)
