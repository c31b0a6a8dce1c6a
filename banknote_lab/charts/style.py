"""One palette and one frame for every chart. The colours hold on light and dark backgrounds."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

Trace = dict[str, Any]

# Any two stay apart under each kind of colour blindness, blue and orange by far the most.
CLASS_COLOURS = (
    *("#2b83d6", "#e8810c", "#84c090", "#d8486c", "#4848b4"),
    *("#e490fc", "#607800", "#9c1878", "#a890b4", "#6c4824"),
)
DISTINCT_CLASSES = len(CLASS_COLOURS)
MAX_LEGEND = DISTINCT_CLASSES + 3
"""A longer legend would swamp its chart, so hovering has to give the names."""
_DASHES = ("solid", "dot", "dashdot", "longdash", "longdashdot")
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "triangle-down")
TEAL, VIOLET, GREY, ALERT = "#12a08f", "#a569e0", "#8a9099", "#e0245e"
SERIES_COLOURS = (TEAL, VIOLET, "#c9a500", ALERT, "#4fb8e8", GREY, "#a9683f", "#6ab04c")

MAX_POINTS = 600
SAMPLE_POINTS = 400
"""Once a scatter has to be a sample, a smaller one shows the same and draws sooner."""


def class_colour(code: int) -> str:
    return CLASS_COLOURS[code % DISTINCT_CLASSES]


def class_symbol(code: int) -> str:
    """Classes that share a colour differ in shape, so fifty have a mark each."""
    return _SYMBOLS[(code + code // DISTINCT_CLASSES) % len(_SYMBOLS)]


def class_line(x: Any, y: Any, name: str, code: int, **options: Any) -> Trace:
    dash = _DASHES[code // DISTINCT_CLASSES % len(_DASHES)]
    return line(x, y, text(name, 24), class_colour(code), dash, **options)


def faded(colour: str, opacity: float) -> str:
    """In hex, which Plotly parses faster than `rgba()`, and it does so for every point."""
    return f"{colour}{round(255 * opacity):02x}"


def text(words: str, limit: int = 40) -> str:
    """Users' text, which Plotly would otherwise read as HTML or as a template."""
    # The middle goes, since long names often differ only at the end.
    tail = limit // 3
    clipped = words if len(words) <= limit else f"{words[: limit - tail - 1]}…{words[-tail:]}"
    return html.escape(clipped, quote=False).replace("%{", "%&#123;")


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8},
        "automargin": True,
        "zeroline": False,
        **options,
    }


def named_ticks(names: Sequence[str]) -> dict[str, Any]:
    """For an axis that places these names at 0, 1, 2 and so on."""
    ticks = ["<br>".join(text(line, 28) for line in name.split("\n", 1)) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": ticks}


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", **options: Any) -> Trace:
    look = {"color": colour, "width": 2.2, "dash": dash}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "line": look,
    } | options


def dots(x: Any, y: Any, name: str, **marker: Any) -> Trace:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker}


def spread_over(length: int, limit: int) -> NDArray[np.intp]:
    """At most `limit` positions, evenly spaced, the first and last among them."""
    return np.linspace(0, length - 1, min(length, limit)).round().astype(np.intp)


def figure(
    traces: list[Trace],
    x: dict[str, Any],
    y: dict[str, Any],
    *,
    height: int = 380,
    note: str = "",
    **layout: Any,
) -> go.Figure:
    """`note` is shown under the chart. It says, for one, when the chart was thinned."""
    frame = {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 68, "r": 16, "t": 42, "b": 56, "pad": 2},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "modebar": {"bgcolor": faded(GREY, 0), "color": GREY, "activecolor": TEAL},
        "dragmode": False,  # A finger on a chart must still scroll the page.
        "meta": {"note": note},
    }
    if sum(trace.get("showlegend", True) for trace in traces) > MAX_LEGEND:
        frame["showlegend"] = False
    return go.Figure(traces, frame | layout)
