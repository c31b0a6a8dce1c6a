"""The decision surface: the model's answer at every point of a plane, under the test rows."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from banknote_lab.analysis.plane import Plane
from banknote_lab.charts import style
from banknote_lab.charts.rows import class_dots, drawn_rows, feature_axis, places, thinning_note
from banknote_lab.charts.style import Trace
from banknote_lab.models.task import Task
from banknote_lab.runs.run import Run

MAX_MARKED = 150
_BAND = 0.9
"""Each class has this much of one step of the colour scale, in which it goes from clear to full."""


def _shading(task: Task, plane: Plane) -> Trace:
    called, size = task.decide(plane.chances), len(task.classes)
    scale = [
        [(code + end) / size, style.faded(style.class_colour(code), opacity)]
        for code in range(size)
        for end, opacity in ((0, 0), (1, 0.34))
    ]
    heights = called + (1 - _BAND) / 2 + _BAND * task.margin(plane.chances)
    names = np.array([style.text(name, 24) for name in task.worded])
    return {
        "type": "heatmap",
        "x": plane.x,
        "y": plane.y,
        "z": plane.shaped(heights).astype(np.float32),
        "zmin": 0,
        "zmax": size,
        # This smooths the colours. "best" would smooth the heights, through other classes' bands.
        "zsmooth": all(feature.kind == "number" for feature in plane.features) and "fast",
        "colorscale": scale,
        "showscale": False,
        "showlegend": False,
        "text": plane.shaped(names[called]).tolist(),
        "customdata": plane.shaped(plane.chances[np.arange(len(called)), called]).astype("f4"),
        "hovertemplate": "%{text}: %{customdata:.1%}<extra></extra>",
    }


def _axes(plane: Plane) -> list[dict[str, Any]]:
    axes = []
    for feature, ticks in zip(plane.features, (plane.x, plane.y), strict=True):
        margin = 0.5 * (feature.kind == "category")
        axes.append(
            feature_axis(feature, range=[ticks[0] - margin, ticks[-1] + margin], showgrid=False)
        )
    return axes


def decision_surface(run: Run, plane: Plane) -> go.Figure:
    shown, mistaken = drawn_rows(run.dataset, run.split.test), run.mistaken_rows
    marked = mistaken[:MAX_MARKED]
    ring = {"symbol": "circle-open", "size": 15, "color": style.ALERT, "line": {"width": 2}}
    x, y = places(run.dataset, marked, plane.features).T
    traces = [
        _shading(run.task, plane),
        *class_dots(run.dataset, np.union1d(shown, marked), plane.features),
        style.dots(x, y, "Misclassified", **ring) | {"hoverinfo": "skip"},
    ]
    note = thinning_note(len(shown), len(run.split.test), "test rows")
    if len(marked) < len(mistaken):
        note += f" The {len(marked)} most confident of {len(mistaken):,} mistakes are ringed."
    return style.figure(traces, *_axes(plane), height=440, note=note)
