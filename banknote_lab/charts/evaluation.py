"""Charts of how good a model is."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from banknote_lab.charts import style
from banknote_lab.charts.style import Trace
from banknote_lab.models.metrics import Curve, Floats, Tally, TwoClassTally, calibration
from banknote_lab.models.task import Task
from banknote_lab.runs.run import Run

CURVE_POINTS = 150
MAX_BARS = 15
MAX_NUMBERED_CLASSES = 12
"""The cells of a larger confusion matrix are too small for their counts on a phone."""
SHARE = {"range": [-0.03, 1.03], "tickformat": ".0%", "hoverformat": ".1%"}


def confusion_matrix(tally: Tally, task: Task) -> go.Figure:
    counts, size = np.array(tally.matrix), len(task.classes)
    # Right answers shade one way and wrong ones the other, each within its true class.
    shades = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    shades *= 2 * np.eye(size) - 1
    numbered, places = size <= MAX_NUMBERED_CLASSES, [f"#{place}" for place in range(size)]
    cells = {
        "type": "heatmap",
        "x": places,
        "y": places,
        "z": shades.astype(np.float32),
        "zmin": -1,
        "zmax": 1,
        "colorscale": _wrong_to_right(0.5 if numbered else 1),
        "showscale": False,
        "customdata": counts,
        "hovertemplate": "%{customdata:,} of %{y}<br>called %{x}<extra></extra>",
        **dict.fromkeys(("xgap", "ygap"), max(12 // size, 1)),
    }
    texts = {
        (places[true], places[called]): text
        for (true, called), count in np.ndenumerate(counts)
        if numbered and (text := _cell_text(count, task.cell_name(true, called), size))
    }
    # A heatmap's own text takes its colour from the cell, as if that were opaque.
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": [called for _, called in texts],
        "y": [true for true, _ in texts],
        "text": list(texts.values()),
        "textfont": {"size": int(np.clip(22 - size, 10, 16))},
        "hoverinfo": "skip",
    }
    # Two names may be clipped alike, so they only stand in for the places.
    names = dict(zip(places, (style.text(name, 14) for name in task.classes), strict=True))
    ticks = {"type": "category", "labelalias": names, "showgrid": False}
    ticks |= {"tickfont": {"size": 12 if numbered else 10}}
    return style.figure(
        [cells, labels],
        style.axis(
            "The model said", range=[-0.5, size - 0.5], dtick=1 if numbered else None, **ticks
        ),
        style.axis("It really is", range=[size - 0.5, -0.5], dtick=1, **ticks),
        height=270 + 15 * size if numbered else max(140 + 12 * size, 450),
        note="" if numbered else "Point at a cell, or tap it, for its count.",
        showlegend=False,
        margin={"l": 48, "r": 8, "t": 28, "b": 48, "pad": 2},
    )


def _wrong_to_right(opacity: float) -> list[tuple[float, str]]:
    """An empty cell is faintly grey, which leads the eye along its row."""
    stops = (
        (0, style.ALERT, opacity),
        (0.499, style.ALERT, 0.1),
        (0.5, style.GREY, 0.09),
        (0.501, style.TEAL, 0.1),
        (1, style.TEAL, opacity),
    )
    return [(place, style.faded(colour, strength)) for place, colour, strength in stops]


def _cell_text(count: int, name: str, classes: int) -> str:
    if name:
        return f"<b>{count:,}</b><br>{name}"
    if count >= 1000 and classes > 5:
        return f"{count / 1000:.0f}k"
    return f"{count:,}" if count else ""


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points at even steps along the line, so that a steep stretch of few rows keeps its shape."""
    if len(x) > CURVE_POINTS:
        way = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
        kept = np.unique(way.searchsorted(np.linspace(0, way[-1], CURVE_POINTS)))
        x, y = x[kept], y[kept]
    return x.astype(np.float32), y.astype(np.float32)


def _trade_off(
    run: Run,
    titles: tuple[str, str],
    along: Callable[[Curve], tuple[Floats, Floats]],
    now: Callable[[TwoClassTally], tuple[float, float]],
    guess: tuple[float, float] = (0, 1),
) -> go.Figure:
    """A line for each class against the rest, with a dot where the model's answers put it."""
    curves = run.ranking.curves
    drawn = sorted(sorted(curves, key=lambda place: curves[place].auc)[: style.DISTINCT_CLASSES])
    lines = [
        style.class_line(*_thinned(*along(curves[place])), run.task.worded[place], place)
        for place in drawn
    ]
    x, y = np.array([now(run.test.against_the_rest(place)) for place in drawn]).T
    dots = style.dots(x, y, "As it answers", size=11, color=list(map(style.class_colour, drawn)))
    guessing = style.line([0, 1], guess, "Guessing", style.GREY, "dash", hoverinfo="skip")
    note = f"The {len(drawn)} of {len(curves)} classes with the lowest AUC are drawn."
    return style.figure(
        [*lines, guessing, dots | {"showlegend": False}],
        *(style.axis(title, **SHARE) for title in titles),
        note=note * (len(drawn) < len(curves)),
    )


def roc_curve(run: Run) -> go.Figure:
    return _trade_off(
        run,
        ("False-alarm rate", "Recall"),
        lambda curve: (curve.false_alarm_rate, curve.recall),
        lambda tally: (tally.false_alarm_rate, tally.recall),
    )


def precision_recall_curve(run: Run) -> go.Figure:
    shares = [curve.found[-1] / curve.called[-1] for curve in run.ranking.curves.values()]
    # Of many classes, guessing is drawn at their average. A longer name would swell the legend.
    return _trade_off(
        run,
        ("Recall", "Precision"),
        lambda curve: (curve.recall, curve.precision),
        lambda tally: (tally.recall, tally.precision),
        (float(np.mean(shares)),) * 2,
    )


def gains_chart(run: Run) -> go.Figure:
    return _trade_off(
        run,
        ("Share of rows checked, likeliest first", "Share found"),
        lambda curve: (curve.share_called, curve.recall),
        lambda tally: ((tally.found + tally.false_alarms) / tally.total, tally.recall),
    )


def calibration_plot(run: Run) -> go.Figure:
    task, chances = run.task, run.chances[run.split.test]
    came_true = run.dataset.codes[run.split.test] == task.quoted_class(chances)
    claimed, observed, counts = calibration(came_true, task.quoted_chance(chances))
    sizes = 7 + 16 * np.sqrt(counts / counts.max())
    hover = "%{customdata} rows: said %{x}, truly %{y}<extra></extra>"
    traces = [
        style.line([0, 1], [0, 1], "Perfectly calibrated", style.GREY, "dash", hoverinfo="skip"),
        style.dots(claimed, observed, "Test rows", color=style.TEAL, size=sizes, opacity=1)
        | {"customdata": counts, "hovertemplate": hover},
    ]
    x, y = f"Probability given to {style.text(task.quoted_name, 24)}", "How often it came true"
    return style.figure(traces, style.axis(x, **SHARE), style.axis(y, **SHARE))


def ranked_bars(names: list[str], bars: Trace, title: str, note: str, **x: object) -> go.Figure:
    """Horizontal bars, the first at the top. A name may have several lines."""
    bars = bars | {"type": "bar", "orientation": "h", "y": list(range(len(names)))}
    return style.figure(
        [bars],
        style.axis(title, zeroline=True, showgrid=True, **x),
        style.axis("", autorange="reversed", **style.named_ticks(names)),
        height=110 + 34 * len(names),
        note=note,
        showlegend=False,
    )


def importance_bars(importance: pd.DataFrame) -> go.Figure:
    top = importance.head(MAX_BARS)
    bars = {
        "x": top["rise"].to_numpy(),
        "error_x": {"array": top["spread"].to_numpy(), "color": style.GREY},
        "marker": {"color": style.TEAL},
        "hovertemplate": "%{x:.4f}<extra></extra>",
    }
    note = f"The first {len(top)} of {len(importance)} features." * (len(top) < len(importance))
    return ranked_bars(top.index.tolist(), bars, "Rise in test cost when shuffled", note)


def fold_scores(scores: pd.DataFrame, measure: str) -> go.Figure:
    """Every fold's score for every model, and their means."""
    models = np.arange(scores.shape[1])
    folds = scores.to_numpy().ravel(), np.tile(models, len(scores))
    mean = {"symbol": "line-ns-open", "size": 22, "line": {"width": 3}}
    return style.figure(
        [
            style.dots(*folds, "One fold", color=style.TEAL, size=9, opacity=0.6),
            style.dots(scores.mean().to_numpy(), models, "Mean", color=style.VIOLET, **mean),
        ],
        style.axis(measure, showgrid=True),
        style.axis("", autorange="reversed", **style.named_ticks(list(scores))),
        height=300,
    )
