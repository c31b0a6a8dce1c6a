"""Charts of why one row got its verdict."""

import numpy as np
import plotly.graph_objects as go

from banknote_lab.analysis.explaining import Shapley, what_if
from banknote_lab.charts import style
from banknote_lab.charts.evaluation import MAX_BARS, SHARE, ranked_bars
from banknote_lab.charts.rows import feature_axis
from banknote_lab.models.encoding import Values
from banknote_lab.models.model import Model


def push_bars(model: Model, row: Values, shapley: Shapley) -> go.Figure:
    order = np.argsort(-np.abs(shapley.pushes), kind="stable")
    shown, rest = order[: MAX_BARS - 3], order[MAX_BARS - 3 :]
    names, pushes = [], shapley.pushes[shown].tolist()
    for index in shown:
        feature = model.encoder.inputs[index]
        value = "missing" if np.isnan(row[index]) else feature.text(row[index])
        names.append(f"{feature.name} = {value}")
    if len(rest):
        names.append(f"the other {len(rest)}")
        pushes.append(shapley.pushes[rest].sum())
    bars = {
        "x": pushes,
        "marker": {"color": [style.CLASS_COLOURS[int(push > 0)] for push in pushes]},
        "hovertemplate": "%{x:+.2%}<extra></extra>",
    }
    negative, positive = (style.text(name, 20) for name in model.task.worded)
    reach = 1.08 * max(*map(abs, pushes), 0.01)
    title = f"← {negative}  ·  {positive} →"
    return ranked_bars(names, bars, title, "", tickformat=".0%", range=[-reach, reach])


def what_if_curve(model: Model, row: Values, index: int) -> go.Figure:
    feature, colour = model.encoder.inputs[index], style.CLASS_COLOURS[1]
    tried, chances = what_if(model, row, index)
    probability = chances[:, 1]
    if feature.kind == "number":
        trace = style.line(tried, probability, "If it changed", colour)
        ends = tried[[0, -1]]
    else:
        look = {"color": style.faded(colour, 0.7)}
        trace = {
            "type": "bar",
            "x": tried,
            "y": probability,
            "name": "If it changed",
            "marker": look,
        }
        ends = tried[[0, -1]] + [-0.5, 0.5]
    now = feature.fill if np.isnan(row[index]) else row[index]
    star = {"color": style.ALERT, "symbol": "star", "size": 16}
    return style.figure(
        [
            trace,
            style.line(ends, [model.threshold] * 2, "Threshold", style.GREY, "dash"),
            style.dots([now], model.chances(row[None])[:, 1], "This one", **star),
        ],
        feature_axis(feature),
        style.axis(f"Probability of {style.text(model.task.worded[1], 24)}", **SHARE),
        height=340,
    )
