import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from banknote_lab.tables.bundled import bundled_dataset


@pytest.fixture
def shop():
    """Forty rows: two columns of fractions, one of categories, and a label with 14 bad."""
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "width": random.normal(0, 3, 40).round(4),
            "income": random.normal(30_000, 9_000, 40).round(2),
            "city": random.choice(["Paris", "New York", "Rome"], 40),
            "outcome": np.where(np.arange(40) % 3 == 0, "bad", "good"),
        }
    )


@pytest.fixture
def notes():
    """The banknote table as UCI codes it."""
    dataset = bundled_dataset("banknotes")
    return dataset.features.assign(**{"class": dataset.codes.astype(int)})


@pytest.fixture(scope="session")
def csv():
    def write(frame, **options):
        return frame.to_csv(**{"index": False, "lineterminator": "\n", **options}).encode()

    return write


@pytest.fixture(scope="session")
def xlsx():
    def write(**sheets):
        book, file = openpyxl.Workbook(), io.BytesIO()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            if isinstance(rows, pd.DataFrame):
                rows = [list(rows), *rows.to_numpy(object).tolist()]
            for row in rows:
                sheet.append(row)
        book.save(file)
        return file.getvalue()

    return write
