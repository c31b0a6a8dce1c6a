"""What choosing the split adds to reading and training: `python -m benchmarks.splitting`."""

import argparse
import time

import numpy as np
import pandas as pd

from banknote_lab import Settings, read_dataset, train
from banknote_lab.runs.splits import split_rows

COLUMNS = 10


def _tables(rows: int) -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, COLUMNS)).round(3)).add_prefix("x")
    score = table["x0"] + random.normal(size=rows) + np.linspace(-1, 1, rows)
    table["label"] = np.where(score > 0, "sold", "kept")
    patients = pd.Series(random.integers(0, 3 * rows, rows)).map("P{}".format).to_numpy()
    copies = table.iloc[random.integers(0, rows, rows)]
    moments = pd.date_range("2020-01-01", "2025-01-01", periods=rows)
    return {
        "numbers alone": table,
        "an ID that repeats": table.assign(patient_id=patients),
        "copies": copies,
        "an ID and copies": copies.assign(patient_id=patients),
        "day-first timestamps": table.assign(date=moments.strftime("%d/%m/%Y %H:%M")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[4_000, 500_000])
    sizes = parser.parse_args().rows
    train(read_dataset(_tables(200)["day-first timestamps"]))  # Imports are not what is timed.
    print("| table | rows | split | choosing | the rest | added |\n|---|---|---|---|---|---|")
    for rows in sizes:
        for title, table in _tables(rows).items():
            file = table.to_csv(index=False).encode()
            start = time.perf_counter()
            dataset = read_dataset(file)
            read = time.perf_counter()
            kind = split_rows(dataset, Settings()).kind
            choosing = time.perf_counter() - read
            train(dataset)
            rest = time.perf_counter() - start - choosing
            figures = f"{choosing:.3f} s | {rest:.2f} s | {choosing / rest:.1%}"
            print(f"| {title} | {rows:,} | {kind} | {figures} |")


if __name__ == "__main__":
    main()
