"""Charts of how good a model is."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from banknote_lab.analysis.plane import Plane
from banknote_lab.charts import style
from banknote_lab.charts.rows import class_dots, drawn_rows, feature_axis, places, thinning_note
from banknote_lab.charts.style import Trace
from banknote_lab.models.encoding import Values
from banknote_lab.models.metrics import Tally, calibration
from banknote_lab.runs.run import Run

MAX_CURVE_POINTS = 1000
MAX_MARKED = 150
MAX_BARS = 15
SHARE = {"range": [-0.03, 1.03], "tickformat": ".0%", "hoverformat": ".1%"}


def confusion_matrix(tally: Tally, classes: tuple[str, ...]) -> go.Figure:
    counts = np.array(tally.matrix)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    words = (("right", "false alarms"), ("missed", "found"))
    cells = {
        "type": "heatmap",
        # Right answers shade one way and wrong ones the other, each within its true class.
        "z": (np.sqrt(shares) * [[1, -1], [-1, 1]]).tolist(),
        "zmin": -1,
        "zmax": 1,
        "colorscale": style.two_sided(style.ALERT, style.TEAL, 0.4),
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 4,
        "ygap": 4,
    }
    labels = [
        {"x": x, "y": y, "text": f"<b>{count:,}</b><br>{words[y][x]}", "showarrow": False}
        for (y, x), count in np.ndenumerate(counts)
    ]
    ticks = style.named_ticks(classes) | {"showgrid": False}
    return style.figure(
        [cells],
        style.axis("The model said", **ticks),
        style.axis("It really is", autorange="reversed", **ticks),
        height=300,
        annotations=[label | {"font": {"size": 16}} for label in labels],
    )


def _trade_off(
    x: Values, y: Values, now: tuple[float, float], guess: Trace, titles: tuple[str, str]
) -> go.Figure:
    kept = style.spread_over(len(x), MAX_CURVE_POINTS)
    traces = [
        guess | {"hoverinfo": "skip"},
        style.line(x[kept], y[kept], "Model", style.TEAL),
        style.dots([now[0]], [now[1]], "Threshold", color=style.VIOLET, size=13),
    ]
    x_axis, y_axis = (style.axis(title, **SHARE) for title in titles)
    return style.figure(traces, x_axis, y_axis, note=thinning_note(len(kept), len(x), "points"))


def roc_curve(run: Run) -> go.Figure:
    curve, tally = run.ranking.curves[1], run.test.against_the_rest(1)
    guess = style.line([0, 1], [0, 1], "Guessing", style.GREY, "dash")
    now, titles = (tally.false_alarm_rate, tally.recall), ("False-alarm rate", "Recall")
    return _trade_off(curve.false_alarm_rate, curve.recall, now, guess, titles)


def precision_recall_curve(run: Run) -> go.Figure:
    curve, tally = run.ranking.curves[1], run.test.against_the_rest(1)
    guess = style.line([0, 1], [tally.positives / tally.total] * 2, "Guessing", style.GREY, "dash")
    now = tally.recall, tally.precision
    return _trade_off(curve.recall, curve.precision, now, guess, ("Recall", "Precision"))


def calibration_plot(run: Run) -> go.Figure:
    rows, positive = run.split.test, style.text(run.task.worded[1], 24)
    claimed, observed, counts = calibration(run.dataset.codes[rows] == 1, run.chances[rows, 1])
    sizes = 7 + 16 * np.sqrt(counts / counts.max())
    hover = "%{customdata} rows: said %{x}, truly %{y}<extra></extra>"
    traces = [
        style.line([0, 1], [0, 1], "Perfectly calibrated", style.GREY, "dash", hoverinfo="skip"),
        style.dots(claimed, observed, "Test rows", color=style.TEAL, size=sizes, opacity=1)
        | {"customdata": counts, "hovertemplate": hover},
    ]
    x, y = f"Probability given to {positive}", f"Share that is {positive}"
    return style.figure(traces, style.axis(x, **SHARE), style.axis(y, **SHARE))


def ranked_bars(names: list[str], bars: Trace, title: str, note: str, **x: object) -> go.Figure:
    """Horizontal bars, the first at the top."""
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


def surface_trace(plane: Plane, heights: NDArray[Any], **options: object) -> Trace:
    smooth = all(feature.kind == "number" for feature in plane.features)
    return {
        "type": "heatmap",
        "x": plane.x,
        "y": plane.y,
        "z": heights.astype(np.float32),
        "zmin": 0,
        "zmax": 1,
        "zsmooth": "fast" if smooth else False,
        "colorscale": style.two_sided(*style.CLASS_COLOURS, 0.42),
        "showscale": False,
        "hovertemplate": "%{z:.3f}<extra></extra>",
    } | options


def plane_axes(plane: Plane) -> list[dict[str, Any]]:
    axes = []
    for feature, ticks in zip(plane.features, (plane.x, plane.y), strict=True):
        margin = 0.5 * (feature.kind == "category")
        axes.append(
            feature_axis(feature, range=[ticks[0] - margin, ticks[-1] + margin], showgrid=False)
        )
    return axes


def decision_surface(run: Run, plane: Plane) -> go.Figure:
    probability = plane.shaped(plane.model.network.class_probabilities(plane.inputs)[:, 1])
    # The colours change sides at the threshold, wherever it is.
    shade = np.interp(probability, [0, run.task.threshold or 0.5, 1], [0, 0.5, 1])
    hover = "%{customdata:.3f} " + style.text(run.task.worded[1]) + "<extra></extra>"
    traces = [surface_trace(plane, shade, customdata=probability.round(4), hovertemplate=hover)]

    shown = drawn_rows(run.dataset, run.split.test)
    mistaken = run.mistaken_rows
    marked = mistaken[:MAX_MARKED]
    traces += class_dots(run.dataset, np.union1d(shown, marked), plane.features)
    ring = {"symbol": "circle-open", "size": 15, "color": style.ALERT, "line": {"width": 2}}
    x, y = places(run.dataset, marked, plane.features).T
    traces.append(style.dots(x, y, "Misclassified", **ring) | {"hoverinfo": "skip"})

    note = thinning_note(len(shown), len(run.split.test), "test rows")
    if len(marked) < len(mistaken):
        note += f" The {len(marked)} most confident of {len(mistaken):,} mistakes are ringed."
    return style.figure(traces, *plane_axes(plane), height=440, note=note)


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
