import gc
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_ROWS, MEMORY_VARIABLE
from banknote_lab.tables.files import budget, delimited
from banknote_lab.tables.reading import build_dataset, open_table, read_table


@pytest.fixture
def allow(monkeypatch):
    """Leave this many megabytes of the budget free."""

    def set_budget(megabytes):
        gc.collect()
        monkeypatch.setenv(MEMORY_VARIABLE, str(memory.in_use() // memory.MEGABYTE + megabytes))

    return set_budget


def test_size_is_limited_also_once_unpacked(monkeypatch, tmp_path, xlsx):
    monkeypatch.setattr(budget, "MAX_FILE_BYTES", 20_000)
    text, archive = b"1.5,2\n" * 5_000, io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("a.csv", text)
    (tmp_path / "a.csv").write_bytes(text)
    for source in (text, tmp_path / "a.csv"):
        with pytest.raises(InputError, match="holds more than the limit"):
            read_table(source)
    parquet = pd.DataFrame({"a": ["x" * 50_000]}).to_parquet(compression="gzip")
    for source in (archive.getvalue(), gzip.compress(text), xlsx(a=[[1.5, 2]] * 500), parquet):
        with pytest.raises(InputError, match="unpacks to more than the limit"):
            read_table(source)


def test_too_many_rows_are_refused_before_parsing(monkeypatch):
    monkeypatch.delattr(delimited, "_parse")
    with pytest.raises(InputError, match="limit of 2,000,000 rows"):
        read_table(b"1,2\n" * (MAX_ROWS + 2_000))


def test_rows_are_limited_in_every_format(monkeypatch, shop, csv, xlsx):
    monkeypatch.setattr(budget, "MAX_ROWS", 39)
    for data in (csv(shop), xlsx(a=shop), shop.to_parquet()):
        with pytest.raises(InputError, match="limit of 39 rows"):
            read_table(data)


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="50,000 columns"):
        read_table(b"1," * 49_999 + b"1\n")


def test_reading_is_refused_before_the_memory_is_taken(monkeypatch, allow):
    allow(10)
    monkeypatch.delattr(delimited, "_parse")
    before = memory.in_use()
    with pytest.raises(InputError, match="memory budget"):
        read_table(b"1,2,3,4\n" * 200_000)
    assert memory.in_use() == before


def test_one_far_cell_cannot_make_a_sheet_fill_the_memory(allow):
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    new.active["A1"], new.active["ZZ20000"] = 1, 2
    sheet = old.add_sheet("a")
    sheet.write(0, 0, 1)
    sheet.write(60_000, 200, 2)
    allow(100)
    for book in (new, old):
        book.save(file := io.BytesIO())
        with pytest.raises(InputError, match="memory budget"):
            read_table(file.getvalue())


def test_reading_makes_one_claim_that_only_grows(allow):
    allow(10)
    before = memory.in_use()
    with budget.ReadingClaim() as claim:
        claim.cover(size=1_000)
        of_file = claim.size
        claim.cover(rows=1_000, columns=5)
        claim.cover(size=10, rows=1_000, columns=5)
        with budget.ReadingClaim() as cells:
            cells.cover(rows=1_000, columns=5)
            assert claim.size == of_file + cells.size
        with pytest.raises(InputError, match="memory budget"):
            claim.cover(pieces=10**6)
        assert memory.in_use() == before + claim.size
    assert memory.in_use() == before


def test_small_files_that_expand_are_refused(allow):
    sparse = "@relation r\n" + "@attribute a real\n" * 1_000 + "@data\n" + "{}\n" * 20_000
    zeros = pd.DataFrame(np.zeros((500_000, 10))).add_prefix("x").to_parquet()
    lists = pd.DataFrame({"a": [np.zeros(1_000)] * 1_000}).to_parquet()
    bomb = gzip.compress(b"0,0\n" * 10**7, 1)
    allow(50)
    for data in (sparse.encode(), zeros, lists, bomb):
        with pytest.raises(InputError, match="memory budget"):
            read_table(data)


def test_tables_and_datasets_count_while_they_live(notes, csv):
    gc.collect()
    before = memory.in_use()
    table = open_table(csv(notes))
    with_table = memory.in_use()
    dataset = build_dataset(table)
    assert with_table - before >= notes.size * 8
    assert memory.in_use() - with_table >= dataset.features.size * 8
    del table, dataset
    gc.collect()
    assert memory.in_use() == before
