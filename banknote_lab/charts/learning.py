"""Training replayed in the browser, and what single units make of the plane."""

import base64
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from banknote_lab.analysis.plane import GRID, Plane
from banknote_lab.charts import style
from banknote_lab.charts.costs import curve
from banknote_lab.charts.diagram import Diagram
from banknote_lab.charts.evaluation import plane_axes, surface_trace
from banknote_lab.charts.rows import class_dots, thinning_note
from banknote_lab.models.encoding import Values
from banknote_lab.runs.run import Run

REPLAY_POINTS = 200
REPLAY_CURVE_POINTS = 300
GALLERY_COLUMNS = 3
GALLERY_GUTTER = 8

NETWORK_PANEL = {"xaxis": "x2", "yaxis": "y2"}
COST_PANEL = {"xaxis": "x3", "yaxis": "y3", "showlegend": False}
UNIT_COLOURS = style.two_sided(style.VIOLET, style.TEAL, 0.7)


class Animation(go.Figure):
    """Carries its frames as plain data: Plotly is slow to check and copy them."""

    def __init__(self, still: go.Figure, frames: list[dict[str, Any]]) -> None:
        super().__init__(still)
        self._plain_frames = frames

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"frames": self._plain_frames}


def _packed(array: NDArray[Any]) -> dict[str, str]:
    """Plotly's binary form of an array."""
    packed = {"dtype": array.dtype.str[1:], "bdata": base64.b64encode(array.tobytes()).decode()}
    return packed | {"shape": ", ".join(map(str, array.shape))}


def _centred(outputs: Values, reach: float) -> Values:
    """A unit's outputs on a colour scale from 0 to 1, with zero in the middle."""
    return (0.5 + outputs / (2 * (reach or 1))).clip(0, 1)


def _controls(epochs: list[int]) -> dict[str, Any]:
    def go_to(frames: list[str | None] | None, milliseconds: int) -> dict[str, Any]:
        timing = {"frame": {"duration": milliseconds, "redraw": True}, "mode": "immediate"}
        return {"method": "animate", "args": [frames, timing | {"transition": {"duration": 0}}]}

    buttons = {
        "type": "buttons",
        "direction": "right",
        "buttons": [{"label": "Play"} | go_to(None, 180), {"label": "Pause"} | go_to([None], 0)],
        "showactive": False,
        # Plotly lightens a hovered button whatever the theme, so its text must stay dark.
        "bgcolor": "#d7efeb",
        "bordercolor": style.TEAL,
        "font": {"color": "#0b3b35"},
    }
    slider = {
        "steps": [{"label": f"{epoch:,}"} | go_to([str(epoch)], 0) for epoch in epochs],
        "active": len(epochs) - 1,
        "currentvalue": {"prefix": "Epoch ", "xanchor": "right", "font": {"color": style.TEAL}},
        "bgcolor": style.TEAL,
        "activebgcolor": style.TEAL,
        "borderwidth": 0,
        "ticklen": 0,
        "minorticklen": 0,
        "font": {"color": "rgba(0,0,0,0)"},  # Thirty tick labels would only crowd each other.
    }
    top = {"x": 0, "xanchor": "left", "y": 1, "yanchor": "bottom"}
    return {
        "updatemenus": [buttons | top | {"pad": {"b": 56}}],
        "sliders": [slider | top | {"pad": {"b": 6}}],
    }


def replay(run: Run, plane: Plane | None, unit: int | None) -> go.Figure:
    """The weights, a marker on the cost curve and the surface, at each snapshot."""
    diagram, epochs = Diagram.of(run.model), [epoch for epoch, _ in run.snapshots]
    links = [diagram.links(network) for _, network in run.snapshots]
    markers = [{"x": [epoch], "y": [float(run.train_costs[epoch])]} for epoch in epochs]
    frames: list[list[dict[str, Any]]] = [
        [*({"x": _packed(link["x"]), "y": _packed(link["y"])} for link in drawn), marker]
        for drawn, marker in zip(links, markers, strict=True)
    ]
    # The traces that move come first, in the order of a frame's.
    traces = [link | NETWORK_PANEL for link in links[-1]]
    traces.append(
        style.dots([], [], "", color=style.ALERT, size=12)
        | markers[-1]
        | COST_PANEL
        | {"cliponaxis": False}
    )
    notes = [
        "Large layers show their strongest nodes." * diagram.is_summary,
        "The cost curve is thinned." * (run.epochs >= REPLAY_CURVE_POINTS),
    ]
    hidden: dict[str, Any] = {"visible": False}
    x_axis, y_axis = plane_axes(plane) if plane else (hidden, hidden)
    if plane:
        surfaces = np.array(plane.over_training(run, unit))
        look: dict[str, Any] = {"zmax": 254, "hoverinfo": "skip", "hovertemplate": None}
        if unit is not None:
            surfaces = _centred(surfaces, np.abs(surfaces[-1]).max())
            look["colorscale"] = UNIT_COLOURS
        shades = (np.nan_to_num(surfaces, nan=0.5) * 254).round().astype(np.uint8)
        traces.append(surface_trace(plane, shades[-1], **look))
        for frame, shade in zip(frames, shades, strict=True):
            frame.append({"z": _packed(shade)})
        shown = run.sample(run.split.train, REPLAY_POINTS)
        traces += class_dots(run.dataset, shown, plane.features, size=5)
        notes.append(thinning_note(len(shown), len(run.split.train), "training rows"))
    traces.append(diagram.nodes() | NETWORK_PANEL)
    traces.append(curve(run.train_costs, REPLAY_CURVE_POINTS, "Cost", style.TEAL) | COST_PANEL)

    across, up = diagram.axes()
    still = style.figure(
        traces,
        x_axis,
        y_axis | {"domain": [0.63, 1]},
        height=680,
        note=" ".join(filter(None, notes)),
        xaxis2=across | {"anchor": "y2"},
        yaxis2=up | {"domain": [0.22, 0.52 if plane else 1], "anchor": "x2"},
        xaxis3=style.axis("Epoch", anchor="y3", range=[-0.02 * run.epochs, 1.02 * run.epochs]),
        yaxis3=style.axis("Cost", domain=[0, 0.12], anchor="x3", rangemode="tozero"),
        margin={"l": 60, "r": 16, "t": 104, "b": 56, "pad": 2},
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
        | {"bgcolor": "rgba(0,0,0,0)"},
        **_controls(epochs),
    )
    named = zip(epochs, frames, strict=True)
    return Animation(still, [{"name": str(epoch), "data": frame} for epoch, frame in named])


def unit_gallery(plane: Plane, units: list[int]) -> go.Figure:
    """What each of these first-layer units puts out. One mosaic draws faster than many panels."""
    outputs = plane.model.network.first_layer(plane.inputs)
    rows, pitch = -(-len(units) // GALLERY_COLUMNS), GRID + GALLERY_GUTTER
    mosaic = np.full((rows * pitch, GALLERY_COLUMNS * pitch - GALLERY_GUTTER), 0.5, np.float32)
    # An axis of categories has fewer cells than a tile, so they are stretched to fill it.
    cells = np.ix_(*(np.arange(GRID) * len(ticks) // GRID for ticks in (plane.y, plane.x)))
    titles, frames = [], []
    for place, unit in enumerate(units):
        x, y = place % GALLERY_COLUMNS * pitch, (rows - 1 - place // GALLERY_COLUMNS) * pitch
        heights = plane.shaped(outputs[:, unit])[cells]
        mosaic[y : y + GRID, x : x + GRID] = _centred(heights, np.abs(heights).max())
        titles.append((x + GRID / 2, y + GRID + GALLERY_GUTTER / 3, f"Unit {unit + 1}"))
        corners = [(0, 0), (GRID, 0), (GRID, GRID), (0, GRID), (0, 0), (np.nan, np.nan)]
        frames.append(np.add(corners, (x - 0.5, y - 0.5)))
    across, up, names = zip(*titles, strict=True)
    outline = np.vstack(frames)
    traces = [
        surface_trace(plane, mosaic, x=None, y=None, colorscale=UNIT_COLOURS, zsmooth="fast"),
        style.line(outline[:, 0], outline[:, 1], "", style.faded(style.GREY, 0.4)),
        {"type": "scatter", "mode": "text", "x": across, "y": up, "text": names},
    ]
    bare = {"showticklabels": False, "showgrid": False, "constrain": "domain"}
    x_name, y_name = (f"{style.text(feature.name)}, in each square" for feature in plane.features)
    return style.figure(
        traces,
        style.axis(x_name, range=[-1, mosaic.shape[1]], **bare),
        style.axis(y_name, range=[-1, mosaic.shape[0]], scaleanchor="x", **bare),
        height=60 + 170 * rows,
        margin={"l": 30, "r": 4, "t": 4, "b": 36, "pad": 0},
        showlegend=False,
        hovermode=False,
    )
