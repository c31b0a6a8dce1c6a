"""Runs side by side."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from banknote_lab.models import phrases
from banknote_lab.runs.diagnosis import diagnose
from banknote_lab.runs.run import Run
from banknote_lab.setting_text import shown
from banknote_lab.settings import SPLIT_FIELDS, Settings, title
from banknote_lab.tables.phrases import count

OWN_CHOICES = (*SPLIT_FIELDS, "class_weight", "seed")
"""Settings that say what is wanted, or of which rows. A search has no say in them."""


def same_test_rows(run: Run, other: Run) -> bool:
    return run.dataset.digest == other.dataset.digest and np.array_equal(
        run.split.test, other.split.test
    )


def table_description(run: Run) -> str:
    dataset = run.dataset
    return (
        f"{dataset.name} · {count(dataset.features.shape[1], 'feature')} · "
        f"{count(len(run.split.test), 'test row')}"
    )


def runs_to_draw(runs: Mapping[int, Run], current: Run, limit: int) -> dict[int, Run]:
    """The current run, and the latest of the others."""
    kept = sorted(runs, key=lambda number: (runs[number].key == current.key, number))[-limit:]
    return {number: runs[number] for number in sorted(kept)}


def with_own_choices(found: Settings, own: Settings) -> Settings:
    return found.changed(**{name: getattr(own, name) for name in OWN_CHOICES})


def _tested_on(run: Run, current: Run) -> str:
    if run.dataset.digest != current.dataset.digest:
        return "another version of the table"
    return "these rows" if same_test_rows(run, current) else "other rows"


def _scores(run: Run, with_threshold: bool, with_finds: bool) -> dict[str, float]:
    """None of a run that diverged."""
    if run.diverged:
        return dict.fromkeys(("Test accuracy", "AUC", "Log loss"), math.nan)
    finds = {"Recall": run.test.recall, "Precision": run.test.precision}
    return {
        "Test accuracy": run.test.accuracy,
        **(finds if with_finds else {}),
        **({"Threshold": run.task.threshold or math.nan} if with_threshold else {}),
        "AUC": run.ranking.auc,
        "Log loss": run.ranking.log_loss,
    }


def comparison_table(runs: Mapping[Any, Run], current: Run) -> pd.DataFrame:
    """The runs' scores, whether on the current run's test rows, and the settings that differ."""
    alike = all(same_test_rows(run, current) for run in runs.values())
    differing = [
        name
        for name in Settings.model_fields
        if len({shown(run.resolved, name) for run in runs.values()} - {"–"}) > 1
    ]
    several = any(run.resolved.members != 1 for run in runs.values())
    listed = differing or ["members"] * several + ["layers", "solver"]
    rare = any(run.seeks_rare_class for run in runs.values())
    moved = rare or any(run.task.threshold not in (None, 0.5) for run in runs.values())
    rows: list[dict[str, Any]] = [
        {
            "Run": number,
            **({} if alike else {"Tested on": _tested_on(run, current)}),
            "Remarks": found.name if (found := diagnose(run)) else "",
            **_scores(run, moved, rare),
            **{title(name): shown(run.resolved, name) for name in listed},
            "Time": phrases.duration(run.seconds),
        }
        for number, run in runs.items()
    ]
    fullest = max(rows, key=len)
    return pd.DataFrame(rows, columns=list(fullest))
