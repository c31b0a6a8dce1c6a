from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, bundled_dataset, read_dataset, train
from banknote_lab.analysis.snippet import python_snippet
from banknote_lab.runs.separate_test import with_test_file
from banknote_lab.tables.reading import Layout


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_repeats(run, **names):
    exec(python_snippet(run), names)
    np.testing.assert_array_equal(names["run"].chances, run.chances)
    assert (names["run"].test, names["model"].threshold) == (run.test, run.task.threshold)


def test_the_lines_repeat_a_run_at_its_threshold(recommended, capsys):
    run = recommended.with_threshold(0.25)
    assert_repeats(run)
    assert run.test.right_of in capsys.readouterr().out


def test_the_lines_keep_a_users_text_as_text(loans_file):
    label, name = "x'); raise SystemExit #", 'it\'s "mine".csv'
    Path(name).write_text(loans_file.read_text().replace("defaulted", label))
    assert_repeats(train(read_dataset(name, label, positive="No", roles={"debt": "ignore"})))


def test_the_lines_generate_the_same_table():
    assert_repeats(train(bundled_dataset("moons", noise=0.3, rows=80), Settings(epochs=2)))


def test_the_lines_repeat_several_networks_on_a_frame(plants_file):
    table = pd.read_csv(plants_file)
    run = train(read_dataset(table, "species"), Settings(members=3))
    assert "Set `table` to your DataFrame" in python_snippet(run)
    assert_repeats(run, table=table)


def test_the_lines_read_the_test_file_as_it_was_read(loans_file):
    table = pd.read_csv(loans_file)
    table[:400].to_csv("old.csv", index=False)
    table[400:].to_csv("new.csv", index=False)
    assert_repeats(train(read_dataset("old.csv"), test="new.csv"))
    table[400:].to_csv("new.csv", index=False, encoding="cp037")
    dataset = with_test_file(read_dataset("old.csv"), "new.csv", Layout(encoding="cp037"))
    assert_repeats(train(dataset))


def test_the_lines_test_a_generated_table_on_a_frame():
    other = bundled_dataset("moons", noise=0.1, rows=60)
    rows = other.features.assign(**{other.schema.label.header: other.codes})
    run = train(bundled_dataset("moons", noise=0.3, rows=80), Settings(epochs=2), test=rows)
    assert_repeats(run, test_table=rows)
