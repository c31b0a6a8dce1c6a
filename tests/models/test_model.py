import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from banknote_lab import InputError, Model, Settings, read_dataset, read_table, train
from banknote_lab.analysis.scoring import score_table
from banknote_lab.models import model as model_module
from banknote_lab.models.entry import entry_of_line, entry_of_row, read_entry

STORED = Path(__file__).parents[1] / "stored"


def classify_note(run, *values):
    return run.model.classify(pd.DataFrame([values], columns=run.model.encoder.names)).iloc[0]


def classify_loan(run, **changes):
    row = {"income": 50, "debt": 20, "shoe size": 41, "housing": "own"} | changes
    return run.model.classify(pd.DataFrame([row])).iloc[0]


def test_known_notes_get_their_verdicts(recommended):
    assert classify_note(recommended, 3.6216, 8.6661, -2.8073, -0.44699).prediction == "Genuine"
    forged = classify_note(recommended, -1.3971, 3.3191, -1.3927, -1.9948)
    assert (forged.prediction, forged.remark) == ("Forged", "")
    assert forged.probability > 0.9


@pytest.mark.parametrize(
    "values, reason",
    [
        ((6, 12, 17, 2), "taken together"),
        ((6, 12, 17, np.nan), "taken together"),
        ((3866, 0, 0, 0), "variance is 3866, far outside"),
        ((1e308, -1e308, 0, 0), "far outside"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_strange_note_gets_a_reason_in_place_of_a_verdict(recommended, values, reason):
    verdict = classify_note(recommended, *values)
    assert verdict.prediction == ""
    assert "unlike any note the model has seen" in verdict.remark
    assert reason in verdict.remark


def test_a_gap_that_training_had_is_ordinary(loans_run):
    verdict = classify_loan(loans_run, income=None, housing=None)
    assert (verdict.prediction, verdict.remark) == ("No", "")


def test_a_new_gap_that_cannot_decide_is_only_remarked(loans_run):
    verdict = classify_loan(loans_run, **{"income": 70, "debt": 12, "shoe size": None})
    assert (verdict.prediction, verdict.remark) == ("No", "shoe size is missing")


def test_a_new_gap_that_leaves_the_answer_open_keeps_only_its_probability(loans_run):
    verdict = classify_loan(loans_run, income=40, debt=None)
    assert verdict.prediction == ""
    assert 0.2 < verdict.probability < 0.8
    assert verdict.remark == "debt is missing; no verdict: that leaves the answer open"


def test_a_note_with_one_number_of_four_gets_no_verdict(recommended, banknotes):
    for name in banknotes.features:
        verdicts = recommended.model.classify(
            banknotes.features[[name]].reindex_like(banknotes.features)
        )
        assert set(verdicts.prediction) == {""}


def test_blanking_columns_lets_no_forgery_pass(recommended, banknotes):
    forged = banknotes.features[banknotes.codes == 1].assign(variance=np.nan, skewness=np.nan)
    assert "Genuine" not in set(recommended.model.classify(forged).prediction)


def test_a_row_of_gaps_gets_no_verdict(recommended):
    verdict = classify_note(recommended, *[np.nan] * 4)
    assert verdict.prediction == ""
    assert "all its values" in verdict.remark


def test_categories_meet_whatever_their_case_and_unseen_ones_are_remarked(loans_run):
    known = classify_loan(loans_run, housing="rent")
    assert classify_loan(loans_run, housing=" RENT ").tolist() == known.tolist()
    assert "“igloo”, a category not seen" in classify_loan(loans_run, housing="igloo").remark


def test_blocks_do_not_change_a_row_or_move_its_remark(loans_run, loans, monkeypatch):
    frame = loans.features.astype({"debt": object}).set_axis(range(5000, 5600))
    frame.loc[5321, "debt"] = "lots"
    whole = loans_run.model.classify(frame)
    monkeypatch.setattr(model_module, "BLOCK_CELLS", 500)
    pd.testing.assert_frame_equal(loans_run.model.classify(frame), whole)
    assert whole.index[whole.remark.str.contains("“lots”, not a number")].tolist() == [5321]


def test_every_test_row_typed_into_the_form_gets_its_probability(loans_run, loans):
    for row in loans_run.split.test:
        typed = read_entry(loans_run.model, entry_of_row(loans_run.model, loans, row))
        probability = loans_run.model.judge(typed).chances[0, 1]
        assert probability == pytest.approx(loans_run.chances[row, 1], rel=1e-9)


def test_a_pasted_line_may_be_a_whole_line_of_the_table(loans_run):
    entry = entry_of_line(loans_run.model, "L0001,44.5,20,39,rent,No")
    assert entry == {"income": "44.5", "debt": "20", "shoe size": "39", "housing": "rent"}
    with pytest.raises(InputError, match="line has 2 values"):
        entry_of_line(loans_run.model, "1, 2")


def test_the_form_a_line_a_file_and_a_frame_read_numbers_as_training_did():
    random = np.random.default_rng(0)
    lines = [
        f"{weight:,.0f};{random.integers(1, 99)}.5;{'heavy' if weight > 3000 else 'light'}"
        for weight in random.uniform(100, 9000, 300)
    ]
    trained = train(read_dataset("\n".join(["weight;rate;label", *lines]).encode())).model
    model, file = Model.from_json(trained.to_json()), b"weight;rate\n8,250;30\n7,125;80%\n"
    verdicts = model.classify(file)
    assert verdicts.prediction.tolist() == ["heavy", ""]
    assert np.isnan(verdicts.probability[1])
    assert verdicts.remark[1].startswith("rate")
    pd.testing.assert_frame_equal(model.classify(read_table(file)), verdicts)
    for entry in ({"weight": "8,250", "rate": "30"}, entry_of_line(model, "8,250;30")):
        assert model.judge(read_entry(model, entry)).chances[0, 1] == pytest.approx(
            verdicts.probability[0], rel=1e-9, abs=0
        )
    for refused in (lambda: entry_of_line(model, "7,125;80%"), lambda: model.predict_proba(file)):
        with pytest.raises(InputError, match="rate"):
            refused()


def test_a_pasted_line_follows_the_training_files_order(banknotes):
    order = ["skewness", "variance", "kurtosis", "entropy"]
    copy = banknotes.features[order].assign(label=banknotes.codes)
    model = train(read_dataset(copy.to_csv(index=False).encode())).model
    entry = entry_of_line(model, "8.6661, 3.6216, -2.8073, oops")
    assert (entry["variance"], entry["entropy"]) == ("3.6216", "oops")


def test_a_misspelt_category_is_not_taken_for_a_rare_one(loans_run, loans):
    renting = loans.features[loans.features.housing == "rent"].dropna()
    right = loans_run.model.classify(renting)
    misspelt = loans_run.model.classify(renting.assign(housing="rented"))
    turned = ~misspelt.prediction.isin([""]) & (misspelt.prediction != right.prediction)
    assert right.probability[turned].between(0.25, 0.75).all()
    assert turned.mean() < 0.03 < (misspelt.prediction == "").mean()


def test_a_row_gets_only_its_first_few_reasons(recommended):
    remark = classify_note(recommended, 1e3, 1e3, 1e3, 1e3).remark
    assert (remark.count("far outside"), remark.endswith("and 1 more")) == (3, True)


def test_a_scored_file_keeps_its_rows_and_columns(loans_run, loans_file):
    frame = read_table(loans_file).assign(prediction="mine")
    frame.loc[3, "income"] = 900
    scored = score_table(loans_run.model, frame)
    pd.testing.assert_frame_equal(scored.table[list(frame)], frame)
    assert set(scored.table["new_probability_of"]) == {"Yes"}
    assert scored.undecided == (scored.table["new_prediction"] == "").sum() > 0
    decided = scored.table[scored.table["new_prediction"] != ""]
    right = (decided["new_prediction"] == decided["defaulted"].astype(str)).sum()
    assert f"{right} of {len(decided)} rows" in scored.summary[-1]


def test_a_saved_model_answers_the_same(loans_run, loans, tmp_path):
    model = loans_run.model.with_threshold(0.3)
    model.save(tmp_path / "model.json")
    loaded = Model.load(tmp_path / "model.json")
    pd.testing.assert_frame_equal(
        loaded.classify(loans.features), model.classify(loans.features), check_exact=True
    )
    assert "loans.csv" not in model.to_json()


def test_a_model_names_no_category_of_a_feature_that_is_off(loans):
    assert "family" not in train(loans, Settings(features=("income",))).model.to_json()


def test_the_version_1_model_still_opens_whole():
    content = (STORED / "model-v1.json").read_text()
    model = Model.from_json(content)
    expected = pd.read_csv(STORED / "model-v1-verdicts.csv", dtype={"prediction": str})
    verdicts = model.classify(expected.drop(columns=["prediction", "probability"]))
    assert verdicts.prediction.tolist() == expected.prediction.fillna("").tolist()
    np.testing.assert_allclose(verdicts.probability, expected.probability, rtol=1e-9)
    again = Model.from_json(model.to_json()).classify(expected.iloc[:, :4])
    pd.testing.assert_frame_equal(again, verdicts)


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda file: file.update(version=3), "format version 3"),
        (lambda file: file.pop("format"), "not a Banknote Lab model"),
        (lambda file: file["networks"][0][0]["weights"].pop(), "shapes"),
        (lambda file: file["networks"][0][0]["weights"][1].pop(), "shapes"),
        (lambda file: file["networks"][0][1].update(biases=[float("nan")]), "networks/0/1/biases"),
        (lambda file: file["encoder"]["inputs"][0].update(scale=0), "greater than 0"),
        (lambda file: file["encoder"]["inputs"][0]["bounds"].reverse(), "bounds are reversed"),
        (lambda file: file["encoder"]["inputs"][0]["quantiles"].reverse(), "not in order"),
        (lambda file: file["encoder"]["inputs"][0].update(low=99), "not in order"),
        (lambda file: file["stand_ins"]["groups"][0]["means"].pop(), "sizes do not agree"),
        (lambda file: file["scorecard"]["confusion"].pop(), "scores do not fit"),
        (lambda file: file["fingerprint"].update(bits="?"), "fingerprint"),
        (lambda file: file.update(threshold=None), "no threshold"),
        (lambda file: file["familiarity"]["scale"].pop(), "sizes do not agree"),
        (lambda file: file["settings"].update(activation="exec"), "Activation cannot be exec"),
        (lambda file: file["settings"].pop("activation"), "activation"),
        (lambda file: file.update(classes=["same", "same"]), "same name"),
    ],
)
def test_a_damaged_model_file_is_refused_with_the_cause(recommended, damage, message):
    file = json.loads(recommended.model.to_json())
    damage(file)
    with pytest.raises(InputError, match=message):
        Model.from_json(json.dumps(file))


@pytest.mark.parametrize("content", [b"", b"\x80\x04pickle", b"[" * 100_000, b'{"format": "ban'])
def test_other_files_are_no_models(content):
    with pytest.raises(InputError, match="not JSON"):
        Model.from_json(content)


@pytest.mark.parametrize("version", [1, 2])
def test_any_one_wrong_value_is_refused_or_harmless(loans, version):
    def places(node):
        for key in list(node if isinstance(node, dict) else range(len(node)))[:20]:
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    content = (STORED / "model-v1.json").read_text()
    file, refused = json.loads(content if version == 1 else Model.from_json(content).to_json()), 0
    for node, key in list(places(file)):
        original = node[key]
        for node[key] in (None, -1, 1e300, "x", [], {}):
            try:
                model = Model.from_json(json.dumps(file))
                verdicts = model.classify(loans.features.iloc[9:11])
                assert verdicts.probability[verdicts.prediction != ""].between(0, 1).all()
            except InputError:
                refused += 1
        node[key] = original
    assert refused > 500


def test_a_model_file_of_version_2_gives_the_probabilities_that_it_gave():
    model = Model.load(STORED / "model-v2.json")
    number, category = model.encoder.inputs[0], model.encoder.inputs[2]
    assert model.members > 1 and number.pieces and number.learned_gaps and category.effects
    rows = STORED / "model-v2-verdicts.csv"
    expected = pd.read_csv(rows, sep=";")
    np.testing.assert_allclose(model.predict_proba(rows), expected[list(model.classes)], rtol=1e-9)
    assert model.classify(rows).prediction.tolist() == expected.prediction.fillna("").tolist()
