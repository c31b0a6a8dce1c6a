"""Classifying a whole file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from banknote_lab.hosting.memory import hold, reserve
from banknote_lab.models.model import Model
from banknote_lab.progress import Progress
from banknote_lab.runs import phrases
from banknote_lab.runs.metrics import Tally
from banknote_lab.tables.matching.features import position_note, true_labels

RESULT_BYTES_PER_ROW = 400
"""With the longest remark."""


@dataclass(frozen=True, eq=False)
class Scored:
    table: pd.DataFrame
    """The file's rows and columns, then prediction, probability, probability_of and remark."""
    summary: list[str]
    undecided: int


def score_table(model: Model, frame: pd.DataFrame, progress: Progress | None = None) -> Scored:
    working = len(frame) * (RESULT_BYTES_PER_ROW + 8 * len(model.encoder.inputs))
    with reserve(working, "Classifying this file", "Split it into smaller files."):
        verdicts = model.classify(frame, progress)
    verdicts.insert(2, "probability_of", model.classes[1])

    negative, positive = ((verdicts["prediction"] == name).to_numpy() for name in model.classes)
    decided = negative | positive
    for_gaps = int(verdicts["probability"].isna().sum())
    summary = [
        f"{phrases.count(len(frame), 'row')}: {negative.sum():,} called {model.classes[0]}, "
        f"{positive.sum():,} called {model.classes[1]}."
    ]
    if note := position_note(frame, model.schema, model.encoder.names):
        summary.append(note)
    if for_gaps:
        summary.append(f"No verdict for {phrases.count(for_gaps, 'row')} that gaps could decide.")
    if unfamiliar := int((~decided).sum()) - for_gaps:
        summary.append(
            f"No verdict for {phrases.count(unfamiliar, 'row')} unlike the training data."
        )
    truth = true_labels(frame, model.schema)
    if truth is not None and (judged := decided & ~np.isnan(truth)).any():
        tally = Tally.of(truth[judged] == 1, positive[judged])
        summary.append(
            f"Accuracy against the file's own labels: {phrases.percent(tally.accuracy)} "
            f"({phrases.right_of(tally)} rows with a label and a verdict). "
            + phrases.findings(model, tally)
        )

    # A file that already has these columns, such as an earlier result, keeps its own.
    while verdicts.columns.isin(frame.columns).any():
        verdicts = verdicts.add_prefix("new_")
    scored = Scored(pd.concat([frame, verdicts], axis=1), summary, int((~decided).sum()))
    hold(scored, int(verdicts.memory_usage(deep=True).sum()))
    return scored
