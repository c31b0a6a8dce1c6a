import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

from banknote_lab import InputError, Settings, read_dataset, train
from banknote_lab.analysis.snippet import python_snippet
from banknote_lab.report import report_html
from banknote_lab.report.privacy import without_cells
from banknote_lab.runs.summary import Summary

EXPLODING = Settings(solver="sgd", learning_rate=1000, scaling="none", penalty=1e6, epochs=50)


def own_part(run, *arguments):
    return report_html(run, *arguments).replace(get_plotlyjs(), "")


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


@pytest.mark.parametrize("name", ["recommended", "textbook", "loans_run", "plants_run"])
def test_it_says_all_that_the_pages_do(request, name):
    run = request.getfixturevalue(name)
    summary, text = Summary.of(run), words(own_part(run))
    scores = [part for score in (*summary.headline, *summary.scores) for part in score]
    sentences = [
        summary.split,
        summary.recipe,
        summary.network,
        summary.cost,
        summary.outcome,
        *summary.caveats,
    ]
    for said in (*scores, *sentences, *run.task.classes, python_snippet(run)):
        assert " ".join(said.split()) in text
    assert "The runs compared" not in text


def test_it_tells_what_became_of_each_column(loans):
    text = words(own_part(train(loans, Settings(features=("income", "housing")))))
    assert "id An ID, not a feature income Numbers 35 debt Numbers, switched off 0" in text
    assert "housing 7 categories 26 defaulted The label" in text
    assert '"income" has 35 missing values' in text


def test_it_is_among_the_runs_compared_at_its_own_threshold(recommended, textbook, banknotes):
    runs = {1: textbook, 2: recommended, 4: train(banknotes, EXPLODING)}
    moved = recommended.with_threshold(1e-9)
    text = words(own_part(moved, runs))
    assert f" {moved.test.accuracy:.1%} " in text.partition("2 (this one)")[2][:40]
    assert "Diverged" in text and "3 runs were compared" in text and "threshold is 1e-09" in text
    assert "2 (this one)" in words(own_part(recommended, {1: textbook}))


def test_a_diverged_run_has_no_report(banknotes, tmp_path):
    with pytest.raises(InputError, match="diverged"):
        train(banknotes, EXPLODING).save_report(tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_test_rows_of_one_class_need_no_curves(loans_file):
    table = pd.read_csv(loans_file)
    run = train(read_dataset(table[:400]), test=table[400:].query("defaulted == 'No'"))
    page = own_part(run)
    assert "Confusion matrix" in page and "ROC curve" not in page


def test_it_holds_no_cell_of_the_table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "patient": [f"SECRET-{number // 3}" for number in range(300)],
            "dose": random.normal(50, 5, 300).round(7).astype(str).astype(object),
            "ward": random.choice(["secret east", "secret west"], 300),
            "outcome": random.choice(["well", "ill"], 300),
        }
    )
    table.loc[:3, "dose"] = ['said "secret" twice', "SECRET", "9876543", "<41.2345"]
    table.loc[5, "ward"] = "Secret East"
    run = train(read_dataset(table))
    page = own_part(run)
    assert "secret" in " ".join(run.dataset.notes).lower() and run.split.column == "patient"
    assert "secret" not in page.lower()
    assert not [cell for cell in table.dose if cell.lstrip("<") in page]
    assert "cannot be read as a number, treated as missing" in page


@pytest.mark.parametrize(
    ("note", "shared"),
    [
        ('Took "defaulted" as the label, "Yes" first.', None),
        ('Read the sheet "2024", one of 2 in the workbook.', None),
        (
            '"debt" has 2 values, such as "a" and "b"c", left (line 3).',
            '"debt" has 2 values, left (line 3).',
        ),
        ('"debt" is odd (line 8): ">15" was read as "15".', '"debt" is odd (line 8).'),
        ('If "Müller" looks wrong, choose again.', 'If "…" looks wrong, choose again.'),
    ],
)
def test_a_note_keeps_its_names_and_loses_its_cells(loans, note, shared):
    assert without_cells([note], loans) == [shared or note]


def test_a_tables_name_is_no_markup(loans_run):
    page = own_part(loans_run.on(replace(loans_run.dataset, name="</title><i>{{ 6 * 7 }}.csv")))
    assert "<i>" not in page and "&lt;/title&gt;&lt;i&gt;{{ 6 * 7 }}.csv" in page
