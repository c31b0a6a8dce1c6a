"""Checking the parameters and rows that training is given, without scikit-learn."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nn.activations import ACTIVATIONS, Array
from nn.defaults import DEFAULTS
from nn.examples import Examples
from nn.network import as_floats
from nn.pieces import Pieces

Test = Callable[[Any], bool]


def _number(least: float, below: float = math.inf, kind: type = Real) -> Test:
    return lambda value: isinstance(value, kind) and least <= value < below  # type: ignore[operator]


def _whole(least: int) -> Test:
    return _number(least, kind=Integral)


def _layers(value: Any) -> bool:
    return all(map(_whole(1), np.atleast_1d(np.asarray(value, object))))


def _seed(value: Any) -> bool:
    return isinstance(value, np.random.RandomState) or _number(0, 2**32, Integral)(value)


def _class_weights(value: Any) -> bool:
    return isinstance(value, Mapping) and all(map(_number(0), value.values()))


_ABOVE_ZERO = math.ulp(0)
# For each parameter, the words that it takes, and then any other values: a test, and its wording.
_RULES: dict[str, tuple[tuple[str | None, ...], Test | None, str]] = {
    "hidden_layer_sizes": ((), _layers, "whole numbers above 0"),
    "activation": ((*ACTIVATIONS, "logistic"), None, ""),
    "solver": (("auto", "lbfgs", "adam", "sgd"), None, ""),
    "learning_rate_init": ((), _number(_ABOVE_ZERO), "a number above 0"),
    "momentum": ((), _number(0, 1), "at least 0 and below 1"),
    "alpha": (("auto",), _number(0), "a number from 0 up"),
    "max_iter": (("auto",), _whole(0), "a whole number from 0 up"),
    "batch_size": (("auto", None), _whole(1), "a whole number above 0"),
    "tol": ((None,), _number(0), "a number from 0 up"),
    "early_stopping": ((), lambda value: isinstance(value, bool | np.bool_), "True or False"),
    "validation_fraction": ((), _number(_ABOVE_ZERO, 1), "above 0 and below 1"),
    "n_iter_no_change": ((), _whole(1), "a whole number above 0"),
    "class_weight": (("balanced", None), _class_weights, "a dict of weights from 0 up"),
    "init": (("scaled", "small", "zeros"), None, ""),
    "random_state": ((None,), _seed, "a RandomState or a whole number from 0 to 2³² − 1"),
}


def checked_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The estimator's parameters, with a default for each one left out."""
    for name, value in parameters.items():
        if name not in _RULES:
            raise ValueError(f"There is no parameter called {name}.")
        words, test, wording = _RULES[name]
        if not (value in words if isinstance(value, str | None) else test and test(value)):
            choices = " or ".join(filter(None, [*map(repr, words), wording]))
            raise ValueError(f"{name} must be {choices}, not {value!r}.")
    return DEFAULTS | dict(parameters)


def checked_examples(
    table: ArrayLike,
    y: ArrayLike,
    classes: int,
    sample_weight: ArrayLike | None = None,
    class_weight: Mapping[int, float] | str | None = None,
    pieces: Pieces | None = None,
) -> Examples:
    """Rows with their class numbers. A row's importance is its own weight times its class's."""
    X, labels = as_floats(table), np.asarray(y)
    if X.ndim != 2 or not X.size or labels.shape != (len(X),):
        raise ValueError("X must be (rows, features), and y must hold one class for each row.")
    if labels.dtype.kind not in "biu" or labels.min() < 0 or labels.max() >= classes:
        raise ValueError(f"y must hold class numbers from 0 to {classes - 1}.")
    labels = labels.astype(np.min_scalar_type(classes), copy=False)

    importance, mean_weight = None, 1.0
    if sample_weight is not None:
        weights = _checked_sample_weights(sample_weight, len(X))
        mean_weight = float(weights[weights > 0].mean())
        importance = weights / mean_weight
    if class_weight is not None:
        by_class = _weight_of_each_class(class_weight, np.bincount(labels, importance, classes))
        importance = by_class[labels] * (1 if importance is None else importance)
        if not importance.any():
            raise ValueError("class_weight must be above 0 for at least one class.")
    return Examples(X, labels, importance, mean_weight, pieces=pieces)


def _checked_sample_weights(sample_weight: ArrayLike, rows: int) -> Array:
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight must have shape ({rows},), not {weights.shape}.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("sample_weight must be finite and not negative, and not all weights zero.")
    return weights


def _weight_of_each_class(class_weight: Mapping[int, float] | str, totals: Array) -> Array:
    if isinstance(class_weight, str):  # "balanced": each class that has rows counts the same in all
        return totals.sum() / (np.count_nonzero(totals) * np.where(totals > 0, totals, np.inf))
    return np.array([class_weight.get(number, 1) for number in range(len(totals))], np.float64)
