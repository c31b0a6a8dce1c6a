"""The network as nodes and links."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from banknote_lab.charts import style
from banknote_lab.charts.style import Trace
from banknote_lab.models.model import Model
from nn.network import Network

MAX_NODES = 8
WIDTHS = (0.5, 1.2, 2.4, 4.0)
"""A Plotly line has one width, so links are drawn in a few classes of strength."""


def strongest_first(network: Network, layer: int) -> NDArray[np.intp]:
    """A layer's nodes, by how much passes through their links. Layer 0 is the inputs."""
    strength = np.linalg.norm(network.coefs[layer], axis=1)
    if layer:
        strength = strength * np.linalg.norm(network.coefs[layer - 1], axis=0)
    return np.argsort(-strength, kind="stable")


@dataclass(frozen=True)
class Diagram:
    model: Model
    shown: list[NDArray[np.intp]]
    """For each layer, the nodes that are drawn: in a large one, the strongest."""

    @classmethod
    def of(cls, model: Model) -> Self:
        layers = range(len(model.network.coefs))
        shown = [np.sort(strongest_first(model.network, layer)[:MAX_NODES]) for layer in layers]
        return cls(model, [*shown, np.array([0])])

    @property
    def is_summary(self) -> bool:
        return max(self.model.network.sizes) > MAX_NODES

    def _heights(self, layer: int) -> NDArray[np.float64]:
        count = len(self.shown[layer])
        return 1 - (np.arange(count) + 0.5) / count

    def _weights(self, network: Network) -> NDArray[np.float64]:
        pairs = zip(network.coefs, self.shown, self.shown[1:], strict=False)
        return np.concatenate([weights[np.ix_(a, b)].ravel() for weights, a, b in pairs])

    def links(self, network: Network) -> list[Trace]:
        """Always the same number of traces, on the scale of the finished network's weights."""
        segments = np.array(
            [
                [(layer, start), (layer + 1, end), (np.nan, np.nan)]
                for layer in range(len(self.shown) - 1)
                for start in self._heights(layer)
                for end in self._heights(layer + 1)
            ],
            dtype=np.float32,
        )
        weights = self._weights(network)
        largest = np.abs(self._weights(self.model.network)).max() or 1.0
        strength = np.digitize(np.abs(weights) / largest, (0.1, 0.3, 0.6))
        traces = []
        for positive, colour in enumerate((style.VIOLET, style.TEAL)):
            for level, width in enumerate(WIDTHS):
                x, y = segments[((weights > 0) == positive) & (strength == level)].reshape(-1, 2).T
                look = {"color": style.faded(colour, 0.3 + 0.2 * level), "width": width}
                traces.append(
                    {"type": "scatter", "mode": "lines", "x": x.copy(), "y": y.copy(), "line": look}
                    | {"hoverinfo": "skip", "showlegend": False}
                )
        return traces

    def nodes(self) -> Trace:
        names = self.model.encoder.input_names
        labels = [style.text(names[index], 16) for index in self.shown[0]]
        hover = [style.text(names[index]) for index in self.shown[0]]
        hover += [f"unit {unit + 1}" for units in self.shown[1:-1] for unit in units]
        hover.append(f"probability of {style.text(self.model.classes[1])}")
        x = [layer for layer, nodes in enumerate(self.shown) for _ in nodes]
        y = np.concatenate([self._heights(layer) for layer in range(len(self.shown))])
        return style.dots(x, y, "", color=style.GREY, size=12) | {
            "mode": "markers+text",
            "text": labels + [""] * (len(x) - len(labels)),
            "textposition": "middle left",
            "cliponaxis": False,
            "hovertext": hover,
            "hoverinfo": "text",
            "showlegend": False,
        }

    def axes(self) -> tuple[dict[str, Any], dict[str, Any]]:
        sizes, last = self.model.network.sizes, len(self.shown) - 1
        kinds = ["inputs", *["units"] * (last - 1), "output"]
        ticks = [
            f"{len(nodes)} of {size}<br>{kind}" if len(nodes) < size else f"{size}<br>{kind}"
            for nodes, size, kind in zip(self.shown, sizes, kinds, strict=True)
        ]
        bare = {"showgrid": False, "zeroline": False, "fixedrange": True}
        across = {"range": [-0.28 * last, 1.1 * last], "tickangle": 0}
        across |= {"tickvals": list(range(last + 1)), "ticktext": ticks}
        return bare | across, bare | {"range": [0, 1], "showticklabels": False}
