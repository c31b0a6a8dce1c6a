"""One step's equations are read back from their printed text, and worked out as a pupil would."""

from decimal import Decimal, localcontext

import numpy as np
import pytest

from banknote_lab import InputError, Settings, bundled_dataset, train
from banknote_lab.analysis import figures
from banknote_lab.analysis.walkthrough import Matrix, Walkthrough
from nn.network import Network
from nn.trace import trace_step

PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", "()")
SIGNS = {"∘": "*", "²": "**2", "−": "-", "σ(": "sigmoid(", "−ln(": "-ln("}
STAGES = ("forward", "cost", "backward", "update")


def parts(cell):
    """A cell is one number, or the sum of two."""
    text = cell.translate(PLAIN).replace("×10", "e").replace("- ", "-").replace("+ ", "")
    return [Decimal(part) for part in text.split()]


def numbers(matrix):
    return np.array([[sum(parts(cell)) for cell in row] for row in matrix.cells])


def sigmoid(Z):
    return 1 / (1 + np.exp(-Z))


FUNCTIONS = {
    "sigmoid": sigmoid,
    "tanh": lambda Z: (np.exp(Z) - np.exp(-Z)) / (np.exp(Z) + np.exp(-Z)),
    "ReLU": lambda Z: Z * (Z > 0),
    "softmax": lambda Z: np.exp(Z) / np.exp(Z).sum(),
    "ln": np.vectorize(Decimal.ln),
}


def worked_out(terms):
    names, words = dict(FUNCTIONS), []
    for place, term in enumerate(terms):
        if isinstance(term, Matrix):
            names[f"m{place}"] = numbers(term)
            words.append(f"m{place}")
        elif term == "·":
            words.append("*" if terms[place - 1].name == "rate" else "@")
        else:
            words.append(SIGNS.get(term, term).replace("−", "-"))
    return eval(" ".join(words), names)


def check(line):
    """The right side rounds to the left, at the last digit printed or the third, if finer."""
    result, _, *right = line.terms
    cells = [cell for row in result.cells for cell in row]
    for cell, found in zip(cells, worked_out(right).flat, strict=True):
        last = parts(cell)[-1]
        place = min(
            last.as_tuple().exponent if "." in cell else last.adjusted(), last.adjusted() - 2
        )
        slack = Decimal(1).scaleb(place) / 2 if last else Decimal("1e-40")
        assert abs(found - sum(parts(cell))) <= slack, (line, found)


def check_all(network, inputs, label, rate):
    step = trace_step(network, inputs, label, rate)
    walk = Walkthrough(step, network.activation, label, rate)
    lines = [line for stage in STAGES for line in walk.lines(stage) if line.terms[1] == "="]
    results = {line.terms[0].name: line.terms[0] for line in lines}
    with localcontext(prec=80):
        for line in lines:
            check(line)
        for n, layer in enumerate(step.layers, 1):
            mark = figures.subscript(n)
            own = {"Z": layer.sums, "A": layer.outputs, "dZ": layer.d_sums, "dW": layer.d_weights}
            for symbol, values in own.items():
                printed = numbers(results[symbol + mark]).astype(float)
                assert np.allclose(printed, values, rtol=0.006, atol=1e-14)
            [update] = [line for line in lines if line.terms[0].name == f"new W{mark}"]
            moved = numbers(update.terms[0]) != numbers(update.terms[2])
            assert (moved == (layer.d_weights != 0)).all()
    assert float(numbers(results["J"]).item()) == pytest.approx(step.cost, rel=0.006, abs=1e-14)
    return step


@pytest.mark.parametrize(
    ("table", "layers", "activation", "every"),
    [
        ("banknotes", (3,), "relu", 1),
        ("iris", (3,), "tanh", 1),
        ("circles", (3, 2), "sigmoid", 10),
        ("spiral-3", (2,), "identity", 10),
        ("banknotes", (), "relu", 20),
    ],
)
def test_every_printed_equation_is_true_for_every_row(table, layers, activation, every):
    dataset = bundled_dataset(table)
    run = train(dataset, Settings(layers=layers, activation=activation, penalty=0.01))
    rows = np.arange(0, len(dataset.features), every)
    inputs = run.model.encoder.encode(run.values(rows))
    for row, label in zip(inputs, dataset.codes[rows], strict=True):
        check_all(run.model.network, row, int(label), 0.01)


@pytest.mark.parametrize("logit", [-60, -10.6, 10.6, 37, 60])
@pytest.mark.parametrize("label", [0, 1])
def test_a_probability_close_to_one_keeps_its_digits(logit, label):
    check_all(Network.from_layers([[[logit]]], [[0.0]], "relu"), [1.0], label, 0.01)


def test_numbers_are_rounded_and_never_cut():
    texts = [figures.text(figures.rounded(Decimal(value), 3)) for value in (-2.389e-5, -0.99996, 0)]
    assert texts == ["−2.39×10⁻⁵", "−1", "0"]


def test_a_wide_network_shows_a_corner(recommended):
    step = trace_step(recommended.model.network, np.ones(4), 1, 0.01)
    walk = Walkthrough(step, "relu", 1, 0.01)
    weights = walk.lines("forward")[0].terms[2]
    assert not walk.fits
    assert (weights.name, len(weights.cells), weights.cells[-1]) == ("W₁ (64 × 4)", 5, ["⋮"] * 4)
    assert all(walk.lines(stage) for stage in STAGES)


def test_runaway_sums_are_refused():
    step = trace_step(Network.from_layers([[[1e30]]], [[0.0]], "relu"), [1.0], 0, 0.01)
    with pytest.raises(InputError, match="too large"):
        Walkthrough(step, "relu", 0, 0.01).lines("cost")
