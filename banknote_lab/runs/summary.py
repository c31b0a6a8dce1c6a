"""A run's result in words. The pages, the command line and the report all render this."""

import math
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from banknote_lab.models.metrics import Tally
from banknote_lab.models.phrases import decimal, percent
from banknote_lab.models.task import Score
from banknote_lab.runs.diagnosis import Diagnosis, diagnose, low_recall
from banknote_lab.runs.run import Run
from banknote_lab.runs.splits import used_features
from banknote_lab.tables.phrases import count, quoted

TOP_SHARE = 0.1


@dataclass(frozen=True)
class Summary:
    """Plain text throughout, which may hold the user's own words."""

    data: str
    split: str
    network: str
    recipe: str
    """Empty for one plain network that the user described."""
    cost: str
    threshold: str
    """Empty where there is none, or it is one half."""
    headline: list[Score]
    """The few figures to lead with."""
    outcome: str
    scores: list[Score]
    diagnosis: Diagnosis | None
    caveats: list[str]

    @classmethod
    def of(cls, run: Run) -> Self:
        model, task = run.model, run.task
        rows, features = len(run.dataset.features), len(model.encoder.inputs)
        headline, scores = _accuracies(run), task.scores(run.test, run.ranking)
        if run.seeks_rare_class and run.ranking.curves:
            test, training, *_, baseline = headline
            headline, scores = _finds(run), [*scores, test, baseline, training]
        return cls(
            data=f"{run.dataset.name}: {count(rows, 'row')}, {count(features, 'feature')}, "
            + task.goal,
            split=run.split.sentence,
            network=f"{model.architecture}, penalty {run.resolved.penalty:g}",
            recipe=run.recipe,
            cost=course(run),
            threshold=threshold_sentence(run),
            headline=headline,
            outcome=task.outcome(run.test),
            scores=scores,
            diagnosis=diagnose(run) or low_recall(run),
            caveats=_caveats(run),
        )


def course(run: Run) -> str:
    kept = f", keeping epoch {run.kept_epoch:,}" if run.kept_epoch < run.epochs else ""
    return (
        f"{run.train_costs[0]:.6f} to {run.train_costs[run.kept_epoch]:.6f} "
        f"in {count(run.epochs, 'epoch')}{kept}"
    )


def threshold_sentence(run: Run) -> str:
    if not run.threshold_reason:
        return ""
    return f"The threshold is {run.task.threshold:.3g}, {run.threshold_reason}."


def accuracy(name: str, tally: Tally, meaning: str) -> Score:
    interval = f", {tally.interval_text}" if tally.total else ""
    return Score(name, percent(tally.accuracy), meaning, f"{tally.right_of} right{interval}")


def _accuracies(run: Run) -> list[Score]:
    scores = [
        accuracy("Test accuracy", run.test, "On rows that the network never trained on."),
        accuracy("Training accuracy", run.train, "On the rows that it learned from."),
    ]
    if 0 < len(run.untwinned_rows) < len(run.split.test):
        meaning = "On the test rows whose values no training row repeats, and so none to remember."
        scores.append(accuracy("Without twins", run.tally(run.untwinned_rows), meaning))
    meaning = f"On the test rows, by always answering {run.majority_class}."
    return [*scores, accuracy("Majority baseline", run.baseline, meaning)]


def _finds(run: Run) -> list[Score]:
    """Where one class is rare, accuracy says little: what was found, and at what cost."""
    [(place, curve)] = run.ranking.curves.items()
    search, sought = run.test.against_the_rest(place), run.task.rows_of(place)
    return [
        Score(
            "Found",
            f"{search.found:,} of {search.positives:,}",
            f"The test {sought} that it finds at this threshold.",
            f"A recall of {percent(search.recall)}",
        ),
        Score(
            "False alarms",
            f"{search.false_alarms:,}",
            "The other test rows that it raises an alarm on.",
            f"{percent(search.precision)} of its alarms are right"
            if search.found + search.false_alarms
            else "It raises no alarm",
        ),
        Score(
            "Average precision",
            decimal(curve.average_precision),
            "The precision, averaged over every recall: 1 is perfect.",
            f"Guessing gives {decimal(search.positives / search.total)}",
        ),
        Score(
            f"In the top {TOP_SHARE:.0%}",
            f"{curve.recall_in_top(TOP_SHARE):.0%}",
            f"The share of the {sought} among the test rows that it thinks likeliest.",
            f"Guessing gives {TOP_SHARE:.0%}",
        ),
    ]


def _caveats(run: Run) -> list[str]:
    withheld, checked = run.withheld
    caveats, inputs = [], set(run.model.encoder.names)
    if empty := [name for name in used_features(run.dataset, run.settings) if name not in inputs]:
        caveats.append(f"Left out {quoted(empty)}: too few training rows have a value.")
    if withheld:
        among = "the" if checked == run.test.total else "a sample of"
        caveats.append(
            f"Classify would give no verdict on {withheld:,} of {among} {checked:,} test "
            f"{run.task.noun}s. These scores count each by its probability."
        )
    if run.resolved.class_weight == "balanced":
        caveats.append("Balanced class weights inflate the probability of a rarer class.")
    return caveats


def class_table(run: Run) -> pd.DataFrame:
    """Each class against the rest, on the test rows."""
    searches = map(run.test.against_the_rest, range(len(run.task.classes)))
    return pd.DataFrame(
        {"Class": name, "Test rows": it.positives}
        | {"Precision": it.precision, "Recall": it.recall, "F1": it.f1}
        for name, it in zip(run.task.classes, searches, strict=True)
    )


def as_lines(summary: Summary) -> list[str]:
    facts = {
        "Data": summary.data,
        "Split": summary.split,
        "Network": summary.network,
        "Cost": summary.cost,
    }
    for score in (*summary.headline, *summary.scores):
        facts[score.name] = f"{score.value} ({score.detail})" if score.detail else score.value
    width, found = max(map(len, facts)) + 2, summary.diagnosis
    sentences = [summary.recipe, summary.outcome, summary.threshold, *summary.caveats]
    sentences += [f"{found.name}. {found.advice}"] if found else []
    return [f"{name:<{width}}{fact}" for name, fact in facts.items()] + [*filter(None, sentences)]


def as_data(run: Run) -> dict[str, Any]:
    def number(value: float) -> float | None:
        return value if math.isfinite(value) else None

    ranking, classes, found = run.ranking, run.task.classes, diagnose(run) or low_recall(run)
    scores = {name: getattr(ranking, name) for name in ("auc", "log_loss", "average_precision")}
    scores["balanced_accuracy"] = run.test.balanced_accuracy
    sides = {} if run.task.threshold is None else {"negative": classes[0], "positive": classes[1]}
    return {
        "train": run.train.as_data(),
        "test": run.test.as_data()
        | {name: number(value) for name, value in scores.items()}
        | {"interval": run.test.interval},
        "cost": [number(cost) for cost in run.train_costs.tolist()],
        "test_cost": [number(cost) for cost in run.test_costs.tolist()],
        "features": run.model.encoder.names,
        "classes": classes,
        **sides,
        "threshold": run.task.threshold,
        "split": {"kind": run.split.kind, "column": run.split.column, "why": run.split.sentence},
        "settings": run.resolved.model_dump(),
        "findings": [{"name": found.name, "advice": found.advice}] if found else [],
    }
