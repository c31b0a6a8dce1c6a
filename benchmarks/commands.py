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

SIZES = (2_000, 50_000, 500_000)
LARGEST_PEER_TRAINING = 50_000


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


def our_classify(table: str, model: str) -> None:
    from banknote_lab import Model, read_table
    from banknote_lab.analysis.scoring import score_table
    from banknote_lab.tables.export import to_csv

    to_csv(score_table(Model.load(model), read_table(table)).table)


def _command(*arguments: str) -> Callable[[], object]:
    return partial(
        subprocess.run, [sys.executable, "-m", *arguments], check=True, capture_output=True
    )


def _rows(folder: Path) -> Iterator[list[str]]:
    from benchmarks.samples import write_table
    from benchmarks.timing import format_seconds, median_seconds

    ours, theirs = str(folder / "model.json"), str(folder / "model.pickle")
    for size in SIZES:
        table = str(write_table(folder / "table.csv", size, seed=8))
        peer = partial(_command, "benchmarks.commands", "--peer")
        jobs: dict[str, list[Callable[[], object]]] = {
            "train, Python": [partial(our_train, table, ours), partial(peer_train, table, theirs)],
            "train, command": [
                _command("banknote_lab", "train", table, "--out", ours),
                peer("train", table, theirs),
            ],
            "classify, Python": [
                partial(our_classify, table, ours),
                partial(peer_classify, table, theirs),
            ],
            "classify, command": [
                _command("banknote_lab", "classify", ours, table),
                peer("classify", table, theirs),
            ],
        }
        for job, (our_way, their_way) in jobs.items():
            rivals = {"ours": our_way, "peer": their_way}
            if job.startswith("train") and size > LARGEST_PEER_TRAINING:
                del rivals["peer"]
            times = median_seconds(rivals, rounds=3)
            against = ["not run", ""]
            if "peer" in times:
                against = [format_seconds(times["peer"]), f"{times['peer'] / times['ours']:.1f}×"]
            yield [job, f"{size:,}", format_seconds(times["ours"]), *against]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", nargs=3, help=argparse.SUPPRESS)
    if peer := parser.parse_args().peer:
        {"train": peer_train, "classify": peer_classify}[peer[0]](*peer[1:])
        return
    # Imported late, so that the peer's command does not pay for the benchmark's libraries.
    from benchmarks.timing import describe_machine, print_table

    print(describe_machine())
    with tempfile.TemporaryDirectory() as folder:
        header = ["job", "rows", "ours", "pandas and scikit-learn", "speed-up"]
        print_table("From file to file", header, _rows(Path(folder)))


if __name__ == "__main__":
    main()
