"""Cost curves."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from banknote_lab.charts import style
from banknote_lab.charts.style import Trace
from banknote_lab.models.encoding import Values
from banknote_lab.runs.run import Run

MAX_CURVE_POINTS = 3000
"""For all the curves of one chart together."""
SMALLEST_COST = 1e-12
FEW_EPOCHS = 10

Costs = Sequence[float] | Values


def curve(costs: Costs, limit: int, name: str, colour: str, dash: str = "solid") -> Trace:
    epochs = style.spread_over(len(costs), limit)
    shown = np.array([costs[epoch] for epoch in epochs], dtype=float)
    shown[~np.isfinite(shown)] = np.nan
    return style.line(epochs.astype(np.int32), shown, name, colour, dash, hovertemplate="%{y:.6f}")


def _chart(
    curves: list[tuple[Costs, str, str, str]],
    cost_title: str,
    log: bool,
    span: tuple[float, float] | None = None,
) -> go.Figure:
    limit = MAX_CURVE_POINTS // max(len(curves), 1)
    notes = [f"Long curves are thinned to {limit:,} points."]
    notes *= any(len(costs) > limit for costs, *_ in curves)
    cost_axis = style.axis(cost_title, type="log" if log else "linear", rangemode="tozero")
    few = all(len(costs) <= FEW_EPOCHS for costs, *_ in curves)  # Or half epochs would get ticks.
    if span:
        cost_axis["range"] = np.log10(span).tolist() if log else [0, span[1]]
        notes.append("The axis fits the runs that worked, so a curve leaves it at the top.")
    return style.figure(
        [curve(costs, limit, *look) for costs, *look in curves],
        style.axis("Epoch", rangemode="tozero", dtick=1 if few else None),
        cost_axis,
        note=" ".join(notes),
        hovermode="x unified",
        showlegend=True,
    )


def cost_curves(train: Costs, test: Costs, log: bool = False) -> go.Figure:
    curves = [
        (train, "Training rows", style.TEAL, "solid"),
        (test, "Test rows", style.VIOLET, "dot"),
    ]
    return _chart(curves, "Cost (cross-entropy)", log)


def _span_of_working(working: list[Values], every: list[Values]) -> tuple[float, float] | None:
    """From where the working runs start to where they end. None if all curves about fit that."""
    if not working:
        return None
    top = max(max(costs[0], costs[-1]) for costs in working)
    if all((costs <= 2 * top).all() for costs in every):
        return None
    return 0.8 * max(min(costs.min() for costs in working), SMALLEST_COST), 1.2 * top


def overlaid_costs(named: Mapping[str, Run], rows: str, log: bool) -> go.Figure:
    costs = {
        name: run.train_costs if rows == "training" else run.test_costs
        for name, run in named.items()
    }
    working = [costs[name] for name, run in named.items() if not run.diverged]
    colours = cycle(style.SERIES_COLOURS)
    curves: list[tuple[Costs, str, str, str]] = [
        (costs[name], style.text(name), next(colours), "dot" if run.diverged else "solid")
        for name, run in named.items()
    ]
    span = _span_of_working(working, list(costs.values()))
    return _chart(curves, f"Cost on the {rows} rows", log, span)
