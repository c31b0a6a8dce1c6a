"""Charts of why one row got its verdict."""

import numpy as np
import plotly.graph_objects as go

from banknote_lab.analysis.explaining import Shapley, explained_class, what_if
from banknote_lab.charts import style
from banknote_lab.charts.evaluation import SHARE, ranked_bars
from banknote_lab.charts.rows import feature_axis
from banknote_lab.models.encoding import Values
from banknote_lab.models.model import Model

MAX_PUSHES = 8
MAX_ON_ONE_LINE = 20
WHAT_IF_CLASSES = 4


def push_bars(model: Model, row: Values, shapley: Shapley) -> go.Figure:
    order = np.argsort(-np.abs(shapley.pushes), kind="stable")
    shown, rest = order[:MAX_PUSHES], order[MAX_PUSHES:]
    names, pushes = [], shapley.pushes[shown].tolist()
    for index in shown:
        feature = model.encoder.inputs[index]
        value = "missing" if np.isnan(row[index]) else feature.text(row[index])
        gap = " " if len(feature.name + value) <= MAX_ON_ONE_LINE else "\n"
        names.append(f"{feature.name}{gap}= {value}")
    if len(rest):
        names.append(f"the other {len(rest)}")
        pushes.append(shapley.pushes[rest].sum())
    task, place = model.task, explained_class(model, row)
    rival = task.rival(place)
    colours = (
        style.GREY if rival is None else style.class_colour(rival),
        style.class_colour(place),
    )
    bars = {
        "x": pushes,
        "marker": {"color": [colours[int(push > 0)] for push in pushes]},
        "hovertemplate": "%{x:+.2%}<extra></extra>",
    }
    away = "another" if rival is None else style.text(task.worded[rival], 20)
    reach = 1.08 * max(*map(abs, pushes), 0.01)
    title = f"← {away}  ·  {style.text(task.worded[place], 20)} →"
    return ranked_bars(names, bars, title, "", tickformat=".0%", range=[-reach, reach])


def what_if_curve(model: Model, row: Values, index: int) -> go.Figure:
    """The probability of each class that comes into question as one feature varies."""
    feature, task = model.encoder.inputs[index], model.task
    (tried, chances), own = what_if(model, row, index), model.chances(row[None])
    quoted = task.quoted_class(own)[0]
    ranked = sorted(task.sought, key=lambda place: (place != quoted, -chances[:, place].max()))
    drawn, traces = sorted(ranked[:WHAT_IF_CLASSES]), []
    for place in drawn:
        if feature.kind == "number":
            traces.append(style.class_line(tried, chances[:, place], task.worded[place], place))
        else:
            bars = {"type": "bar", "x": tried, "y": chances[:, place]}
            look = {"color": style.faded(style.class_colour(place), 0.8)}
            traces.append(bars | {"name": style.text(task.worded[place], 24), "marker": look})
    if task.threshold is not None:
        ends = tried[[0, -1]] + np.array([-0.5, 0.5]) * (feature.kind == "category")
        traces.append(style.line(ends, [task.threshold] * 2, "Threshold", style.GREY, "dash"))
    now = feature.fill if np.isnan(row[index]) else row[index]
    star = {"color": style.ALERT, "symbol": "star", "size": 16}
    note = f"The {len(drawn)} likeliest of the {len(ranked)} classes are drawn."
    return style.figure(
        [*traces, style.dots([now], task.quoted_chance(own), "This one", **star)],
        feature_axis(feature),
        style.axis("Probability", **SHARE),
        height=340,
        note=note * (len(drawn) < len(ranked)),
    )
