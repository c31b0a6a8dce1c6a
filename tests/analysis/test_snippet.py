from pathlib import Path

import numpy as np

from banknote_lab import Settings, bundled_dataset, read_dataset, train
from banknote_lab.analysis.snippet import python_snippet


def repeat(snippet):
    names = {}
    exec(snippet, names)
    return names


def test_the_python_lines_repeat_the_run(recommended, capsys):
    names = repeat(python_snippet(recommended.with_threshold(0.25), {}))
    np.testing.assert_array_equal(names["run"].chances, recommended.chances)
    assert names["model"].threshold == 0.25
    assert "275 of 275" in capsys.readouterr().out


def test_the_python_lines_keep_a_users_text_as_text(loans_file, tmp_path, monkeypatch):
    label, name = "x'); raise SystemExit #", 'it\'s "mine".csv'
    monkeypatch.chdir(tmp_path)
    Path(name).write_text(loans_file.read_text().replace("defaulted", label))
    reading = {"label": label, "positive": "No", "roles": {"debt": "ignore"}}
    run = train(read_dataset(name, **reading), Settings())
    repeated = repeat(python_snippet(run, reading))["run"]
    np.testing.assert_array_equal(repeated.chances, run.chances)


def test_the_python_lines_generate_the_same_table():
    run = train(bundled_dataset("moons", noise=0.3, rows=80), Settings(epochs=2))
    assert repeat(python_snippet(run, {}))["dataset"].digest == run.dataset.digest
