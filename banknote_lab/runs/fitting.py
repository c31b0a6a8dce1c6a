"""Fitting a network to encoded rows, within the stated limits."""

import numpy as np
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_INPUTS, MAX_WEIGHTS
from banknote_lab.models.encoding import Encoder
from banknote_lab.models.metrics import Codes
from banknote_lab.models.task import Task
from banknote_lab.progress import Stopped
from banknote_lab.settings import Settings
from banknote_lab.tables.phrases import listed, quote
from nn.fitting import Fit, fit
from nn.monitor import Watch
from nn.network import weight_count
from nn.splitting import Splitter

Inputs = NDArray[np.float32]

INPUT_BYTES = 8
"""An input is a float32, and training keeps a second copy laid out in blocks."""
BYTES_PER_WEIGHT = 500
"""A float32 in each of L-BFGS's twenty vectors, and in up to a hundred snapshots."""


def weights_of(encoder: Encoder, settings: Settings, task: Task) -> int:
    return weight_count((encoder.width, *settings.layers, len(task.sought)))


def check_size(encoder: Encoder, settings: Settings, task: Task) -> None:
    if (inputs := encoder.width - sum(each.learned_gaps for each in encoder.inputs)) > MAX_INPUTS:
        raise InputError(
            f"The table makes {inputs:,} inputs after encoding, but the limit is {MAX_INPUTS:,}. "
            + narrowing_advice(encoder)
        )
    if (weights := weights_of(encoder, settings, task)) > MAX_WEIGHTS:
        raise InputError(
            f"This network would have {weights:,} weights, and the limit is {MAX_WEIGHTS:,}. "
            "Use fewer or narrower layers."
        )


def narrowing_advice(encoder: Encoder) -> str:
    if encoder.width <= 2 * len(encoder.inputs):
        return "Use fewer rows or columns."
    widest = sorted(encoder.inputs, key=lambda each: -each.width)[:3]
    named = [f"{quote(each.name)} ({each.width} inputs)" for each in widest if each.width > 2]
    return f"Leave out the widest columns: {listed(named)}."


def fitting_bytes(rows: int, encoder: Encoder, settings: Settings, task: Task) -> int:
    weights = weights_of(encoder, settings, task)
    return rows * encoder.width * INPUT_BYTES + weights * BYTES_PER_WEIGHT


def fit_network(
    settings: Settings, inputs: Inputs, codes: Codes, splitter: Splitter, watch: Watch
) -> Fit:
    try:
        fitted = fit(inputs, codes, watch=watch, splitter=splitter, **settings.network_parameters())
    except ValueError as error:
        raise InputError(f"These settings do not suit this table: {error}") from None
    if fitted.stop_reason == "stopped" and not fitted.epochs:
        raise Stopped
    return fitted
