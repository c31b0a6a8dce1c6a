"""One step of gradient descent on one row, as equations with this network's numbers in LaTeX."""

from dataclasses import dataclass

import numpy as np

from banknote_lab.models.encoding import Values
from nn.trace import Step

MAX_ROWS, MAX_COLUMNS = 4, 4

FUNCTIONS = {"tanh": r"\tanh", "relu": r"\operatorname{ReLU}", "sigmoid": r"\sigma"}
SLOPES = {"tanh": "(1 - A_{n}^2)", "relu": "[Z_{n} > 0]", "sigmoid": "A_{n}(1 - A_{n})"}


@dataclass(frozen=True)
class Line:
    meaning: str
    equation: str
    numbers: str


def _number(value: float) -> str:
    digits, _, exponent = f"{value + 0.0:.4g}".partition("e")
    return rf"{digits[:5]}{{\times}}10^{{{int(exponent)}}}" if exponent else digits


def matrix(array: Values) -> str:
    """Its top left corner, over its shape."""
    height, width = array.shape
    rows = [
        [_number(value) for value in row[:MAX_COLUMNS]] + [r"\cdots"] * (width > MAX_COLUMNS)
        for row in array[:MAX_ROWS]
    ]
    if height > MAX_ROWS:
        rows.append([r"\vdots"] * len(rows[0]))
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return rf"\underset{{{height} \times {width}}}{{\begin{{bmatrix}} {body} \end{{bmatrix}}}}"


def forward_lines(step: Step, activation: str) -> list[Line]:
    lines = []
    for n, layer in enumerate(step.layers, 1):
        last = n == len(step.layers)
        function = FUNCTIONS["sigmoid" if last else activation]
        lines += [
            Line(
                f"Layer {n}: each unit weighs its inputs and adds its bias.",
                f"Z_{n} = W_{n} A_{n - 1} + b_{n}",
                f"{matrix(layer.sums)} = {matrix(layer.weights)} {matrix(layer.inputs)}"
                f" + {matrix(layer.biases)}",
            ),
            Line(
                "The sigmoid turns the last sum into a probability."
                if last
                else "The activation bends each sum.",
                f"A_{n} = {function}(Z_{n})",
                f"{matrix(layer.outputs)} = {function} {matrix(layer.sums)}",
            ),
        ]
    return lines


def cost_lines(step: Step, label: int) -> list[Line]:
    n, probability = len(step.layers), _number(step.probability)
    given = probability if label else f"1 - {probability}"
    return [
        Line(
            f"The cost is small when the true class, y = {label}, was given a high probability.",
            rf"J = -y \ln A_{n} - (1 - y) \ln(1 - A_{n})",
            rf"{_number(step.cost)} = -\ln({given})",
        )
    ]


def backward_lines(step: Step, activation: str, label: int) -> list[Line]:
    lines = []
    for n, layer in reversed(list(enumerate(step.layers, 1))):
        if n == len(step.layers):
            meaning = "At the output, the slope of the cost is simply the error."
            equation, numbers = f"dZ_{n} = A_{n} - y", f"{matrix(layer.outputs)} - {label}"
        else:
            above, slope = step.layers[n], SLOPES[activation].replace("{n}", str(n))
            meaning = f"Layer {n} gets its share of the error, through the activation's slope."
            equation = rf"dZ_{n} = W_{n + 1}^\top dZ_{n + 1} \circ {slope}"
            numbers = rf"{matrix(above.weights.T)} {matrix(above.d_sums)} \circ {slope}"
        lines += [
            Line(meaning, equation, f"{matrix(layer.d_sums)} = {numbers}"),
            Line(
                "A weight's slope is its unit's error times its input.",
                rf"dW_{n} = dZ_{n} A_{n - 1}^\top, \quad db_{n} = dZ_{n}",
                f"{matrix(layer.d_weights)} = {matrix(layer.d_sums)} {matrix(layer.inputs.T)}",
            ),
        ]
    return lines


def update_lines(step: Step, rate: float) -> list[Line]:
    return [
        Line(
            f"Layer {n}: the {name} move a little against their slope.",
            rf"{symbol}_{n} \leftarrow {symbol}_{n} - \text{{rate}} \cdot d{symbol}_{n}",
            rf"{matrix(new)} = {matrix(old)} - {_number(rate)} {matrix(slope)}",
        )
        for n, layer in enumerate(step.layers, 1)
        for name, symbol, new, old, slope in (
            ("weights", "W", layer.new_weights, layer.weights, layer.d_weights),
            ("biases", "b", layer.new_biases, layer.biases, layer.d_biases),
        )
    ]


def largest_disagreement(step: Step) -> float:
    """Between the backward pass and finite differences."""
    return float(np.max([abs(check.backward - check.finite_difference) for check in step.checks]))
