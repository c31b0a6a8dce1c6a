"""Training: a pure function from a `Dataset` and `Settings` to a `Run`."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_CATEGORIES
from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.familiarity import Familiarity
from banknote_lab.models.fingerprint import Fingerprint, row_hashes
from banknote_lab.models.inputs import CategoryInput, NumberInput
from banknote_lab.models.metrics import Codes, Curve
from banknote_lab.models.model import Model
from banknote_lab.models.stand_ins import StandIns
from banknote_lab.models.task import Task
from banknote_lab.progress import Progress, Stopped
from banknote_lab.runs import thresholds
from banknote_lab.runs.fitting import Design, fit_network, fitting_bytes, narrowing_advice
from banknote_lab.runs.recipe import designed
from banknote_lab.runs.run import Run
from banknote_lab.runs.separate_test import with_test_file
from banknote_lab.runs.splits import Rows, Split, sample_rows, split_rows, used_features
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.reading import Source
from banknote_lab.tables.schema import Feature, Schema
from nn.fitting import Fit
from nn.monitor import Watch
from nn.network import Network
from nn.speed.threads import one_blas_thread

SUMMARY_CELLS = 200_000
"""The summaries of the training rows are made from at most this many values."""


def train(
    dataset: Dataset,
    settings: Settings | None = None,
    progress: Progress | None = None,
    *,
    test: Source | pd.DataFrame | None = None,
) -> Run:
    """Split the rows, or test on those of `test`, and learn from the training rows alone."""
    started = time.perf_counter()
    settings, progress = settings or Settings(), progress or Progress()
    features = used_features(dataset, settings)
    if test is not None:
        return train(with_test_file(dataset, test, names=settings.features), settings, progress)
    progress.advance(0, "Preparing the rows")
    split, task = split_rows(dataset, settings), Task.of(dataset.classes, dataset.schema)
    design = designed(settings, features, split.train, split.splitter, task)
    encoder = design.encoder

    # Beside the fit itself: every value as a float64, and every row's probabilities.
    needed = fitting_bytes(len(features), design, task)
    needed += 8 * len(features) * (len(encoder.inputs) + len(task.classes))
    purpose = f"Training on {len(features):,} rows of {encoder.compact_width:,} inputs"
    with memory.reserve(needed, purpose, narrowing_advice(encoder)):
        values = encoder.values(features)
        fitted = _fit(dataset, design, split, values, progress)
        resolved = _resolved(design.settings.changed(**split.resolved), fitted)
        model = None
        if fitted.stop_reason != "diverged":
            network = fitted.network.astype(np.float64)
            model = _model(dataset, resolved, split.train, encoder, values, network)
        run = Run(
            dataset=dataset,
            settings=resolved if fitted.stop_reason == "stopped" else settings,
            resolved=resolved,
            split=split,
            train_costs=np.array(fitted.costs),
            test_costs=np.array(fitted.watched_costs),
            kept_epoch=fitted.kept_epoch,
            stop_reason=fitted.stop_reason,
            seconds=0,
            trained=model,
            chances=model.chances(values) if model else np.empty((0, len(task.classes))),
            held_out=_held_out_curve(fitted, split.splitter.strata),
        )
        if model and run.seeks_rare_class:
            run = _looking_for_the_rare_class(run, progress)
    memory.hold(run.chances, run.nbytes)  # Copies under other names or thresholds share them.
    return replace(run, seconds=time.perf_counter() - started)


def _fit(
    dataset: Dataset,
    design: Design,
    split: Split,
    values: Values,
    progress: Progress,
) -> Fit:
    def on_epoch(costs: Sequence[float], test_costs: Sequence[float], planned: int) -> None:
        progress.curves = costs, test_costs
        progress.advance((len(costs) - 1) / planned, f"Epoch {len(costs) - 1:,} of {planned:,}")

    test = design.encoder.compact(values, np.float32, split.test)
    watch = Watch(test, dataset.codes[split.test], on_epoch, progress.keep_going)
    searching = design.settings.penalty == "auto" and design.settings.solver != "muon"
    progress.advance(0, "Choosing the penalty" if searching else "Epoch 1")
    return fit_network(design, values, split.train, split.splitter, watch)


def _held_out_curve(fitted: Fit, codes: Codes) -> Curve | None:
    if fitted.held_out is None or fitted.network.classes > 2 or fitted.stop_reason == "diverged":
        return None
    rows, chances = fitted.held_out
    enough = np.bincount(codes[rows], minlength=2).min() >= thresholds.FEWEST_HELD_OUT
    return Curve.of(codes[rows] == 1, chances[:, 1]) if enough else None


def _resolved(settings: Settings, fitted: Fit) -> Settings:
    return settings.changed(
        solver=fitted.plan.solver,
        penalty=float(fitted.plan.alpha),
        batch_size=fitted.plan.batch_size or "all",
        epochs=fitted.epochs if fitted.stop_reason == "stopped" else fitted.plan.epochs,
    )


@one_blas_thread()
def _model(
    dataset: Dataset,
    settings: Settings,
    rows: Rows,
    encoder: Encoder,
    values: Values,
    network: Network,
) -> Model:
    """The network, with what it needs to know of the training `rows` to judge new ones."""
    sample = sample_rows(rows, dataset.codes, max(SUMMARY_CELLS // encoder.compact_width, 1000))
    sampled, codes, numeric = values[sample], dataset.codes[sample], encoder.numeric
    familiarity = None
    if numeric:
        familiarity = Familiarity.learn(sampled[:, numeric], encoder.fills[numeric], codes)
    return Model(
        schema=_learned_schema(dataset.schema, encoder),
        task=Task.of(dataset.classes, dataset.schema),
        settings=settings,
        encoder=encoder,
        familiarity=familiarity,
        stand_ins=StandIns.learn(encoder, sampled, codes),
        network=network,
        fingerprint=Fingerprint.of(row_hashes(values)[rows]),
    )


def _learned_schema(schema: Schema, encoder: Encoder) -> Schema:
    """A model file tells nothing of a test row's values, or of a feature that is switched off."""
    inputs = {each.name: each for each in encoder.inputs}

    def learned(feature: Feature) -> Feature:
        trained = inputs.get(feature.name)
        if feature.kind == "category":
            names = trained.categories + trained.rare if isinstance(trained, CategoryInput) else ()
            return feature.model_copy(update={"values": names[:MAX_CATEGORIES]})
        largest = max(-trained.low, trained.high) if isinstance(trained, NumberInput) else 0.0
        notation = feature.notation and feature.notation.model_copy(update={"largest": largest})
        return feature.model_copy(update={"notation": notation})

    return schema.model_copy(update={"features": tuple(map(learned, schema.features))})


def _looking_for_the_rare_class(run: Run, progress: Progress) -> Run:
    """The run at a threshold that finds the rare class. Stop leaves it at one half."""
    with suppress(Stopped):
        run = replace(run, held_out=thresholds.held_out_curve(run, progress))
    if run.held_out and (choice := thresholds.for_rare_class(run.held_out)):
        return run.with_threshold(choice.threshold, choice.reason)
    return run
