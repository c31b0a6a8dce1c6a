from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, read_dataset, train
from banknote_lab.analysis.explaining import shapley
from banknote_lab.analysis.plane import Plane
from banknote_lab.charts import evaluation, style
from banknote_lab.charts.costs import cost_curves
from banknote_lab.charts.explanations import push_bars, what_if_curve
from banknote_lab.charts.rows import distribution, table_scatter
from banknote_lab.charts.surface import decision_surface


def test_a_long_curve_is_thinned_says_so_and_keeps_its_ends():
    costs = np.linspace(1, 0, 100_001)
    figure = cost_curves(costs, costs)
    assert sum(len(trace.x) for trace in figure.data) <= 3000
    assert (figure.data[0].x[-1], figure.data[0].y[0]) == (100_000, 1)
    assert "thinned" in figure.layout.meta["note"]
    assert cost_curves(costs[:1001], costs[:1001]).layout.meta["note"] == ""


def test_a_large_scatter_is_thinned_and_says_so(banknotes):
    large = replace(
        banknotes,
        features=pd.concat([banknotes.features] * 10, ignore_index=True),
        labels=pd.concat([banknotes.labels] * 10, ignore_index=True),
    )
    figure = table_scatter(large, ("variance", "skewness"))
    assert sum(len(trace.x) for trace in figure.data) == style.SAMPLE_POINTS
    assert "13,720" in figure.layout.meta["note"]


def test_a_distribution_counts_every_row_that_has_a_value(loans):
    # Gaps among categories get a bar of their own.
    for name, rows in {"income": loans.features["income"].count(), "housing": 600}.items():
        assert sum(sum(bars.y) for bars in distribution(loans, name).data) == rows


def test_the_surface_rings_the_true_errors(textbook):
    figure = decision_surface(textbook, Plane.of(textbook.model, "variance", "entropy"))
    wrong = textbook.dataset.features.iloc[textbook.mistaken_rows]
    assert len(wrong) == 10
    assert sorted(figure.data[-1].x) == sorted(wrong["variance"])


def test_users_text_is_no_markup():
    assert style.text("<a href=x>%{y}") == "&lt;a href=x&gt;%&#123;y}"


def test_long_names_keep_the_end_that_tells_them_apart():
    assert style.text("Product family 12", 14) == "Product f…y 12"


@pytest.fixture(scope="module")
def fifty():
    random, codes = np.random.default_rng(0), np.arange(1500) % 50
    table = pd.DataFrame({"x": codes // 7, "y": codes % 7}) + random.normal(0, 0.3, (1500, 2))
    table["kind"] = [f"a very long name of class {code}" for code in codes]
    dataset = read_dataset(table.to_csv(index=False).encode(), "kind")
    return train(dataset, Settings(layers=(), epochs=30, penalty=0.01))


def test_the_matrix_shows_every_count_that_is_not_zero(plants_run, textbook):
    _, labels = evaluation.confusion_matrix(plants_run.test, plants_run.task).data
    cells = np.ndenumerate(plants_run.test.matrix)
    counts = [(f"#{true}", f"#{called}", str(n)) for (true, called), n in cells if n]
    assert list(zip(labels.y, labels.x, labels.text, strict=True)) == counts
    _, labels = evaluation.confusion_matrix(textbook.test, textbook.task).data
    assert labels.text[2] == "<b>8</b><br>missed"


def test_fifty_classes_keep_their_cells_and_the_weakest_keep_their_curves(fifty):
    cells, _ = evaluation.confusion_matrix(fifty.test, fifty.task).data
    assert (len(set(cells.x)), cells.customdata.sum()) == (50, fifty.test.total)
    figure = evaluation.roc_curve(fifty)
    assert len(figure.data) == style.DISTINCT_CLASSES + 2
    assert "10 of 50 classes" in figure.layout.meta["note"]
    assert decision_surface(fifty, Plane.of(fifty.model, "x", "y")).layout.showlegend is False


def test_the_gains_chart_passes_through_the_stated_gain(textbook):
    line = evaluation.gains_chart(textbook).data[0]
    stated = textbook.ranking.curves[1].recall_in_top(0.1)
    assert np.interp(0.1, line.x, line.y) == pytest.approx(stated, abs=0.01)


def test_the_surface_is_shaded_by_the_answer(plants_run, textbook):
    for run in (plants_run, textbook.with_threshold(0.1)):
        plane = Plane.of(run.model, *run.model.encoder.names[:2])
        bands = decision_surface(run, plane).data[0].z.astype(int).ravel()
        assert bands.tolist() == run.task.decide(plane.chances).tolist()
        assert set(bands) == set(range(len(run.task.classes)))


def test_explanations_are_of_the_class_answered(plants_run):
    model, [row] = plants_run.model, plants_run.values(plants_run.split.test[:1])
    [chances] = model.chances(row[None])
    title = push_bars(model, row, shapley(plants_run, row)).layout.xaxis.title.text
    assert title.endswith(f"{model.classes[chances.argmax()]} →")
    *lines, star = what_if_curve(model, row, 0).data
    assert (tuple(line.name for line in lines), star.y[0]) == (model.classes, chances.max())


def test_a_long_name_and_its_value_get_a_line_each(loans_run):
    model = loans_run.model
    first, *others = model.encoder.inputs
    inputs = (first.model_copy(update={"name": "InternetServiceProvider"}), *others)
    row = np.array(model.encoder.fills)
    renamed = replace(model, encoder=model.encoder.model_copy(update={"inputs": inputs}))
    ticks = push_bars(renamed, row, shapley(loans_run, row)).layout.yaxis.ticktext
    assert f"InternetServiceProvider<br>= {first.text(row[0])}" in ticks
