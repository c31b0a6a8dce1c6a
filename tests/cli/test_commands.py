import io
import json
import re

import pandas as pd
import pytest

from banknote_lab import Model, Settings, read_dataset, train
from banknote_lab.analysis.scoring import score_table
from banknote_lab.cli import main
from banknote_lab.tables.export import to_csv


@pytest.fixture
def command(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "preset, costs, train_correct",
    [
        ("textbook-network", [0.692975, 0.679420, 0.273820, 0.114029], 1074),
        ("textbook-logistic", [0.693147, 0.256936, 0.131233, 0.097873], 1069),
    ],
)
def test_the_textbook_presets_give_the_reference_values(command, preset, costs, train_correct):
    report = json.loads(command("train", "--preset", preset, "--json")[1])
    assert [report["cost"][i] for i in (0, 100, 500, 995)] == pytest.approx(costs, abs=1e-4)
    assert (report["train"]["correct"], report["train"]["total"]) == (train_correct, 1097)
    assert (report["test"]["correct"], report["test"]["total"]) == (265, 275)


def test_train_writes_the_file_that_python_does(command, loans_file, loans_run, tmp_path):
    status, out, err = command("train", loans_file, "--out", tmp_path / "model.json")
    assert status == 0
    assert f"{loans_run.test.correct} of 120 right" in out
    assert '"id"' in err
    assert (tmp_path / "model.json").read_text() == loans_run.model.to_json()


def test_classify_keeps_the_file_and_adds_verdicts(command, loans_run, tmp_path):
    loans_run.model.save(tmp_path / "model.json")
    rows = tmp_path / "new.csv"
    rows.write_text("HOUSING;Debt;ref;income;shoe size\nrent;30;=1+1;35;40\nown;10;007;70;41\n")
    status, out, err = command("classify", tmp_path / "model.json", rows)
    table = pd.read_csv(io.StringIO(out), dtype={"ref": str})
    assert status == 0
    assert table["ref"].tolist() == ["'=1+1", "007"]
    assert table["prediction"].tolist() == ["Yes", "No"]
    assert list(table)[5:] == ["prediction", "probability", "probability_of", "remark"]
    assert "2 rows" in err
    out = command("classify", tmp_path / "model.json", rows, "--threshold", "0.9999999999")[1]
    assert set(pd.read_csv(io.StringIO(out))["prediction"]) == {"No"}


def test_a_file_without_a_header_says_how_it_was_matched(command, loans_run, tmp_path):
    loans_run.model.save(tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("35,30,40,rent")
    _, out, err = command("classify", tmp_path / "model.json", tmp_path / "new.csv")
    assert pd.read_csv(io.StringIO(out))["prediction"].tolist() == ["Yes"]
    assert 'column 2 as "debt"' in err


def test_options_correct_the_reading_and_tune(command, loans_file, tmp_path):
    out = tmp_path / "model.json"
    options = ["--positive", "no", "--role", "debt=ignore", "--separator", "comma", "--tune"]
    assert command("train", loans_file, *options, "--out", out)[0] == 0
    model = Model.load(out)
    assert model.classes[1] == "No"
    assert "debt" not in model.encoder.names


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["train", "nowhere.csv"], "nowhere.csv"),
        (["train", "--preset", "best"], "no preset called best"),
        (["train", "--out", "no/such/folder.json"], "Cannot write"),
        (["train", "--label", "class"], "no file was given"),
        (["classify", "nowhere.json", "x.csv"], "Cannot read nowhere.json"),
        (["classify"], "required"),
        (["trian"], "invalid choice"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(command, arguments, cause):
    status, out, err = command(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_every_setting_has_a_flag(command):
    flags = [
        "--layers",
        "8,8",
        "--no-stratify",
        "--epochs",
        "1,000",
        "--features",
        "entropy,variance",
    ]
    settings = json.loads(command("train", *flags, "--split", "random", "--json")[1])["settings"]
    assert (settings["layers"], settings["stratify"], settings["epochs"]) == ([8, 8], False, 1000)
    assert settings["features"] == ["entropy", "variance"]
    with pytest.raises(SystemExit):
        main(["train", "--help"])
    listed = command("train", "--epochs", "0")[1]
    assert all(f"--{name.replace('_', '-')}" in listed for name in Settings.model_fields)


def test_the_summary_gives_the_split_and_the_auc(command, loans_file, loans_run):
    out = command("train", loans_file)[1]
    assert loans_run.split.sentence in out
    assert re.search(rf"AUC +{loans_run.ranking.auc:.3f}", out)


def test_a_test_file_takes_the_splits_place(command, loans_file, tmp_path):
    table = pd.read_csv(loans_file)
    table[:450].to_csv(tmp_path / "old.csv", index=False)
    table[450:].iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False, sep=";")
    out = command("train", tmp_path / "old.csv", "--test", tmp_path / "new.csv", "--json")[1]
    run = train(read_dataset(tmp_path / "old.csv"), test=table[450:])
    assert (run.train.total, run.test.total) == (450, 150)
    assert json.loads(out)["test"]["auc"] == run.ranking.auc > 0.85


@pytest.mark.parametrize(
    "flag, value, lowest, highest",
    [("--threshold", 0.3, 0.3, 0.3), ("--miss-cost", 4, 0.2, 0.2), ("--recall", 0.97, 0, 0.2)],
)
def test_the_threshold_asked_for_is_counted_by_and_saved(
    command, loans_file, loans_run, tmp_path, flag, value, lowest, highest
):
    out = command("train", loans_file, flag, value, "--json", "--out", tmp_path / "model.json")[1]
    threshold = Model.load(tmp_path / "model.json").threshold
    assert lowest <= threshold <= highest
    assert json.loads(out)["test"]["found"] == loans_run.with_threshold(threshold).test.found


def test_many_classes_train_and_take_no_threshold(command, plants_file, plants_run):
    report = json.loads(command("train", plants_file, "--label", "species", "--json")[1])
    assert report["classes"] == ["aster", "basil", "clover", "daisy"]
    assert report["test"]["confusion"] == [list(row) for row in plants_run.test.matrix]
    status, _, err = command("train", plants_file, "--label", "species", "--recall", 0.9)
    assert (status, "needs two classes" in err) == (2, True)


def test_the_command_hands_over_what_python_does(command, loans_file, loans_run, tmp_path):
    model, report, graph = (tmp_path / name for name in ("model.json", "report.html", "m.onnx"))
    assert command("train", loans_file, "--out", model, "--report", report)[0] == 0
    assert f"{loans_run.test.right_of} right" in report.read_text(encoding="utf-8")
    assert command("export", model, graph) == (0, "", "")
    assert graph.read_bytes() == loans_run.model.to_onnx()
    out = command("classify", model, loans_file, "--reasons")[1]
    assert out.encode() == to_csv(score_table(loans_run.model, loans_file, reasons=True).table)


@pytest.mark.parametrize(
    "line, cause",
    [
        ("train rows.csv --out rows.csv", "is being read"),
        ("train rows.csv --report link.csv", "is being read"),
        ("train --test rows.csv --report ./rows.csv", "is being read"),
        ("export rows.csv link.csv", "is being read"),
        ("train rows.csv --out new --report ./new", "both be written"),
        ("train rows.csv --out new --report gone/report.html", "no such folder"),
        ("train rows.csv --out new --report .", "is a folder"),
        ("train rows.csv --report=", "is empty"),
    ],
)
def test_outputs_that_cannot_work_are_refused_before_any_is_written(
    command, loans_file, tmp_path, monkeypatch, line, cause
):
    monkeypatch.chdir(tmp_path)
    (rows := tmp_path / "rows.csv").write_bytes(loans_file.read_bytes())
    (tmp_path / "link.csv").hardlink_to(rows)
    status, out, err = command(*line.split())
    assert (status, out) == (2, "") and cause in err
    assert rows.read_bytes() == loans_file.read_bytes() and len(list(tmp_path.iterdir())) == 2
