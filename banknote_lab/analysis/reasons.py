"""The main reasons for each verdict in a file, in plain words."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from banknote_lab.analysis.attributing import Attribution
from banknote_lab.models.inputs import Input, NumberInput
from banknote_lab.models.model import Model, Verdicts
from banknote_lab.progress import Progress
from banknote_lab.tables.phrases import clip
from nn.speed.threads import one_blas_thread

REASONS = 3
LEAST_SHARE = 0.02
"""Of all the pushes on a row. A feature that does less is no reason."""


def main_pushes(
    model: Model, features: pd.DataFrame, verdicts: Verdicts, progress: Progress
) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Rows × reasons: the features, strongest first, or -1, and whether each is for the verdict."""
    strongest = np.full((len(features), REASONS), -1, np.int32)
    in_favour = np.zeros(strongest.shape, bool)
    judged, attribution = np.flatnonzero(verdicts.given), Attribution(model)
    values = model.encoder.values(features)
    for start in range(0, len(judged), attribution.block_rows):
        progress.advance(start / len(judged), "Finding the reasons")
        progress.raise_if_stopped()
        rows = judged[start : start + attribution.block_rows]
        pushes = attribution.pushes(values[rows], verdicts.called[rows])
        # A stand-in's push is no fact about the row.
        sizes = np.where(model.encoder.unknown(values[rows]), 0, np.abs(pushes))
        least, each = LEAST_SHARE * sizes.sum(axis=1), np.arange(len(rows))
        for rank in range(REASONS):
            best = sizes.argmax(axis=1)
            strongest[rows, rank] = np.where(sizes[each, best] > least, best, -1)
            in_favour[rows, rank] = pushes[each, best] > 0
            sizes[each, best] = 0
    return strongest, in_favour


def reason_columns(
    model: Model, features: pd.DataFrame, verdicts: Verdicts, progress: Progress
) -> dict[str, ExtensionArray]:
    """Such as `For Forged: variance is -3.2 (low)`. A row without a verdict has no reasons."""
    with one_blas_thread():
        strongest, in_favour = main_pushes(model, features, verdicts, progress)
    facts, fact = [""], np.zeros(strongest.shape, np.intp)
    for index, feature in enumerate(model.encoder.inputs):
        progress.raise_if_stopped()
        rows, ranks = np.nonzero(strongest == index)
        codes, distinct = pd.factorize(features[feature.name].iloc[rows], use_na_sentinel=False)
        fact[rows, ranks] = len(facts) + codes
        facts += _facts(feature, distinct)
    sides = [f"{side} {clip(name)}: " for name in model.classes for side in ("Against", "For")]
    side = np.where(strongest < 0, -1, 2 * verdicts.called[:, None] + in_favour)
    openings, endings = pd.array([*sides, ""], dtype="str"), pd.array(facts, dtype="str")
    return {
        f"reason_{rank + 1}": openings.take(side[:, rank]) + endings.take(fact[:, rank])
        for rank in range(REASONS)
    }


def _facts(feature: Input, values: pd.Index) -> list[str]:
    """A number is low or high if it lies outside the middle half of the training rows."""
    name, gaps = clip(feature.name), values.isna().tolist()
    if isinstance(feature, NumberInput):
        _, low, _, high, _ = feature.quantiles
        texts = [
            feature.text(value) + (" (low)" if value < low else " (high)" if value > high else "")
            for value in values.tolist()
        ]
    else:
        texts = list(map(clip, values))
    return [
        f"{name} is {'missing' if gap else text}" for text, gap in zip(texts, gaps, strict=True)
    ]
