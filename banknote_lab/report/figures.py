"""The report's charts. They are the pages' own, less those that draw a point for a row's values."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import plotly.graph_objects as go

from banknote_lab.analysis.comparing import runs_to_draw
from banknote_lab.analysis.explaining import permutation_importance
from banknote_lab.charts import costs, evaluation, style
from banknote_lab.progress import Progress
from banknote_lab.runs.run import Run

NARROW_CLASSES = 6
"""A confusion matrix of more classes takes the page's whole width."""


class Chart(NamedTuple):
    title: str
    caption: str
    figure: dict[str, Any]
    wide: bool


def _chart(title: str, figure: go.Figure, caption: str, wide: bool = False) -> Chart:
    drawn = json.loads(figure.update_layout(template="none").to_json())
    return Chart(title, f"{caption} {figure.layout.meta['note']}".strip(), drawn, wide)


def of_scores(run: Run, progress: Progress) -> list[Chart]:
    charts = [
        _chart(
            "Confusion matrix",
            evaluation.confusion_matrix(run.test, run.task),
            "The test rows, by their true class and the model's answer.",
            wide=len(run.task.classes) > NARROW_CLASSES,
        ),
        _chart(
            "Calibration",
            evaluation.calibration_plot(run),
            "On the diagonal, a probability of 70% comes true 70% of the time.",
        ),
    ]
    if run.ranking.curves:
        charts += [
            _chart(
                "ROC curve",
                evaluation.roc_curve(run),
                "A class against the rest, at every threshold. Nearer the top left is better.",
            ),
            _chart(
                "Precision and recall",
                evaluation.precision_recall_curve(run),
                "The nearer the top right, the better. It tells more when a class is rare.",
            ),
        ]
    if run.ranking.curves and run.seeks_rare_class:
        caption = "How much of the rare class is found by checking only the likeliest rows."
        charts.append(_chart("Gains", evaluation.gains_chart(run), caption))
    importance = _chart(
        "What the model relies on",
        evaluation.importance_bars(permutation_importance(run, progress)),
        "Each feature is shuffled in turn. Features that repeat each other can both look "
        "unimportant, and to be relied on is not to be a cause.",
        wide=True,
    )
    return [*charts, importance]


def of_training(run: Run) -> Chart:
    figure = costs.cost_curves(run.train_costs, run.test_costs)
    return _chart(
        "Cost in each epoch", figure, "The test rows were watched, and never learned from."
    )


def of_runs(runs: Mapping[int, Run], current: Run) -> Chart:
    drawn = runs_to_draw(runs, current, len(style.SERIES_COLOURS))
    figure = costs.overlaid_costs({f"Run {n}": run for n, run in drawn.items()}, "test", log=False)
    caption = f"{len(drawn)} of the {len(runs)} runs are drawn." * (len(drawn) < len(runs))
    return _chart("Cost of each run", figure, caption, wide=True)
