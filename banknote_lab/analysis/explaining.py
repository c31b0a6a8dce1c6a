"""Why a model answers as it does."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.inputs import CategoryInput
from banknote_lab.models.metrics import Chances, Codes, log_loss
from banknote_lab.models.model import BLOCK_CELLS, Model
from banknote_lab.models.stand_ins import DRAWS
from banknote_lab.progress import Progress
from banknote_lab.runs.run import Run
from banknote_lab.runs.splits import Rows
from nn.activations import ACTIVATIONS, Array
from nn.network import Network
from nn.speed.threads import one_blas_thread

EXACT_FEATURES = 10
SHAPLEY_BUDGET = 5e8
"""Multiplications, which take about a twentieth of a second."""
IMPORTANCE_ROWS = 2000
IMPORTANCE_REPEATS = 5

Predict = Callable[[Values], Values]


@dataclass(frozen=True)
class Shapley:
    """`base` plus every push is the row's probability."""

    base: float
    """The mean probability of the background rows."""
    pushes: Values
    exact: bool
    background_rows: int


def exact_shapley(predict: Predict, row: Values, background: Values) -> Shapley:
    """Try every subset of the row's features, with the rest taken from each background row."""
    features = len(row)
    subsets = np.arange(2**features)
    member = (subsets[:, None] >> np.arange(features) & 1).astype(bool)
    mixed = np.where(member[:, None], row, background).reshape(-1, features)
    worth = predict(mixed).reshape(len(subsets), -1).mean(axis=1)
    weights = np.array([1 / (features * math.comb(features - 1, k)) for k in range(features)])
    pushes = np.empty(features)
    for feature in range(features):
        without = subsets[~member[:, feature]]
        gains = worth[without | 1 << feature] - worth[without]
        pushes[feature] = weights[member[without].sum(axis=1)] @ gains
    return Shapley(worth[0], pushes, True, len(background))


def sampled_shapley(predict: Predict, row: Values, background: Values) -> Shapley:
    """Turn each background row into this one, a feature at a time, in a random order and back."""
    features = len(row)
    turns = np.random.default_rng(0).permuted(
        np.tile(np.arange(features), (len(background), 1)), axis=1
    )
    turns, starts = np.vstack([turns, features - 1 - turns]), np.vstack([background, background])
    steps = np.arange(features + 1)[:, None]
    paths = []
    for walks in np.array_split(np.arange(len(turns)), min(len(turns), features**2 // 500 + 1)):
        mixed = np.where(turns[walks, None] < steps, row, starts[walks, None])
        paths.append(predict(mixed.reshape(-1, features)).reshape(len(walks), -1))
    path = np.vstack(paths)
    pushes = np.take_along_axis(np.diff(path), turns, axis=1).mean(axis=0)
    return Shapley(path[:, 0].mean(), pushes, False, len(background))


def explained_class(model: Model, row: Values) -> int:
    return int(model.task.quoted_class(model.chances(row[None]))[0])


def shapley(run: Run, row: Values) -> Shapley:
    """Each feature's push on `explained_class`, against as many training rows as answer at once."""
    model, features = run.model, len(row)
    exact, place = features <= EXACT_FEATURES, explained_class(model, row)
    cost_of_row = model.network.parameters.size + 8000  # What a row costs in any network.
    if model.encoder.unknown(row).any():
        cost_of_row *= DRAWS // 2  # Half of the mixed rows need stand-ins.
    trials = 2**features if exact else 2 * (features + 1)
    limit = int(np.clip(SHAPLEY_BUDGET / (cost_of_row * trials), 32 if exact else 4, 2000))
    background = run.values(run.sample(run.split.train, limit))
    method = exact_shapley if exact else sampled_shapley
    return method(lambda values: model.chances(values)[:, place], row, background)


def what_if(model: Model, row: Values, index: int) -> tuple[Values, Chances]:
    """Values of one feature, and the row's probabilities at each."""
    feature = model.encoder.inputs[index]
    if isinstance(feature, CategoryInput):
        tried = np.arange(feature.width, dtype=float)
    else:
        ends = [*feature.span, row[index]]
        tried = np.linspace(np.nanmin(ends), np.nanmax(ends), 200)
    rows = np.tile(row, (len(tried), 1))
    rows[:, index] = tried
    return tried, model.chances(rows)


@np.errstate(over="ignore")
def nearest_rows(run: Run, row: Values, count: int = 5) -> tuple[Rows, Values]:
    """The most similar training rows, and their distances.

    Numbers count in standard deviations, and a differing category as one. The row's own gaps are
    left out, and a gap in a training row counts as one.
    """
    model, features = run.model, run.dataset.features
    spreads = iter(model.familiarity.scale if model.familiarity else ())
    squares = np.zeros(len(features))
    for feature, value in zip(model.encoder.inputs, row, strict=True):
        if isinstance(feature, CategoryInput):
            differs = feature.values(features[feature.name]) != value
        else:
            differs = ((features[feature.name].to_numpy() - value) / next(spreads)) ** 2
            if feature.had_gaps:
                differs[np.isnan(differs)] = 1
        if not np.isnan(value):
            squares += differs
    squares = squares[run.split.train]
    best = np.argpartition(squares, min(count, len(squares) - 1))[:count]
    best = best[np.argsort(squares[best], kind="stable")]
    return run.split.train[best], np.sqrt(squares[best])


@one_blas_thread()
def permutation_importance(run: Run, progress: Progress) -> pd.DataFrame:
    """How much the test cost rises when one feature is shuffled: its mean and spread.

    Only that feature's part of the first layer's sums is worked out again, so the time grows with
    the number of features and not with its square. What is unknown takes its feature's `fill`.
    """
    encoder, network = run.model.encoder, run.model.network
    rows = run.sample(run.split.test, IMPORTANCE_ROWS)
    values, codes, owners = run.values(rows), run.dataset.codes[rows], encoder.owners
    W, b = network.coefs[0].mT, network.intercepts[0][..., None]
    blocks = np.array_split(values, len(values) * encoder.width // BLOCK_CELLS + 1)
    sums = np.concatenate([W @ encoder.encode(block).T for block in blocks], axis=-1) + b
    intact, random = _cost_after(network, sums.copy(), codes), np.random.default_rng(0)
    rises = np.empty((values.shape[1], IMPORTANCE_REPEATS))
    for index in range(values.shape[1]):
        progress.advance(index / values.shape[1], "Shuffling each feature")
        progress.raise_if_stopped()
        # Extra inputs are made from two features at once.
        terms = encoder.terms if encoder.terms and index in encoder.numeric[:2] else ()
        needed = encoder.numeric[:2] if terms else [index]
        part = Encoder(inputs=tuple(encoder.inputs[each] for each in needed), terms=terms)
        weights = W[..., np.isin(owners, needed + [-1] * bool(terms))]
        shuffled = values[:, needed]
        before = part.encode(shuffled)
        for repeat in range(IMPORTANCE_REPEATS):
            shuffled[:, needed.index(index)] = random.permutation(values[:, index])
            changed = weights @ (part.encode(shuffled) - before).T
            changed += sums
            rises[index, repeat] = _cost_after(network, changed, codes) - intact
    table = pd.DataFrame({"rise": rises.mean(axis=1), "spread": rises.std(axis=1)})
    return table.set_axis(encoder.names).sort_values("rise", ascending=False)


@np.errstate(over="ignore")
def _cost_after(network: Network, Z: Array, codes: Codes) -> float:
    """The log loss that follows from the first layer's sums, which are written over."""
    for W in network.weights[1:]:
        Z = W[..., :-1] @ ACTIVATIONS[network.activation].function(Z, Z)
        Z += W[..., -1:]
    by_member = network.output.probabilities(Z).reshape(-1, network.classes, len(codes))
    return log_loss(codes, by_member.mean(axis=0).T)
