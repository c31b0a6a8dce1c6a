"""Seeded: a failure names the seed that repeats it."""

import contextlib
import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.decimal_marks import DecimalMark
from banknote_lab.tables.export import to_csv
from banknote_lab.tables.files.separators import split_line
from banknote_lab.tables.matching.rows import match_rows
from banknote_lab.tables.numerals import parse_number, read_numbers
from banknote_lab.tables.reading import build_dataset, open_table, sheet_names

WORDS = ["red", "dark blue", "a, b", "c;d", 'say "hi"', "None", "O'Neil", "x|y"]
LABELS = [("0", "1"), ("1", "2"), ("-1", "1"), ("True", "False"), ("cat", "dog")]


def random_column(draw, rows, gaps):
    scale, digits = 10 ** draw.randint(0, 5), draw.choice([1, 2, 4, 12])
    words, wholes = draw.sample(WORDS, 3), draw.sample(range(-50, 5_000), rows // 3)
    make = draw.choice(
        [
            lambda row: round(draw.gauss(0, scale), digits),
            lambda row: wholes[row % len(wholes)],
            lambda row: words[row % 3],
        ]
    )
    return [None if gaps and draw.random() < 0.05 else make(row) for row in range(rows)]


def write_text(draw, header, rows, separator):
    decimal = draw.choice(".,")
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    lines = []
    for row in [header, *rows] if header else rows:
        line = io.StringIO()
        cells = [repr(c).replace(".", decimal) if isinstance(c, float) else c for c in row]
        csv.writer(line, delimiter=separator, quoting=quoting).writerow(cells)
        lines.append(line.getvalue().rstrip("\r\n"))
    for extra in draw.sample(["", "", "   ", "# checked by hand"], draw.randint(0, 2)):
        lines.insert(draw.randint(1, len(lines)), extra)
    title = draw.choice([[], [], ["Measurements", ""], ["# From the lab, 2024", "#"]])
    end = draw.choice(["\n", "\r\n", "\r"])
    text = end.join(title + lines) + draw.choice(["", end, end * 3])
    return text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"]))


def plain(column):
    return column.astype(object).where(column.notna(), None).tolist()


@pytest.mark.parametrize("seed", range(150))
def test_random_tables_in_random_layouts_read_back_equal(seed, xlsx):
    draw = random.Random(seed)
    separator = draw.choice([",", ";", "\t", "|", " ", "sheet"])
    size, classes = draw.randint(30, 80), draw.choice(LABELS)
    columns = [random_column(draw, size, separator != " ") for _ in range(draw.randint(2, 6))]
    labels = [classes[row % 4 == 0] for row in range(size)]
    place = draw.randint(0, len(columns))
    header = [f"size {index}" for index in range(len(columns))]
    header = draw.choice([None, [*header[:place], "class", *header[place:]]])
    rows = list(zip(*columns[:place], labels, *columns[place:], strict=True))
    if separator == "sheet":
        data = xlsx(data=[header, *rows] if header else rows)
        columns = [[float(f"{c:.16g}") if type(c) is float else c for c in cs] for cs in columns]
    else:
        data = write_text(draw, header, rows, separator)

    table = open_table(data)
    assert list(table.frame) == (header or [f"column {i + 1}" for i in range(len(rows[0]))])
    assert open_table(data, table.layout).frame.equals(table.frame)
    dataset = build_dataset(table, None if header else f"column {place + 1}")
    assert [plain(column) for _, column in dataset.features.items()] == columns
    assert dataset.labels.tolist() == labels
    for source in (data, table.frame, to_csv(table.frame)):
        matched = match_rows(source, dataset.schema)
        assert matched.features.equals(dataset.features)
        np.testing.assert_array_equal(matched.labels, dataset.codes)


def test_no_text_trips_the_reading_of_numbers():
    draw = random.Random(0)
    pieces = ["1", "23", "456", "456", "0", ",", ",", ".", ".", " ", "-", "e", "(", ")", "%", "'"]
    texts = pd.Series(["".join(draw.choices(pieces, k=draw.randint(1, 7))) for _ in range(50_000)])
    for decimal in (DecimalMark("."), DecimalMark(",", "shown")):
        assert not np.isinf(read_numbers(texts, decimal).values).any()


def damaged(draw, data):
    data = bytearray(data)
    for _ in range(draw.choice([1, 3, 30])):
        place = draw.randrange(len(data))
        data[place : place + draw.choice([0, 1, 1, 1, 9])] = draw.choice(
            [draw.randbytes(1), draw.choice([b'"', b",", b"\n", b"#", b"\0", b" "])]
        )
    return bytes(data)


@pytest.mark.parametrize("seed", range(8))
def test_arbitrary_bytes_raise_only_input_error(seed, shop, csv, xlsx):
    draw = random.Random(seed)
    schema = build_dataset(open_table(csv(shop))).schema
    arff = b"@relation r\n@attribute a real\n@attribute c {x,y}\n@data\n" + b"1,x\n2,y\n" * 12
    files = [csv(shop), csv(shop, sep=" "), xlsx(a=shop), shop.to_parquet(), arff]
    files.append(gzip.compress(csv(shop)))
    pieces = [*',,;;\t|  \n\n\n\r""\'#%.-+e01927ab\0é−(', "1.5", "NA", "class", "1e999", "total"]
    for _ in range(25):
        text = "".join(draw.choices(pieces, k=draw.choice([2, 6, 30, 400])))
        split_line(text)
        parse_number(text)
        for data in (draw.randbytes(len(text)), text.encode(), damaged(draw, draw.choice(files))):
            sheet_names(data)
            try:
                table = open_table(data)
                to_csv(table.frame)
                match_rows(table, schema, []).labels  # noqa: B018
                with contextlib.suppress(InputError):
                    match_rows(data, schema, ["width", "city"])
                build_dataset(table)
            except InputError as error:
                assert str(error).isprintable()
