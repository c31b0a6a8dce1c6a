"""Whole jobs from the command line and from Python: `python -m benchmarks.commands`.

The peer is the script that one would write with pandas and scikit-learn for the same job.
"""

import argparse
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

SMALL, LARGEST_PEER_TRAINING, LARGE = 2_000, 50_000, 500_000

Job = Callable[[], object]


def peer_train(table: str, model: str) -> None:
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.model_selection import train_test_split
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    rows = pd.read_csv(table)
    labels = rows.pop("outcome")
    train, test, train_labels, test_labels = train_test_split(rows, labels, test_size=0.2)
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    encoder = make_column_transformer((OneHotEncoder(), ["site"]), remainder=numbers)
    with warnings.catch_warnings(action="ignore"):
        pipeline = make_pipeline(encoder, MLPClassifier(random_state=0)).fit(train, train_labels)
    pipeline.score(test, test_labels)
    Path(model).write_bytes(pickle.dumps(pipeline))


def peer_classify(table: str, model: str) -> None:
    pipeline, rows = pickle.loads(Path(model).read_bytes()), pd.read_csv(table)
    probability = pipeline.predict_proba(rows)[:, 1]
    prediction = pipeline.classes_[(probability > 0.5).astype(int)]
    rows.assign(prediction=prediction, probability=probability).to_csv(index=False)


def our_train(table: str, model: str) -> None:
    from banknote_lab import read_dataset, train

    train(read_dataset(table)).model.save(model)


def our_classify(table: str, model: str, reasons: bool = False) -> None:
    from banknote_lab import Model
    from banknote_lab.analysis.scoring import score_table
    from banknote_lab.tables.export import to_csv

    to_csv(score_table(Model.load(model), table, reasons=reasons).table)


def _command(*arguments: str) -> Job:
    return partial(
        subprocess.run, [sys.executable, "-m", *arguments], check=True, capture_output=True
    )


def _jobs(table: str, folder: Path) -> dict[str, list[Job]]:
    """Our way to do each, and then the peer's if it has one."""
    from banknote_lab import read_dataset, train

    ours, theirs, out = (str(folder / name) for name in ("model.json", "model.pickle", "out"))
    lab = partial(_command, "banknote_lab")
    peer = partial(_command, "benchmarks.commands", "--peer")
    run = train(read_dataset(table))
    return {
        "train, Python": [partial(our_train, table, ours), partial(peer_train, table, theirs)],
        "train, command": [lab("train", table, "--out", ours), peer("train", table, theirs)],
        "train with a report, command": [lab("train", table, "--report", out)],
        "report, Python": [partial(run.save_report, out)],
        "classify, Python": [
            partial(our_classify, table, ours),
            partial(peer_classify, table, theirs),
        ],
        "classify, command": [lab("classify", ours, table), peer("classify", table, theirs)],
        "classify with reasons, Python": [partial(our_classify, table, ours, reasons=True)],
        "classify with reasons, command": [lab("classify", ours, table, "--reasons")],
        "export, Python": [partial(run.model.save_onnx, out)],
        "export, command": [lab("export", ours, out)],
    }


def _rows(folder: Path, sizes: list[int]) -> Iterator[list[str]]:
    from benchmarks.samples import write_table
    from benchmarks.timing import format_seconds, median_seconds

    for size in sizes:
        table = str(write_table(folder / "table.csv", size, seed=8))
        for job, ways in _jobs(table, folder).items():
            rivals = dict(zip(("ours", "peer"), ways, strict=False))
            is_slow = job.startswith("train") and size > SMALL
            if is_slow and size > LARGEST_PEER_TRAINING:
                rivals.pop("peer", None)
            times = median_seconds(rivals, rounds=1 if is_slow else 3)
            against = ["not run" if ways[1:] else "", ""]
            if "peer" in times:
                against = [format_seconds(times["peer"]), f"{times['peer'] / times['ours']:.1f}×"]
            yield [job, f"{size:,}", format_seconds(times["ours"]), *against]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", nargs=3, help=argparse.SUPPRESS)
    parser.add_argument(
        "--rows", nargs="+", type=int, default=[SMALL, LARGEST_PEER_TRAINING, LARGE]
    )
    options = parser.parse_args()
    if peer := options.peer:
        {"train": peer_train, "classify": peer_classify}[peer[0]](*peer[1:])
        return
    # Imported late, so that the peer's command does not pay for the benchmark's libraries.
    from benchmarks.timing import describe_machine, print_table

    print(describe_machine())
    with tempfile.TemporaryDirectory() as folder:
        header = ["job", "rows", "ours", "pandas and scikit-learn", "speed-up"]
        print_table("From file to file", header, _rows(Path(folder), options.rows))


if __name__ == "__main__":
    main()
