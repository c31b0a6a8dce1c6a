"""How fast files are read, and how much memory that takes: `python -m benchmarks.reading`."""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.tables.export import to_csv
from banknote_lab.tables.matching.rows import match_rows
from banknote_lab.tables.reading import read_dataset, read_table
from benchmarks.timing import peak_bytes

COLUMNS = 10
WORKBOOK_SHARE = 20  # A workbook of a million rows would unpack to more than the limit.

Reader = Callable[[Path], object]


def _csv(encoding: str = "ascii", separator: str = ",", decimal: str = ".") -> Reader:
    """pandas, told everything that `read_table` has to find out."""
    return partial(
        pd.read_csv, sep=separator, decimal=decimal, header=0, encoding=encoding, dtype=np.float64
    )


def _write_files(folder: Path, rows: int) -> list[tuple[str, Path, Reader, Reader]]:
    """Each case's title and file, our reader, and the one to compare it with."""
    values = np.random.default_rng(0).normal(0, 3, (rows, COLUMNS))
    frame = pd.DataFrame(values.round(4)).add_prefix("size ")
    plain = folder / "ascii.csv"
    np.savetxt(plain, values, "%.4f", ",", header=",".join(frame.columns), comments="")
    text = plain.read_text()
    windows = text.replace(",", ";").replace(".", ",").replace("size", "Größe")
    files = {
        "utf-8.csv": text.replace("size", "размер").encode(),
        "utf-16.csv": text.encode("utf-16"),
        "cp1252.csv": windows.replace("\n", "\r\n").encode("cp1252"),
        "spaces.txt": text.replace("size ", "size").replace(",", " ").encode(),
        "labelled.csv": to_csv(frame[: rows // 2].assign(label=lambda f: (f.sum(axis=1) > 0) * 1)),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    frame[: rows // WORKBOOK_SHARE].to_excel(folder / "book.xlsx", index=False)
    frame.to_parquet(folder / "table.parquet")
    for_model = partial(match_rows, schema=read_dataset(folder / "labelled.csv").schema)
    excel = partial(pd.read_excel, engine="calamine")
    return [
        ("ASCII", plain, read_table, _csv()),
        ("UTF-8", folder / "utf-8.csv", read_table, _csv("utf-8")),
        ("UTF-16", folder / "utf-16.csv", read_table, _csv("utf-16")),
        ("cp1252, `;`, `,`, CRLF", folder / "cp1252.csv", read_table, _csv("cp1252", ";", ",")),
        ("spaces", folder / "spaces.txt", read_table, _csv(separator=r"\s+")),
        ("Parquet", folder / "table.parquet", read_table, pd.read_parquet),
        (f"xlsx, {rows // WORKBOOK_SHARE:,} rows", folder / "book.xlsx", read_table, excel),
        (f"`Dataset` of {rows // 2:,} rows", folder / "labelled.csv", read_dataset, _csv()),
        ("ASCII, matched to a model", plain, for_model, _csv()),
    ]


def _measure(path: Path, ours: Reader, theirs: Reader, repeats: int) -> tuple[float, float, int]:
    """Our best time, their best time, and our extra memory. Needs a process of its own."""
    before = psutil.Process().memory_info().rss
    ours(path)
    extra = peak_bytes() - before
    best = [np.inf, np.inf]
    for _ in range(repeats):
        for index, reader in enumerate((ours, theirs)):
            start = time.perf_counter()
            reader(path)
            best[index] = min(best[index], time.perf_counter() - start)
    return best[0], best[1], extra


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"{options.rows:,} rows of {COLUMNS} four-decimal columns, best of {options.repeats}.\n")
    print("| file | size | Banknote Lab | pandas | time ratio | extra memory |")
    print("|---|--:|--:|--:|--:|--:|")
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder:
        for title, path, ours, theirs in _write_files(Path(folder), options.rows):
            with ProcessPoolExecutor(1, spawn) as pool:
                took, usual, extra = pool.submit(
                    _measure, path, ours, theirs, options.repeats
                ).result()
            size = path.stat().st_size
            print(
                f"| {title} | {size / MEGABYTE:.0f} MB | {took:.2f} s | {usual:.2f} s "
                f"| {took / usual:.2f}× | {extra / MEGABYTE:.0f} MB, {extra / size:.1f}× the file |"
            )


if __name__ == "__main__":
    main()
