"""Which rows train the model and which test it."""

from html import escape
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from banknote_lab.charts import style
from banknote_lab.runs.separate_test import row_name
from banknote_lab.runs.splits import Rows, Split
from banknote_lab.runs.splits.parts import class_counts
from banknote_lab.runs.splits.relations import relations_of
from banknote_lab.tables.cells import cell_text
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.phrases import clip, quote

_BARS, _HEIGHT = 40, 72

_TRAINING = style.TEAL
_TEST = f"repeating-linear-gradient(135deg,{style.VIOLET} 0 4px,{style.VIOLET}70 4px 6px)"

Bars = tuple[NDArray[Any], list[str], str, str]
"""Each row's bar (-1 for none), the bars' names, what a bar stands for, and a note."""


class SplitBars(NamedTuple):
    names: list[str]
    train: NDArray[np.intp]
    test: NDArray[np.intp]
    """The rows that each bar holds of each part."""
    caption: str


def class_sizes(dataset: Dataset, split: Split | None) -> go.Figure:
    """A bar for each class, in the parts of the split if there is one."""
    every = np.arange(len(dataset.codes), dtype=np.int32)
    sizes = class_counts(dataset, every)
    plain = {"color": style.TEAL}
    hatched = {"color": style.VIOLET, "pattern": {"shape": "/", "solidity": 0.75}}
    parts: list[tuple[str, Rows, dict[str, Any]]] = [("Rows", every, plain)]
    if split:
        parts = [("Training", split.train, plain), ("Test", split.test, hatched)]
    traces: list[style.Trace] = [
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


def split_bars(dataset: Dataset, split: Split) -> SplitBars:
    """One bar for each group, period or stretch of the file."""
    if split.kind == "group":
        bar, names, title, note = _by_group(dataset, split)
    elif split.kind == "time":
        bar, names, title, note = _by_time(dataset, split)
    else:
        bar, names, title, note = _by_row(dataset, split)
    train, test = (
        np.bincount(bar[rows] + 1, minlength=len(names) + 1)[1:]
        for rows in (split.train, split.test)
    )
    return SplitBars(names, train, test, f"{title}. {note}".strip())


def split_picture(dataset: Dataset, split: Split) -> str:
    """As HTML. A second Plotly chart would make its page nearly half as slow again."""

    def block(background: str, size: str) -> str:
        return f'<div style="background:{background};{size}"></div>'

    def row(parts: list[str], look: str) -> str:
        return f'<div style="display:flex;{look}">{"".join(parts)}</div>'

    bars = split_bars(dataset, split)
    tallest, key = (bars.train + bars.test).max(), "width:.75rem;height:.75rem"
    drawn = [
        f'<div title="{escape(name)}: {train:,} training, {test:,} test" style="flex:1">'
        + block(_TEST, f"height:{_HEIGHT * test / tallest:.1f}px")
        + block(_TRAINING, f"height:{_HEIGHT * train / tallest:.1f}px")
        + "</div>"
        for name, train, test in zip(bars.names, bars.train, bars.test, strict=True)
    ]
    legend = [block(_TRAINING, key), f"Training: {len(split.train):,}&emsp;"]
    legend += [block(_TEST, key), f"Test: {len(split.test):,}"]
    return (
        '<figure id="split" style="margin:0;font-size:.875rem">'
        + row(legend, "gap:.4rem;align-items:center")
        + row(drawn, "gap:2px;align-items:end;margin:.5rem 0")
        + f'<figcaption style="opacity:.65">{escape(bars.caption)}</figcaption></figure>'
    )


def _by_row(dataset: Dataset, split: Split) -> Bars:
    rows = len(dataset.codes)
    # No bar lies across the start of a test file.
    stretch = (np.arange(rows) - (dataset.test_from or 0)) * _BARS // rows
    _, firsts, bar, _ = np.unique_all(stretch)
    names = [f"{row_name(dataset, first)} onwards" for first in firsts]
    title = "The table's rows, in order" + ", and then the test file's" * (split.kind == "file")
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
            [row_name(dataset, row) for row in firsts[drawn]],
            "One bar for each row and its copies",
            note,
        )
    title = f"One bar for each {quote(split.column)}"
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
    first, last = map(clip, _cells(dataset, split.column, in_order[[0, -1]]))
    title = f"The rows by {quote(split.column)}, from {first} to {last}"
    return bar, _cells(dataset, split.column, firsts), title, ""


def _cells(dataset: Dataset, column: str, rows: NDArray[Any]) -> list[str]:
    cells = relations_of(dataset).cells(column).iloc[rows]
    return [cell_text(cell).removesuffix(" 00:00:00") for cell in cells]
