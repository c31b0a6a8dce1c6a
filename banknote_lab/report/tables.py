"""The report's tables. Every cell is plain text, and the first of a row names it."""

from collections.abc import Mapping

import pandas as pd

from banknote_lab.analysis.comparing import comparison_table
from banknote_lab.models.phrases import decimal, percent
from banknote_lab.report.privacy import without_cells
from banknote_lab.runs.run import Run
from banknote_lab.runs.splits import split_sizes
from banknote_lab.runs.summary import Summary, class_table
from banknote_lab.setting_text import spoken
from banknote_lab.settings import Settings, title
from banknote_lab.tables.dataset import ColumnRole

ROLES = {"label": "The label", "id": "An ID", "date": "Dates", "ignore": "Left out"}
SHARES = ("Precision", "Recall", "Test accuracy")


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    def text(column: pd.Series) -> pd.Series:
        if column.dtype.kind == "f":
            return column.map(percent if column.name in SHARES else decimal)
        return column.map("{:,}".format) if column.dtype.kind == "i" else column

    return table.apply(text)


def scores(summary: Summary) -> pd.DataFrame:
    rows = [
        (score.name, score.value, f"{score.meaning} {score.detail}{score.detail and '.'}")
        for score in summary.scores
    ]
    return pd.DataFrame(rows, columns=["Score", "Result", "What it means"])


def classes(run: Run) -> pd.DataFrame:
    return _as_text(class_table(run))


def columns(run: Run) -> pd.DataFrame:
    """Counts only: the least or greatest value would be some row's own."""
    dataset, used = run.dataset, set(run.model.encoder.names)
    features = {feature.header: feature for feature in dataset.schema.features}
    roles = dataset.roles or (
        *(ColumnRole(feature.header, feature.kind, "") for feature in features.values()),
        ColumnRole(dataset.schema.label.header, "label", ""),
    )
    reasons, rows = without_cells([role.reason for role in roles], dataset), []
    for role, reason in zip(roles, reasons, strict=True):
        if feature := features.get(role.header):
            cells = dataset.features[feature.name]
            kind = "Numbers" if feature.kind == "number" else f"{cells.nunique():,} categories"
            use = kind if feature.name in used else f"{kind}, switched off"
            also = "" if feature.name == role.header else f" ({feature.name})"
            rows.append((role.header + also, use, f"{cells.isna().sum():,}"))
        else:
            use = ROLES[role.role] + f": {reason}" * (role.role == "ignore")
            rows.append((role.header, use + ", not a feature" * (role.role in ("id", "date")), ""))
    return pd.DataFrame(rows, columns=["Column", "Read as", "Gaps"])


def parts(run: Run) -> pd.DataFrame:
    return split_sizes(run.dataset, run.split).rename_axis("Class").reset_index()


def settings(run: Run) -> dict[str, str]:
    """Those that had an effect, and what each `auto` came to."""
    shown = {}
    for name in Settings.model_fields:
        if name not in run.resolved.ignored:
            asked, value = getattr(run.settings, name), getattr(run.resolved, name)
            shown[title(name)] = spoken(value) + " (auto)" * (asked == "auto" != value)
    return shown


def comparison(runs: Mapping[int, Run], current: Run) -> pd.DataFrame:
    named = {f"{n} (this one)" if run is current else str(n): run for n, run in runs.items()}
    table = _as_text(comparison_table(named, current))
    # A column for each setting would not fit on paper.
    varied = table.filter([title(name) for name in Settings.model_fields])
    differences = [
        "; ".join(f"{name.lower()} {value}" for name, value in row.items() if value != "–")
        for row in varied.to_dict("records")
    ]
    table = table.drop(columns=varied.columns).assign(Settings=differences)
    return table.loc[:, (table != "").any()]
