"""One step of gradient descent on one row, as equations that can be checked by hand.

Each result is worked out from the operands as they are printed, and those get as many digits as it
takes for that result to be the network's own.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from banknote_lab.analysis import figures
from banknote_lab.analysis.figures import subscript
from banknote_lab.errors import InputError
from nn.trace import Step

DIGITS, MOST_DIGITS = 3, 17
LONGEST, CORNER = 10, 4
"""A side of a matrix is shown whole up to `LONGEST`, and otherwise its first few entries are."""
LARGEST_SUM = 10_000

Decimals = NDArray[np.object_]


@dataclass(frozen=True)
class Matrix:
    name: str
    cells: list[list[str]]


@dataclass(frozen=True)
class Line:
    equation: str
    meaning: str
    terms: list[Matrix | str]


def _each(function: Callable[..., Any], *arrays: Any) -> Decimals:
    return np.frompyfunc(function, len(arrays), 1)(*arrays)


@dataclass(frozen=True)
class _Operand:
    name: str
    values: NDArray[Any]
    near_one: bool = False

    @cached_property
    def corner(self) -> Decimals:
        height, width = (side if side <= LONGEST else CORNER for side in self.values.shape)
        return _each(Decimal, self.values[:height, :width])

    def round(self, values: Decimals, digits: int) -> Decimals:
        return _each(figures.rounded_near_one if self.near_one else figures.rounded, values, digits)

    def printed(self, values: Decimals) -> Matrix:
        return self.framed(_each(figures.text_near_one if self.near_one else figures.text, values))

    def framed(self, texts: Decimals) -> Matrix:
        height, width = self.values.shape
        cells = [row + ["⋯"] * (width > LONGEST) for row in texts.tolist()]
        cells += [["⋮"] * len(cells[0])] * (height > LONGEST)
        is_cut = max(height, width) > LONGEST
        return Matrix(self.name + f" ({height} × {width})" * is_cut, cells)


def _number(name: str, value: Any, near_one: bool = False) -> _Operand:
    return _Operand(name, np.array([[value]], dtype=object), near_one)


def _line(
    meaning: str, result: _Operand, formula: Callable[..., Any] | None, *terms: _Operand | str
) -> Line:
    """Without a `formula`, a sum runs over entries that are not shown."""
    operands = [term for term in terms if isinstance(term, _Operand)]
    exact = [each.corner for each in operands]
    wanted = result.round(formula(*exact) if formula else result.corner, DIGITS)
    for digits in range(DIGITS, MOST_DIGITS + 1):
        shown = [each.round(each.corner, digits) for each in operands]
        outcome = result.round(formula(*shown), DIGITS) if formula else wanted
        if (outcome == wanted).all():
            break
    printed = (each.printed(values) for each, values in zip(operands, shown, strict=True))
    right = [term if isinstance(term, str) else next(printed) for term in terms]
    words = " ".join(term if isinstance(term, str) else term.name for term in terms)
    equation = f"{result.name} = {words}".replace("( ", "(").replace(" )", ")").replace(" ²", "²")
    return Line(equation, meaning, [result.printed(outcome), "=", *right])


def _sigmoid(Z: Decimals) -> Decimals:
    return 1 / (1 + np.exp(-Z))


def _softmax(Z: Decimals) -> Decimals:
    powers = np.exp(Z)
    return powers / powers.sum()


def _cost(chance: Decimals) -> Decimals:
    return -_each(Decimal.ln, chance)


_ACTIVATIONS: dict[str, tuple[str, Callable[[Decimals], Decimals]]] = {
    "relu": ("ReLU(", lambda Z: Z * (Z > 0)),
    "tanh": ("tanh(", lambda Z: 2 * _sigmoid(2 * Z) - 1),
    "sigmoid": ("σ(", _sigmoid),
    "identity": ("(", lambda Z: Z),
}


@dataclass(frozen=True)
class Walkthrough:
    step: Step
    activation: str
    label: int
    rate: float

    @property
    def fits(self) -> bool:
        return all(max(layer.weights.shape) <= LONGEST for layer in self.step.layers)

    def lines(self, stage: str) -> list[Line]:
        if not all((np.abs(layer.sums) < LARGEST_SUM).all() for layer in self.step.layers):
            raise InputError(
                "The sums have grown too large to follow. Go back to an earlier epoch."
            )
        stages = {
            "forward": self._forward,
            "cost": self._cost,
            "backward": self._backward,
            "update": self._update,
        }
        # A probability's gap to 1 has about one leading zero for each 2.3 between the logits.
        reach = np.ptp(np.append(self.step.layers[-1].sums, 0))
        with localcontext(prec=50 + int(min(reach, 800) / 2)):
            return list(stages[stage]())

    def _named(self, symbol: str, n: int, values: ArrayLike, mark: str = "") -> _Operand:
        return _Operand(f"{symbol}{subscript(n)}{mark}", np.asarray(values))

    def _chances(self) -> _Operand:
        """The output, with the digits that a float loses close to 1."""
        Z = _each(Decimal, self.step.layers[-1].sums)
        A = self._named("A", len(self.step.layers), _sigmoid(Z) if len(Z) == 1 else _softmax(Z))
        return replace(A, near_one=True)

    def _forward(self) -> Iterator[Line]:
        for n, layer in enumerate(self.step.layers, 1):
            Z, W = self._named("Z", n, layer.sums), self._named("W", n, layer.weights)
            A, b = self._named("A", n - 1, layer.inputs), self._named("b", n, layer.biases)
            weigh = (lambda W, A, b: W @ A + b) if len(layer.inputs) <= LONGEST else None
            source = "the row's inputs" if n == 1 else "the layer before"
            meaning = f"Each unit weighs {source}, and adds its bias."
            yield _line(meaning, Z, weigh, W, "·", A, "+", b)
            if n < len(self.step.layers):
                name, function = _ACTIVATIONS[self.activation]
                bends = "leaves each sum as it is" if name == "(" else "bends each sum"
                A = self._named("A", n, layer.outputs)
                yield _line(f"The activation {bends}.", A, function, name, Z, ")")
            elif len(layer.sums) == 1:
                meaning = "The sigmoid, 1 / (1 + exp(−Z)), makes it a probability."
                yield _line(meaning, self._chances(), _sigmoid, "σ(", Z, ")")
            else:
                meaning = "Each exp(Z) is divided by their sum, to give probabilities."
                share = _softmax if len(layer.sums) <= LONGEST else None
                yield _line(meaning, self._chances(), share, "softmax(", Z, ")")

    def _cost(self) -> Iterator[Line]:
        A, J = self._chances(), _number("J", self.step.cost)
        meaning = "The cost is small when the true class was given a high probability."
        if len(A.values) > 1:
            own = _number(f"{A.name}[{self.label + 1}]", A.values[self.label, 0], near_one=True)
            yield _line(meaning, J, _cost, "−ln(", own, ")")
        elif self.label:
            yield _line(meaning, J, _cost, "−ln(", A, ")")
        elif A.values[0, 0] < 1:
            yield _line(meaning, J, lambda A: _cost(1 - A), "−ln(", "1 −", A, ")")
        else:
            Z = self._named("Z", len(self.step.layers), self.step.layers[-1].sums)
            yield _line(meaning, J, lambda Z: _cost(_sigmoid(-Z)), "−ln(", "σ(", "−", Z, ")", ")")

    def _backward(self) -> Iterator[Line]:
        layers = self.step.layers
        for n, layer in reversed(list(enumerate(layers, 1))):
            dZ = self._named("dZ", n, layer.d_sums)
            if n == len(layers):
                truth = [[self.label]] if len(layer.sums) == 1 else np.eye(len(layer.sums))
                y = _Operand("y", np.array(truth, float)[:, [self.label * (len(truth) > 1)]])
                meaning = "At the output, the cost's slope is simply the error."
                yield _line(meaning, dZ, np.subtract, self._chances(), "−", y)
            else:
                above = layers[n]
                dA = self._named("dA", n, above.weights.T @ above.d_sums)
                W = self._named("W", n + 1, above.weights.T, "ᵀ")
                errors = self._named("dZ", n + 1, above.d_sums)
                share = np.matmul if len(above.sums) <= LONGEST else None
                yield _line("The error flows back along the links.", dA, share, W, "·", errors)
                yield self._through_activation(n, dZ, dA)
            dW, A = self._named("dW", n, layer.d_weights), layer.inputs.T
            meaning = "A weight's slope is its unit's error times its input. A bias's is the error."
            yield _line(meaning, dW, np.matmul, dZ, "·", self._named("A", n - 1, A, "ᵀ"))
        yield self._gradient_check()

    def _through_activation(self, n: int, dZ: _Operand, dA: _Operand) -> Line:
        layer = self.step.layers[n - 1]
        A = replace(self._named("A", n, layer.outputs), near_one=True)
        Z = self._named("Z", n, layer.sums)
        slopes: dict[str, tuple[Any, ...]] = {
            "relu": (lambda dA, Z: dA * (Z > 0), "∘", "(", Z, "> 0", ")"),
            "tanh": (lambda dA, A: dA * (1 - A * A), "∘", "(", "1 −", A, "²", ")"),
            "sigmoid": (lambda dA, A, _: dA * A * (1 - A), "∘", A, "∘", "(", "1 −", A, ")"),
            "identity": (lambda dA: dA,),
        }
        formula, *terms = slopes[self.activation]
        return _line("Entry by entry, times the activation's slope.", dZ, formula, dA, *terms)

    def _gradient_check(self) -> Line:
        checks = self.step.checks
        names = [[f"dW{subscript(c.layer + 1)}[{c.unit + 1}, {c.source + 1}]"] for c in checks]
        found = np.array([[check.backward, check.finite_difference] for check in checks])
        texts = _each(lambda value: figures.text(figures.rounded(Decimal(value), 6)), found)
        gap = figures.text(figures.rounded(Decimal(np.ptp(found, axis=1).max()), 1))
        return Line(
            "Is that right?",
            f"Nudge one weight, and see how the cost moves. The two ways differ by about {gap}.",
            [
                Matrix("slope", names),
                ":",
                Matrix("backward pass", texts[:, :1].tolist()),
                "≈",
                Matrix("by nudging", texts[:, 1:].tolist()),
            ],
        )

    def _update(self) -> Iterator[Line]:
        rate = Decimal(repr(self.rate))
        for n, layer in enumerate(self.step.layers, 1):
            for kind, symbol, values, slopes in (
                ("weights", "W", layer.weights, layer.d_weights),
                ("biases", "b", layer.biases, layer.d_biases),
            ):
                old, slope = self._named(symbol, n, values), self._named(f"d{symbol}", n, slopes)
                shown = slope.round(slope.corner, DIGITS)
                before, after = np.frompyfunc(_moved, 2, 2)(old.corner, -rate * shown)
                new = replace(old, name=f"new {old.name}").framed(after)
                size = Matrix("rate", [[figures.text(rate)]])
                yield Line(
                    f"{old.name} ← {old.name} − rate · {slope.name}",
                    f"The {kind} move a little against their slope.",
                    [new, "=", old.framed(before), "−", size, "·", slope.printed(shown)],
                )
        cost = Decimal(self.step.cost)
        before, after = _moved(cost, figures.rounded(Decimal(self.step.cost_after) - cost, DIGITS))
        yield Line(
            "This row's cost",
            "That was plain gradient descent on one row. Training averages many rows' slopes and "
            "adds the penalty's, and Adam and L-BFGS make cleverer steps from them.",
            [Matrix("before", [[before]]), "→", Matrix("after", [[after]])],
        )


def _moved(value: Decimal, change: Decimal) -> tuple[str, str]:
    """A value before and after a change, with enough digits to show two of the change's."""
    if not (value and change) or abs(change) * 10**7 < abs(value):
        before = figures.rounded(value, DIGITS)
        after = before + figures.rounded(change, DIGITS)
        return figures.text(before), figures.text_beside(before, after)
    smaller = min(abs(value), abs(value + change) or abs(value))
    place = min(smaller.adjusted() + 1 - DIGITS, change.adjusted() - 1)
    before = figures.to_place(value, place)
    return figures.text(before), figures.text(figures.to_place(before + change, place))
