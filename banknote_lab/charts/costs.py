"""Cost curves."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from banknote_lab.charts import style
from banknote_lab.charts.style import Trace
from banknote_lab.models.encoding import Values

MAX_CURVE_POINTS = 3000
"""For all the curves of one chart together."""

Costs = Sequence[float] | Values


def curve(costs: Costs, limit: int, name: str, colour: str, dash: str = "solid") -> Trace:
    epochs = style.spread_over(len(costs), limit)
    shown = np.array([costs[epoch] for epoch in epochs], dtype=float)
    shown[~np.isfinite(shown)] = np.nan
    return style.line(epochs.astype(np.int32), shown, name, colour, dash, hovertemplate="%{y:.6f}")


def _chart(curves: list[tuple[Costs, str, str, str]], cost_title: str, log: bool) -> go.Figure:
    limit = MAX_CURVE_POINTS // max(len(curves), 1)
    thinned = any(len(costs) > limit for costs, *_ in curves)
    return style.figure(
        [curve(costs, limit, *look) for costs, *look in curves],
        style.axis("Epoch", rangemode="tozero"),
        style.axis(cost_title, type="log" if log else "linear", rangemode="tozero"),
        note=f"Long curves are thinned to {limit:,} points." if thinned else "",
        hovermode="x unified",
        showlegend=True,
    )


def cost_curves(train: Costs, test: Costs, log: bool = False) -> go.Figure:
    curves = [
        (train, "Training rows", style.TEAL, "solid"),
        (test, "Test rows", style.VIOLET, "dot"),
    ]
    return _chart(curves, "Cost (cross-entropy)", log)


def overlaid_costs(named: Mapping[str, Costs], rows: str, log: bool) -> go.Figure:
    colours = cycle(style.SERIES_COLOURS)
    curves = [(costs, style.text(name), next(colours), "solid") for name, costs in named.items()]
    return _chart(curves, f"Cost on the {rows} rows", log)
