"""Training: a pure function from a `Dataset` and `Settings` to a `Run`."""

import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_CATEGORIES, MAX_WEIGHTS
from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.familiarity import Familiarity
from banknote_lab.models.model import Model
from banknote_lab.models.model_file import weight_count
from banknote_lab.progress import Progress, Stopped
from banknote_lab.runs.run import Run
from banknote_lab.runs.splits import Rows, sample_rows, split_rows, used_features
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.files.budget import reserve_encoding
from banknote_lab.tables.schema import Schema
from nn import NeuralNetClassifier
from nn.monitor import Watch
from nn.network import Network

SUMMARY_CELLS = 200_000
"""The summary of the training rows is made from at most this many values."""
BYTES_PER_WEIGHT = 500
"""Snapshots, and the solver's memory of earlier steps."""


def train(
    dataset: Dataset, settings: Settings | None = None, progress: Progress | None = None
) -> Run:
    """Split the rows, and fit the encoding and the network to the training rows alone."""
    started = time.perf_counter()
    settings, progress = settings or Settings(), progress or Progress()
    features, positive = used_features(dataset, settings), dataset.is_positive
    with reserve_encoding(features):
        progress.advance(0, "Preparing the rows")
        split = split_rows(dataset, settings)
        encoder = Encoder.learn(features.iloc[split.train], settings.scaling)

        def inputs(rows: Rows) -> NDArray[np.float32]:
            return encoder.encode(encoder.values(features.iloc[rows]), np.float32)

        def on_epoch(costs: Sequence[float], test_costs: Sequence[float], planned: int) -> None:
            progress.curves = costs, test_costs
            progress.advance((len(costs) - 1) / planned, f"Epoch {len(costs) - 1:,} of {planned:,}")

        watch = Watch(inputs(split.test), positive[split.test], on_epoch, progress.keep_going)
        progress.advance(0, "Choosing the penalty" if settings.penalty == "auto" else "Epoch 1")
        fitted = fit_network(settings, inputs(split.train), positive[split.train], watch)
        del watch

        resolved = _resolve(settings, fitted)
        model, probabilities = None, np.empty(0)
        if not _diverged(fitted, resolved):
            summary = _summarise(encoder, features, positive, split.train)
            network = Network.from_layers(
                [weights.astype(np.float64) for weights in fitted.coefs_],
                [biases.astype(np.float64) for biases in fitted.intercepts_],
                settings.activation,
            )
            model = Model(
                _learned_schema(dataset.schema, encoder),
                dataset.classes,
                resolved,
                encoder,
                summary,
                network,
            )
            probabilities = model.probabilities(encoder.values(features))

    run = Run(
        dataset=dataset,
        settings=resolved if fitted.stop_reason_ == "stopped" else settings,
        resolved=resolved,
        split=split,
        train_costs=np.array(fitted.loss_curve_),
        test_costs=np.array(fitted.watched_curve_),
        kept_epoch=fitted.best_iter_,
        snapshots=tuple(fitted.snapshots_),
        stop_reason=fitted.stop_reason_,
        seconds=time.perf_counter() - started,
        trained=model,
        probabilities=probabilities,
    )
    memory.hold(run.split, run.nbytes)  # The split is shared with renamed copies of the run.
    return run


def fit_network(
    settings: Settings,
    inputs: Values | NDArray[np.float32],
    positive: NDArray[np.bool_],
    watch: Watch,
) -> Any:
    """A fitted `NeuralNetClassifier`, if the limits allow one of this size."""
    weights = weight_count(inputs.shape[1], settings.layers)
    if weights > MAX_WEIGHTS:
        raise InputError(
            f"This network would have {weights:,} weights, and the limit is {MAX_WEIGHTS:,}. "
            "Use fewer or narrower layers."
        )
    with memory.reserve(BYTES_PER_WEIGHT * weights, "This network", "Use narrower layers."):
        try:
            fitted = NeuralNetClassifier(**settings.network_parameters())
            fitted.fit(inputs, positive, watch=watch)
        except ValueError as error:
            raise InputError(f"These settings do not suit this table: {error}") from None
    if fitted.stop_reason_ == "stopped" and not fitted.n_iter_:
        raise Stopped
    return fitted


def _resolve(settings: Settings, fitted: Any) -> Settings:
    return settings.changed(
        members=1,
        bins=0,
        solver=fitted.solver_,
        penalty=float(fitted.alpha_),
        batch_size=fitted.batch_size_ or "all",
        epochs=fitted.n_iter_ if fitted.stop_reason_ == "stopped" else fitted.max_iter_,
    )


def _diverged(fitted: Any, settings: Settings) -> bool:
    start, end = fitted.loss_curve_[0], fitted.loss_curve_[fitted.best_iter_]
    if settings.class_weight != "none" or settings.penalty != 0:
        # These pull towards even odds, which can rightly cost more than a lucky start did.
        start = max(start, 1.05 * math.log(2))
    finite = all(np.isfinite(weights).all() for weights in (*fitted.coefs_, *fitted.intercepts_))
    return fitted.stop_reason_ == "diverged" or not finite or not end <= start + 1e-6


def _learned_schema(schema: Schema, encoder: Encoder) -> Schema:
    """A model file names no category of a test row alone, or of a feature that is switched off."""
    known = {
        each.name: each.categories + each.rare for each in encoder.inputs if each.kind == "category"
    }
    features = tuple(
        feature.model_copy(update={"values": known.get(feature.name, ())[:MAX_CATEGORIES]})
        if feature.kind == "category"
        else feature
        for feature in schema.features
    )
    return schema.model_copy(update={"features": features})


def _summarise(
    encoder: Encoder, features: pd.DataFrame, positive: NDArray[np.bool_], rows: Rows
) -> Familiarity | None:
    numeric = encoder.numeric
    if not numeric:
        return None
    rows = sample_rows(rows, positive, max(SUMMARY_CELLS // len(encoder.inputs), 500))
    numbers = encoder.values(features.iloc[rows])[:, numeric]
    return Familiarity.learn(numbers, encoder.fills[numeric], positive[rows])
