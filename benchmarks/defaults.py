"""The defaults beside gradient boosting's: `python -m benchmarks.defaults [FOLDER]`.

Each side goes from a DataFrame of raw values to probabilities for new rows, on the same folds, and
all of that is timed. CatBoost and LightGBM take part if they are installed.
"""

import argparse
import multiprocessing
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from banknote_lab import InputError, Settings, bundled_dataset, read_dataset, train
from banknote_lab.tables.dataset import Dataset
from benchmarks.timing import (
    describe_machine,
    format_seconds,
    median_seconds,
    peak_bytes,
    print_table,
)

OURS, LABEL = "Banknote Lab", "target"
FOLDS = 4
KEPT_BACK = 0.05
"""`train` always keeps some rows back to test on, so the peers go without as many."""
LARGE = ("100000x20", "1000000x20", "100000x200")

Side = Callable[[pd.DataFrame, pd.DataFrame], Any]
"""From a labelled table and new rows to their probabilities, with the classes in sorted order."""


class Result(NamedTuple):
    log_loss: float
    auc: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.log_loss:.4f} / {self.auc:.4f} / {format_seconds(self.seconds)}"


def ours(
    table: pd.DataFrame,
    new: pd.DataFrame,
    choose: Callable[[Dataset, Settings], Settings] = lambda _, settings: settings,
) -> Any:
    dataset = read_dataset(table, label=LABEL)
    run = train(dataset, choose(dataset, Settings(test_share=KEPT_BACK)))
    return run.model.predict_proba(new).sort_index(axis=1).to_numpy()


def _boosted(make: Callable[[list[str]], Any], table: pd.DataFrame, new: pd.DataFrame) -> Any:
    table = table.sample(frac=1 - KEPT_BACK, random_state=0)
    words = [name for name in new if not pd.api.types.is_numeric_dtype(new[name])]
    both = pd.concat([table[new.columns], new], ignore_index=True)
    both[words] = both[words].astype(object).fillna("(gap)").astype("category")
    # LightGBM refuses some signs in a column's name.
    names = {name: f"column{place}" for place, name in enumerate(new)}
    both = both.rename(columns=names)
    model = make([names[word] for word in words]).fit(both[: len(table)], table[LABEL].to_numpy())
    return model.predict_proba(both[len(table) :])


def _catboost(words: list[str]) -> Any:
    from catboost import CatBoostClassifier

    return CatBoostClassifier(verbose=0, allow_writing_files=False, cat_features=words)


def _lightgbm(_: list[str]) -> Any:
    from lightgbm import LGBMClassifier

    return LGBMClassifier(verbose=-1)


def peers() -> dict[str, Side]:
    """Each with its own defaults. Without either package, scikit-learn's boosting stands in."""
    makers = {"CatBoost": _catboost, "LightGBM": _lightgbm}
    found = {name: partial(_boosted, it) for name, it in makers.items() if find_spec(name.lower())}
    stand_in = partial(_boosted, lambda _: HistGradientBoostingClassifier(random_state=0))
    return {**found} or {"HistGradientBoosting": stand_in}


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, help="the tables to judge by")
    parser.add_argument("--skip", nargs="+", default=[], metavar="PATTERN", help="files to omit")
    parser.add_argument("--seed", type=int, default=0, help="decides the folds")


def load_tables(folder: Path | None, skip: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each table in the folder that can be trained on, or else two bundled ones and a made one."""

    def labelled(dataset: Dataset) -> pd.DataFrame:
        return dataset.features.assign(**{LABEL: [f"class {code:02}" for code in dataset.codes]})

    if folder is None:
        yield from ((name, labelled(bundled_dataset(name))) for name in ("breast-cancer", "digits"))
        yield "generated", generated(10_000, 20)
    for path in sorted(folder.iterdir()) if folder else ():
        if path.is_file() and not any(path.match(pattern) for pattern in skip):
            try:
                yield path.stem, labelled(read_dataset(path))
            except InputError:
                print(f"{path.name} is left out: it is no table to train on.", file=sys.stderr)


def generated(rows: int, columns: int) -> pd.DataFrame:
    """Curves, products and sharp thresholds in 14 columns. The others are noise."""
    random = np.random.default_rng(0)
    x = random.normal(size=(columns, rows))
    logits = x[0] * x[1] + 2 * np.sin(2 * x[2]) + 2 * ((x[3] > 0.5) & (x[4] < 0)) - np.abs(x[5])
    logits += x[6:12].sum(axis=0) / 3 + 1.5 * (x[12] > 1.3) * np.sign(x[13])
    table = pd.DataFrame(x.round(3, out=x).T, copy=False).add_prefix("x")
    table[LABEL] = pd.Categorical(np.where(logits > random.logistic(size=rows), "b", "a"))
    return table


def judge(side: Side, table: pd.DataFrame, tested: pd.DataFrame) -> Result:
    new = tested.drop(columns=LABEL)
    time.sleep(0.15)  # The last side's threads stop spinning.
    start = time.perf_counter()
    chances = side(table, new)
    taken = time.perf_counter() - start
    chances = np.clip(chances, 1e-7, None)
    chances /= chances.sum(axis=1, keepdims=True)
    ranked = chances if chances.shape[1] > 2 else chances[:, 1]
    auc = roc_auc_score(tested[LABEL], ranked, multi_class="ovr")
    return Result(log_loss(tested[LABEL], chances), auc, taken)


def cross_validate(side: Side, table: pd.DataFrame, seed: int) -> Result:
    """Mean scores and total time. A larger table needs fewer of the folds to be judged as well."""
    folds = list(StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(table, table[LABEL]))
    folds = folds[: 4 if len(table) < 3000 else 2 if len(table) < 8000 else 1]
    results = np.array([judge(side, table.iloc[rest], table.iloc[held]) for rest, held in folds])
    return Result(results[:, 0].mean(), results[:, 1].mean(), results[:, 2].sum())


def compare(
    title: str, side: Side, others: Mapping[str, Side], options: argparse.Namespace
) -> None:
    sides, results = {OURS: side, **others}, []

    def rows() -> Iterator[list[object]]:
        for name, table in load_tables(options.folder, options.skip):
            results.append([cross_validate(each, table, options.seed) for each in sides.values()])
            yield [name, f"{len(table):,} × {table.shape[1] - 1}", *results[-1]]

    print_table(f"{title}: log loss / AUC / time", ["table", "size", *sides], rows())
    losses, aucs, times = np.array(results).T
    summary = (
        [
            name,
            f"{np.exp(np.log(losses[0] / losses[place]).mean()):.3f}",
            f"{(losses[0] / losses[place]).max():.2f}",
            f"{(aucs[0] - aucs[place]).mean():+.4f}",
            f"{times[place].sum() / times[0].sum():.2f}×",
        ]
        for place, name in enumerate(others, 1)
    )
    header = ["beside", "our log loss over theirs", "on the worst table", "AUC", "our speed"]
    print_table(f"{title}, over all the tables", header, summary)


def banknotes() -> list[list[str]]:
    notes = bundled_dataset("banknotes")
    usual, splits = train(notes), [train(notes, Settings(split_seed=seed)) for seed in range(20)]
    return [
        ["network", usual.model.architecture],
        ["test rows right", usual.test.right_of],
        ["mean accuracy of 20 splits", f"{np.mean([run.test.accuracy for run in splits]):.2%}"],
        ["time to train", format_seconds(median_seconds({"": partial(train, notes)})[""])],
    ]


def _alone(name: str, rows: int, columns: int) -> str:
    """Run in a new process, so that the peak of its memory is this side's own."""
    table = generated(rows + 20_000, columns)
    side = {OURS: ours, **peers()}[name]
    result = judge(side, table.iloc[:rows], table.iloc[rows:])
    return f"{result} / {peak_bytes() // 2**20:,} MB"


def large_tables(shapes: Sequence[str]) -> Iterator[list[str]]:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for shape in shapes:
            rows, columns = map(int, shape.split("x"))
            results = [pool.submit(_alone, it, rows, columns).result() for it in (OURS, *peers())]
            yield [f"{rows:,} × {columns}", f"{8 * rows * columns // 2**20:,} MB", *results]


def main() -> None:
    parts = ["tables", "banknotes", "large"]
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_options(parser)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--shapes", nargs="+", default=LARGE, help="large tables, as ROWSxCOLUMNS")
    options = parser.parse_args()

    print(describe_machine())
    if "tables" in options.only:
        compare("Defaults", ours, peers(), options)
    if "banknotes" in options.only:
        print_table("Defaults on the banknotes", ["measure", OURS], banknotes())
    if "large" in options.only:
        title = "Large generated tables: log loss / AUC / time / the process's peak memory"
        print_table(title, ["size", "the table", OURS, *peers()], large_tables(options.shapes))


if __name__ == "__main__":
    main()
