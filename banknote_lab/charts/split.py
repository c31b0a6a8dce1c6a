"""Which rows train the model and which test it."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from banknote_lab.charts import style
from banknote_lab.runs.splits import Rows, Split
from banknote_lab.runs.splits.parts import class_counts
from banknote_lab.runs.splits.relations import relations_of
from banknote_lab.tables.cells import cell_text
from banknote_lab.tables.dataset import Dataset

_BARS = 30

Bars = tuple[NDArray[Any], list[str], str, str]
"""Each row's bar (-1 for none), the bars' names, the axis's title, and a note."""


def _parts(split: Split) -> list[tuple[str, Rows, dict[str, Any]]]:
    hatched = {"color": style.VIOLET, "pattern": {"shape": "/", "solidity": 0.75}}
    return [("Training", split.train, {"color": style.TEAL}), ("Test", split.test, hatched)]


def class_sizes(dataset: Dataset, split: Split | None) -> go.Figure:
    """A bar for each class, in the parts of the split if there is one."""
    every = np.arange(len(dataset.codes), dtype=np.int32)
    sizes = class_counts(dataset, every)
    parts = _parts(split) if split else [("Rows", every, {"color": style.TEAL})]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": class_counts(dataset, rows),
            "marker": look,
            "hovertemplate": f"{name}: %{{x:,}}<extra></extra>",
        }
        for name, rows, look in parts
    ]
    traces[-1] |= {
        "text": [f"{size:,} ({size / len(every):.1%})" for size in sizes],
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
    }
    names = style.named_ticks([dataset.schema.label.in_words(name) for name in dataset.classes])
    figure = style.figure(
        traces,
        style.axis("Rows", range=[0, 1.45 * sizes.max()]),
        style.axis("", range=[len(sizes) - 0.5, -0.5], **names),
        height=170 + 22 * len(sizes),
        barmode="stack",
    )
    return figure.update_layout(legend_traceorder="normal")


def split_chart(dataset: Dataset, split: Split) -> go.Figure:
    """Bars of rows: one for each group, period or stretch of the file, coloured by their part."""
    if split.kind == "group":
        bar, names, title, note = _by_group(dataset, split)
    elif split.kind == "time":
        bar, names, title, note = _by_time(dataset, split)
    else:
        bar, names, title, note = _by_row(dataset, split)
    traces = [
        {
            "type": "bar",
            "name": f"{name}: {len(rows):,}",
            "y": np.bincount(bar[rows] + 1, minlength=len(names) + 1)[1:],
            "customdata": [style.text(each) for each in names],
            "marker": look,
            "hovertemplate": f"%{{customdata}}<br>{name}: %{{y:,}}<extra></extra>",
        }
        for name, rows, look in _parts(split)
    ]
    ticked = style.spread_over(len(names), 3 if len(names) > 6 else 6)
    if split.kind in ("time", "file"):
        ticked = np.array([0, bar[split.test].min()])
    ticks = {"tickvals": ticked, "ticktext": [style.text(names[each], 16) for each in ticked]}
    figure = style.figure(
        traces,
        style.axis(style.text(title, 60), **ticks),
        style.axis("Rows"),
        height=200,
        note=note,
        barmode="stack",
        bargap=0.15,
    )
    return figure.update_layout(legend_traceorder="normal")


def _by_row(dataset: Dataset, split: Split) -> Bars:
    rows = len(dataset.codes)
    # No bar lies across the start of a test file.
    bar = (np.arange(rows) - (dataset.test_from or 0)) // math.ceil(rows / _BARS)
    bar -= bar[0]
    names = [f"{first + 1:,}" for first in np.unique(bar, return_index=True)[1]]
    title = "The table's rows, then the test file's" if split.kind == "file" else "Row of the table"
    return bar, names, title, ""


def _by_group(dataset: Dataset, split: Split) -> Bars:
    assert split.groups is not None
    _, firsts, group, sizes = np.unique_all(split.groups)
    # Groups of one row would not show that rows stay together.
    drawn = np.flatnonzero((sizes > 1) | (len(sizes) <= _BARS) | (sizes.max() == 1))
    # Picking evenly from the training groups and then the test groups keeps their proportion.
    drawn = drawn[np.argsort(np.isin(firsts[drawn], split.test), kind="stable")]
    drawn = np.sort(drawn[style.spread_over(len(drawn), _BARS)])
    bar = np.full(len(sizes), -1)
    bar[drawn] = np.arange(len(drawn))
    note = f"{len(drawn)} of {len(sizes):,} groups are drawn." if len(drawn) < len(sizes) else ""
    if split.column is None:
        return (
            bar[group],
            [f"row {row + 1:,}" for row in firsts[drawn]],
            "A row and its copies",
            note,
        )
    title = f"One bar for each {split.column}"
    return bar[group], _cells(dataset, split.column, firsts[drawn]), title, note


def _by_time(dataset: Dataset, split: Split) -> Bars:
    assert split.column is not None
    times = relations_of(dataset).times(split.column)[split.resolved["date_order"]]
    dated = np.flatnonzero(times >= 0)
    # No bar lies across the cut.
    periods = (times[dated] - times[split.test].min()) // (times.max() // _BARS + 1)
    bar = np.full(len(times), -1)
    bar[dated] = periods - periods.min()
    in_order = dated[np.argsort(times[dated])]
    firsts = in_order[np.searchsorted(bar[in_order], np.arange(bar.max() + 1))]
    return bar, _cells(dataset, split.column, firsts), split.column, ""


def _cells(dataset: Dataset, column: str, rows: NDArray[Any]) -> list[str]:
    cells = relations_of(dataset).cells(column).iloc[rows]
    return [cell_text(cell).removesuffix(" 00:00:00") for cell in cells]
