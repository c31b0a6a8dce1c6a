from dataclasses import replace

import numpy as np
import pandas as pd

from banknote_lab.analysis.plane import Plane
from banknote_lab.charts import style
from banknote_lab.charts.costs import cost_curves
from banknote_lab.charts.evaluation import decision_surface
from banknote_lab.charts.rows import distribution, table_scatter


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
