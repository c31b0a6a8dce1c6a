"""Charts of a table's rows."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from banknote_lab.charts import style
from banknote_lab.charts.style import Trace
from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.inputs import CategoryInput, Input
from banknote_lab.runs.separate_test import row_numbers
from banknote_lab.runs.splits import Rows, sample_rows
from banknote_lab.tables.dataset import Dataset

BINS = 40
FEW_VALUES = 10
MOST_SERIES, MOST_OVERLAID = len(style.CLASS_COLOURS), 3
PALE = "#b9bec4"


def best_to_plot(dataset: Dataset, names: Sequence[str]) -> list[str]:
    """The two that part the classes best come first, unless they would only draw a few stripes."""
    step = len(dataset.codes) // 1000 + 1
    sample, codes = dataset.features.iloc[::step][list(names)], dataset.codes[::step]
    ranks = sample.select_dtypes("number").rank(pct=True)
    parting = ranks.groupby(codes).transform("mean").var().fillna(0)
    few = sample.nunique() <= FEW_VALUES
    best = sorted(names, key=lambda name: (few[name], -parting.get(name, 0)))[:2]
    return sorted(names, key=lambda name: (name not in best, few[name]))


def feature_axis(feature: Input, **options: Any) -> dict[str, Any]:
    if isinstance(feature, CategoryInput):
        options |= style.named_ticks([feature.text(code) for code in range(feature.width)])
    return style.axis(style.text(feature.name), **options)


def places(
    dataset: Dataset, rows: Rows, features: list[Input], coarse: Container[str] = ()
) -> Values:
    """Where rows stand on these axes. Categories and `coarse` numbers are spread a little."""
    values = np.column_stack(
        [each.values(dataset.features[each.name].iloc[rows]) for each in features]
    )
    for index, feature in enumerate(features):
        if isinstance(feature, CategoryInput) or feature.name in coarse:
            values[:, index] += 0.6 * (rows * (0.618034, 0.414214)[index] % 1 - 0.5)
    return values


class Series(NamedTuple):
    """The rows that are drawn alike."""

    name: str
    codes: Sequence[int]
    colour: str
    symbol: str


def _each_class(dataset: Dataset) -> list[Series]:
    names = map(dataset.schema.label.in_words, dataset.classes)
    return [
        Series(style.text(name), [code], style.class_colour(code), style.class_symbol(code))
        for code, name in enumerate(names)
    ]


def _largest_classes(dataset: Dataset) -> list[Series]:
    """Where there are more than colours can tell apart, the smaller ones are drawn as one."""
    series = _each_class(dataset)
    if len(series) <= MOST_SERIES:
        return series
    by_size = np.argsort(-np.bincount(dataset.codes), kind="stable").tolist()
    largest, rest = sorted(by_size[: MOST_SERIES - 2]), by_size[MOST_SERIES - 2 :]
    return [
        Series(f"{len(rest)} other classes", rest, PALE, "circle"),
        *(
            look._replace(name=series[code].name, codes=[code])
            for look, code in zip(series, largest, strict=False)
        ),
    ]


def _dots(
    dataset: Dataset, rows: Rows, features: list[Input], series: Series, coarse: Container[str] = ()
) -> Trace:
    own = rows[np.isin(dataset.codes[rows], series.codes)]
    x, y = places(dataset, own, features, coarse).T
    across, up = (".0f" if feature.name in coarse else ".6~r" for feature in features)
    look = {"color": style.faded(series.colour, 0.8), "symbol": series.symbol, "size": 6}
    return style.dots(x, y, series.name, **look) | {
        "customdata": row_numbers(dataset, own),
        "hovertemplate": f"row %{{customdata}}: %{{x:{across}}}, %{{y:{up}}}",
    }


def class_dots(dataset: Dataset, rows: Rows, features: list[Input]) -> list[Trace]:
    return [_dots(dataset, rows, features, series) for series in _each_class(dataset)]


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
    shown = sample_rows(rows, dataset.codes, style.SAMPLE_POINTS)
    features = list(Encoder.learn(dataset.features[list(pair)], shown, "none").inputs)
    numbers = dataset.features.iloc[shown][list(pair)].select_dtypes("number")
    coarse = [str(name) for name in numbers if _few_and_whole(numbers[name].dropna().to_numpy())]
    traces = [_dots(dataset, shown, features, each, coarse) for each in _largest_classes(dataset)]
    if test is not None:
        x, y = places(dataset, shown[np.isin(shown, test)], features, coarse).T
        look = {"symbol": "circle-open", "size": 12, "color": style.GREY, "line": {"width": 1.5}}
        traces.append(style.dots(x, y, "Test rows", **look) | {"hoverinfo": "skip"})
    across, up = map(feature_axis, features)
    note = thinning_note(len(shown), len(rows)) + " Whole numbers are spread a little." * any(
        coarse
    )
    return style.figure(traces, across, up, height=420, note=note.strip())


def _few_and_whole(values: Values) -> bool:
    return bool(len(values) and np.ptp(values) <= 2 * BINS and not (values % 1).any())


def distribution(dataset: Dataset, name: str) -> go.Figure:
    """A few classes are overlaid, and more are stacked."""
    column, classes = dataset.features[name], _largest_classes(dataset)
    stacked = len(classes) > MOST_OVERLAID
    if is_category := isinstance(column.dtype, pd.CategoricalDtype):
        feature = CategoryInput.learn(name, column)
        values, x_axis = feature.values(column), feature_axis(feature)
        edges = np.arange(feature.width + 1) - 0.5
    else:
        values, x_axis = column.to_numpy(), style.axis(style.text(name))
        edges = _edges(values[~np.isnan(values)])
    traces = []
    for series in classes:
        counts, _ = np.histogram(values[np.isin(dataset.codes, series.codes)], edges)
        if is_category:
            traces.append({"type": "bar", "y": counts, "marker": {"color": series.colour}})
        else:
            traces.append(_steps(edges, counts, series.colour, stacked))
        traces[-1]["name"] = series.name
    gaps = int(np.isnan(values).sum())
    notes = ["The classes are stacked."] * stacked
    notes += [f"{gaps:,} missing values are not drawn."] * (gaps > 0)
    mode = "stack" if stacked else "group"
    figure = style.figure(traces, x_axis, style.axis("Rows"), note=" ".join(notes), barmode=mode)
    return figure.update_layout(legend_traceorder="normal")


def _edges(values: Values) -> Values:
    """A few whole numbers get a bin each, or some bins would stand empty between them."""
    if _few_and_whole(values):
        return values.min() - 0.5 + np.arange(np.ptp(values) + 2)
    return np.histogram_bin_edges(values, BINS)


def _steps(edges: Any, counts: Any, colour: str, stacked: bool) -> Trace:
    """A histogram as one outline, which draws far sooner than its bars would."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": edges,
        "y": np.append(counts, 0),
        "line": {"shape": "hv", "color": colour, "width": 0 if stacked else 1.5},
        "fillcolor": style.faded(colour, 0.85 if stacked else 0.35),
        "hovertemplate": "from %{x:.4~r}: %{y:,}",
    } | ({"stackgroup": "classes"} if stacked else {"fill": "tozeroy"})
