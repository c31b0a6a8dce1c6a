"""Fitting a network to encoded rows, within the stated limits."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_INPUTS, MAX_WEIGHTS
from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.task import Task
from banknote_lab.progress import Stopped
from banknote_lab.settings import Settings
from banknote_lab.tables.phrases import listed, quote
from nn import ensemble
from nn.fitting import Fit
from nn.monitor import FitInterrupted, Watch
from nn.network import weight_count
from nn.recipe import settle
from nn.splitting import Splitter

Inputs = NDArray[np.float32]
Places = NDArray[np.integer[Any]]

INPUT_BYTES = 8
"""An input is a float32, and training keeps a second copy laid out in blocks."""
BYTES_PER_WEIGHT = 500
"""A float32 in each of L-BFGS's twenty vectors, and in up to a hundred snapshots."""
BYTES_PER_MUON_WEIGHT = 160
"""A float32 in each of a dozen working copies, the batches made for it, and its float64s."""


class Design(NamedTuple):
    """What is to be trained."""

    settings: Settings
    """Only what `nn` settles is still "auto": a lone network's solver, and how long it trains."""
    encoder: Encoder


def weights_of(encoder: Encoder, settings: Settings, task: Task) -> int:
    """In all the networks."""
    assert settings.layers != "auto" and settings.members != "auto"
    return settings.members * weight_count((encoder.width, *settings.layers, len(task.sought)))


def check_size(encoder: Encoder, settings: Settings, task: Task) -> None:
    inputs = sum(each.width - each.learned_gaps for each in encoder.inputs) + len(encoder.terms)
    if inputs > MAX_INPUTS:
        raise InputError(
            f"The table makes {inputs:,} inputs after encoding, but the limit is {MAX_INPUTS:,}. "
            + narrowing_advice(encoder)
        )
    if (weights := weights_of(encoder, settings, task)) > MAX_WEIGHTS:
        alone = settings.members == 1 and not settings.bins
        raise InputError(
            f"This {'network' if alone else 'model'} would have {weights:,} weights, and the limit "
            f"is {MAX_WEIGHTS:,}. Use fewer or narrower layers"
            + ("." if alone else ", or fewer networks or pieces.")
        )


def narrowing_advice(encoder: Encoder) -> str:
    if encoder.compact_width <= 2 * len(encoder.inputs):
        return "Use fewer rows or columns."
    widest = sorted(encoder.inputs, key=lambda each: -each.width)[:3]
    named = [f"{quote(each.name)} ({each.width} inputs)" for each in widest if each.width > 2]
    return f"Leave out the widest columns: {listed(named)}."


def fitting_bytes(rows: int, design: Design, task: Task) -> int:
    settings, encoder = design
    members, weights = int(settings.members), weights_of(encoder, settings, task)
    if settings.solver == "muon":  # Each row also has a weight for each member, and its turn.
        return (
            rows * (encoder.compact_width + members + 2) * INPUT_BYTES
            + weights * BYTES_PER_MUON_WEIGHT
        )
    # Steps on all the rows at once keep each network's inputs, pieces included, ready to hand.
    kept = members * encoder.width
    if settle(settings.network_parameters(), rows).batch_size:
        kept = encoder.compact_width
    return rows * (encoder.compact_width + kept) * INPUT_BYTES // 2 + weights * BYTES_PER_WEIGHT


def fit_network(
    design: Design, values: Values, rows: Places, splitter: Splitter, watch: Watch
) -> Fit:
    """Train on these rows, whose classes are the splitter's strata."""
    settings, encoder = design
    inputs = encoder.for_training(values, rows, splitter)
    try:
        fitted = ensemble.fit(
            np.ascontiguousarray(inputs) if settings.solver == "muon" else inputs,
            splitter.strata,
            members=int(settings.members),
            pieces=encoder.pieces,
            watch=watch,
            splitter=splitter,
            **settings.network_parameters(),
        )
    except FitInterrupted:  # Before the starting weights were even scored.
        raise Stopped from None
    except ValueError as error:
        raise InputError(f"These settings do not suit this table: {error}") from None
    if fitted.stop_reason == "stopped" and not fitted.epochs:
        raise Stopped
    return fitted
