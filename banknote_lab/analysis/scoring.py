"""Classifying a whole file."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from banknote_lab.analysis.reasons import REASONS, reason_columns
from banknote_lab.hosting.memory import Claim, hold
from banknote_lab.models.fingerprint import row_hashes
from banknote_lab.models.model import Model, Verdicts
from banknote_lab.models.phrases import percent
from banknote_lab.models.withholding import CAUSES
from banknote_lab.progress import Progress
from banknote_lab.tables.matching.rows import MatchedRows
from banknote_lab.tables.phrases import count, listed
from banknote_lab.tables.reading import Source, Table

VERDICT_BYTES = 64
"""A row's answer, its true label, and the masks and places that they are worked out with."""
CLASS_BYTES = 16
"""A probability is a float64 in its block, and again in the whole."""
REASON_BYTES = 300
"""One reason, and the pieces that it is put together from."""
FINGERPRINTED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Scored:
    table: pd.DataFrame
    """The file's rows and columns, then `added`."""
    added: list[str]
    """prediction, probability, probability_of, remark, any reasons, and any for each class."""
    notes: list[str]
    """On how the file was read."""
    summary: list[str]
    undecided: int


def score_table(
    model: Model,
    source: Source | Table | pd.DataFrame,
    progress: Progress | None = None,
    *,
    reasons: bool = False,
) -> Scored:
    """`reasons` adds the three features that did most for or against each verdict."""
    rows, progress = model.read(source), progress or Progress()
    with Claim("Classifying this file", "Split it into smaller files.") as claim:
        claim.grow_to(len(rows.cells) * _row_bytes(model, reasons))
        verdicts = model.judge(rows, progress, claim)
        because = reason_columns(model, rows.features, verdicts, progress) if reasons else {}
        added = _columns(verdicts, because, rows.cells.index)
        summary = [*_counts(verdicts), *_accuracy(model, rows, verdicts)]
    # A file that already has these columns, such as an earlier result, keeps its own.
    while added.columns.isin(rows.cells.columns).any():
        added = added.add_prefix("new_")
    table = pd.concat([rows.cells, added], axis=1)
    scored = Scored(table, list(added), rows.notes, summary, int((~verdicts.given).sum()))
    hold(scored, int(added.memory_usage(deep=True).sum()))
    return scored


def _row_bytes(model: Model, reasons: bool) -> int:
    """Without its remark. A class's name stands in two columns, and each value is a float64."""
    names, values = (
        2 * max(len(name.encode()) for name in model.classes),
        8 * len(model.encoder.inputs),
    )
    plain = VERDICT_BYTES + CLASS_BYTES * len(model.classes) + names + values
    return plain + reasons * (values + REASONS * REASON_BYTES)


def _columns(
    verdicts: Verdicts, reasons: Mapping[str, ExtensionArray], index: pd.Index
) -> pd.DataFrame:
    task, chances, table = verdicts.task, verdicts.chances, verdicts.frame(index)
    quoted = pd.Series(pd.array(task.classes, dtype="str").take(task.quoted_class(chances)), index)
    table.insert(2, "probability_of", quoted.mask(table["probability"].isna(), ""))
    return table.assign(**reasons, **task.class_columns(chances))


def _counts(verdicts: Verdicts) -> list[str]:
    classes = verdicts.task.worded
    counts = np.bincount(verdicts.called[verdicts.given], minlength=len(classes))
    called = [f"{number:,} called {name}" for name, number in zip(classes, counts, strict=True)]
    lines = [f"{count(len(verdicts.given), 'row')}: {listed(called, 10)}."]
    for cause, wording in CAUSES.items():
        if len(rows := np.flatnonzero(verdicts.withheld == cause)):
            example = verdicts.remarks.iloc[rows[0]] if cause == cause.CONFLICT else ""
            lines.append(
                f"No verdict for {count(len(rows), 'row')} {wording}{example and ': '}{example}."
            )
    return lines


def _accuracy(model: Model, rows: MatchedRows, verdicts: Verdicts) -> list[str]:
    labels = rows.labels
    if labels is None or not len(judged := np.flatnonzero(verdicts.given & ~np.isnan(labels))):
        return []
    tally = model.task.tally(labels[judged].astype(np.intp), verdicts.called[judged])
    line = (
        f"Accuracy against the file's own labels: {percent(tally.accuracy)} "
        f"({tally.right_of} rows with a label and a verdict). {model.task.outcome(tally)}"
    )
    sample = judged[:: len(judged) // FINGERPRINTED_ROWS + 1]
    hashes = row_hashes(model.encoder.values(rows.features.iloc[sample]))
    if model.fingerprint and (seen := model.fingerprint.share_seen(hashes)):
        part = "All or nearly all" if seen > 0.95 else f"About {round(20 * seen) * 5 or 5}%"
        line += (
            f" {part} of these rows have the values of rows that the model was trained on, "
            "so this is no test of how it does on new rows."
        )
    return [line]
