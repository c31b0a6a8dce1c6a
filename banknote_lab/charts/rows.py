"""Charts of a table's rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from banknote_lab.charts import style
from banknote_lab.charts.style import Trace
from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.inputs import CategoryInput, Input
from banknote_lab.runs.splits import Rows, sample_rows
from banknote_lab.tables.dataset import Dataset

BINS = 40
FEW_VALUES = 10


def best_to_plot(dataset: Dataset, names: Sequence[str]) -> list[str]:
    """Features with many values first: the others only draw a few stripes."""
    distinct = dataset.features.head(1000).nunique()
    return sorted(names, key=lambda name: distinct[name] <= FEW_VALUES)


def feature_axis(feature: Input, **options: Any) -> dict[str, Any]:
    if isinstance(feature, CategoryInput):
        options |= style.named_ticks([feature.text(code) for code in range(feature.width)])
    return style.axis(style.text(feature.name), **options)


def places(dataset: Dataset, rows: Rows, features: list[Input]) -> Values:
    """Where rows stand on these features' axes. Rows that share a category are spread a little."""
    values = np.column_stack(
        [each.values(dataset.features[each.name].iloc[rows]) for each in features]
    )
    for index, feature in enumerate(features):
        if isinstance(feature, CategoryInput):
            values[:, index] += 0.6 * (rows * (0.618034, 0.414214)[index] % 1 - 0.5)
    return values


def class_dots(dataset: Dataset, rows: Rows, features: list[Input], size: int = 6) -> list[Trace]:
    traces = []
    for side, name in enumerate(map(dataset.schema.label.in_words, dataset.classes)):
        own = rows[dataset.codes[rows] == side]
        x, y = places(dataset, own, features).T
        look = {
            "color": style.faded(style.class_colour(side), 0.8),
            "symbol": style.class_symbol(side),
        }
        hover = {"customdata": own + 1, "hovertemplate": "row %{customdata}: %{x:.6~r}, %{y:.6~r}"}
        traces.append(style.dots(x, y, style.text(name), size=size, **look) | hover)
    return traces


def drawn_rows(dataset: Dataset, rows: Rows) -> Rows:
    if len(rows) <= style.MAX_POINTS:
        return rows
    return sample_rows(rows, dataset.codes, style.SAMPLE_POINTS)


def thinning_note(shown: int, total: int, what: str = "rows") -> str:
    return f"A sample of {shown:,} of the {total:,} {what} is drawn." if shown < total else ""


def scatter(
    dataset: Dataset, rows: Rows, features: list[Input], marked: Values | None = None
) -> go.Figure:
    """`marked` is one more point, to be picked out among the others."""
    shown = drawn_rows(dataset, rows)
    traces = class_dots(dataset, shown, features)
    if marked is not None:
        look = {"symbol": "star", "size": 20, "line": {"color": "white", "width": 1.5}}
        traces.append(style.dots(marked[:1], marked[1:], "This one", color=style.ALERT, **look))
    x, y = (feature_axis(feature) for feature in features)
    return style.figure(traces, x, y, height=420, note=thinning_note(len(shown), len(rows)))


def table_scatter(dataset: Dataset, pair: Sequence[str], test: Rows | None = None) -> go.Figure:
    """With `test`, those rows get a ring."""
    rows = np.arange(len(dataset.features), dtype=np.int32)
    shown = drawn_rows(dataset, rows)
    features = list(Encoder.learn(dataset.features[list(pair)], shown, "none").inputs)
    chart = scatter(dataset, rows, features)
    if test is not None:
        x, y = places(dataset, shown[np.isin(shown, test)], features).T
        look = {"symbol": "circle-open", "size": 11, "color": style.GREY, "line": {"width": 1.5}}
        chart.add_trace(style.dots(x, y, "Test rows", **look) | {"hoverinfo": "skip"})
    return chart


def distribution(dataset: Dataset, name: str) -> go.Figure:
    column = dataset.features[name]
    if isinstance(column.dtype, pd.CategoricalDtype):
        feature = CategoryInput.learn(name, column)
        values = feature.values(column)
        bins, span = feature.width, (-0.5, feature.width - 0.5)
        x_axis, mode = feature_axis(feature), "group"
    else:
        values = column.to_numpy()
        bins, span = BINS, (float(column.min()), float(column.max()))
        x_axis, mode = style.axis(style.text(name)), "overlay"
    traces = []
    for side, label in enumerate(map(dataset.schema.label.in_words, dataset.classes)):
        counts, edges = np.histogram(values[dataset.codes == side], bins, span)
        look = {"color": style.class_colour(side), "opacity": 0.7}
        middles = (edges[:-1] + edges[1:]) / 2
        traces.append(
            {"type": "bar", "x": middles, "y": counts, "name": style.text(label), "marker": look}
        )
    gaps = int(np.isnan(values).sum())
    note = f"{gaps:,} missing values are not drawn." if gaps else ""
    return style.figure(traces, x_axis, style.axis("Rows"), note=note, barmode=mode, bargap=0.06)
