"""A run's results, as the command line prints them."""

import math
from dataclasses import asdict
from typing import Any

from banknote_lab.runs import phrases
from banknote_lab.runs.diagnosis import Finding, diagnose, low_recall
from banknote_lab.runs.metrics import Tally
from banknote_lab.runs.run import Run


def _findings(run: Run) -> list[Finding]:
    return [finding for finding in (*diagnose(run), low_recall(run.model, run.test)) if finding]


def report_lines(run: Run) -> list[str]:
    model, dataset = run.model, run.dataset

    def accuracy(name: str, tally: Tally) -> str:
        low, high = map(phrases.percent, tally.interval)
        share = phrases.percent(tally.accuracy)
        return f"{name:<10}{phrases.right_of(tally)} right: {share} (95% interval {low} to {high})"

    return [
        f"Data      {dataset.name}: {phrases.count(len(dataset.features), 'row')}, "
        f"{phrases.count(len(model.encoder.inputs), 'feature')}, "
        f"{model.classes[1]} against {model.classes[0]}",
        f"Network   {phrases.architecture(model)}, penalty {run.resolved.penalty:g}",
        f"Cost      {phrases.course(run)}",
        accuracy("Training", run.train),
        accuracy("Test", run.test),
        accuracy("Baseline", run.baseline),
        phrases.findings(model, run.test),
        *(f"{finding.name}. {finding.advice}" for finding in _findings(run)),
    ]


def report_data(run: Run) -> dict[str, Any]:
    def counts(tally: Tally) -> dict[str, int]:
        return {"correct": tally.correct, "total": tally.total, **asdict(tally)}

    def number(value: float) -> float | None:
        return value if math.isfinite(value) else None

    ranking = {"auc": number(run.ranking.auc), "log_loss": number(run.ranking.log_loss)}
    return {
        "train": counts(run.train),
        "test": counts(run.test) | ranking,
        "cost": [number(cost) for cost in run.train_costs.tolist()],
        "test_cost": [number(cost) for cost in run.test_costs.tolist()],
        "features": run.model.encoder.names,
        "negative": run.model.classes[0],
        "positive": run.model.classes[1],
        "settings": run.resolved.model_dump(),
        "findings": [asdict(finding) for finding in _findings(run)],
    }
