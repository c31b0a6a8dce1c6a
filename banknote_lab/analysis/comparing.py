"""Runs side by side."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from banknote_lab.runs import phrases
from banknote_lab.runs.diagnosis import diagnose
from banknote_lab.runs.run import Run
from banknote_lab.settings import Settings, shown, title


def _test_rows(run: Run) -> tuple[object, ...]:
    settings = run.settings
    return run.dataset.digest, settings.test_share, settings.split_seed, settings.stratify


def comparable_groups(runs: Mapping[int, Run], current: Run) -> list[dict[int, Run]]:
    """Runs that were tested on the same rows, those of the current run first."""
    groups: dict[object, dict[int, Run]] = {_test_rows(current): {}}
    for number, run in runs.items():
        groups.setdefault(_test_rows(run), {})[number] = run
    return [group for group in groups.values() if group]


def split_description(run: Run) -> str:
    settings = run.settings
    return (
        f"{run.dataset.name} · {phrases.count(run.dataset.features.shape[1], 'feature')}, "
        f"looking for {run.dataset.classes[1]} · "
        f"{phrases.count(len(run.split.test), 'test row')}, seed "
        f"{settings.split_seed}, {'stratified' if settings.stratify else 'not stratified'}"
    )


def comparison_table(runs: Mapping[Any, Run]) -> pd.DataFrame:
    """The settings in which the runs differ, and their scores at a threshold of 0.5."""
    differing = [
        name
        for name in Settings.model_fields
        if len({shown(run.resolved, name) for run in runs.values()} - {"–"}) > 1
    ]
    return pd.DataFrame(
        {
            "Run": number,
            "Test accuracy": math.nan if run.diverged else run.test.accuracy,
            "AUC": math.nan if run.diverged else run.ranking.auc,
            "Log loss": math.nan if run.diverged else run.ranking.log_loss,
            **{
                title(name): shown(run.resolved, name) for name in differing or ["layers", "solver"]
            },
            "Time": phrases.duration(run.seconds),
            "Remarks": ", ".join(finding.name for finding in diagnose(run)),
        }
        for number, run in runs.items()
    )
