"""Each kind of split, chosen on Data and followed to the other pages."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.driver import PHONE


def visits(rows, first_patient=0):
    random = np.random.default_rng(first_patient)
    patient = random.integers(0, 60, rows)
    risk = random.normal(size=60)[patient]
    return pd.DataFrame(
        {
            "patient_id": [f"P{first_patient + number}" for number in patient],
            "seen": pd.date_range("2024-01-01", periods=rows).strftime("%d/%m/%Y"),
            "pulse": random.normal(70 + 8 * risk, 4).round(1),
            "weight": random.normal(80, 9, rows).round(1),
            "ill": np.where(risk > 0, "yes", "no"),
        }
    )


@pytest.fixture
def upload(visit, url, tmp_path):
    def with_table(table, **options):
        table.to_csv(tmp_path / "table.csv", index=False)
        visitor = visit(f"{url}/data", **options)
        visitor.press("Your file")
        visitor.upload(tmp_path / "table.csv")
        return visitor

    return with_table


def test_groups_time_and_random_rows(upload):
    visitor = upload(visits(300))
    visitor.sees("Run 2")
    visitor.sees('since "patient_id" repeats')
    expect(visitor.main.locator("#split")).to_contain_text('One bar for each "patient_id"')
    visitor.press("Random")
    visitor.sees("Tested on 60 rows picked at random")
    visitor.sees("Run 3")
    visitor.press("By group")
    visitor.sees("patients that training never saw")
    visitor.press("By time")
    visitor.sees("Tested on the latest 60 rows, from 28/08/2024 on")
    visitor.unfold("Test share")
    visitor.sees("kept back to judge")
    expect(visitor.field("Split seed")).to_have_count(0)
    visitor.choose("Order the rows by", "weight")
    visitor.sees('going by "weight"')
    visitor.sees("Run 6")
    visitor.go("Evaluate")
    visitor.sees('going by "weight"')


def test_a_test_file_and_a_correction_outlast_a_reload_and_another_table(upload, tmp_path):
    later = visits(50, first_patient=100)
    later.loc[:1, "ill"] = ""
    later.to_csv(tmp_path / "later.csv", sep=";", index=False)
    visitor = upload(visits(300))
    visitor.sees("Run 2")
    visitor.press("Test file")
    visitor.sees("Until a test file is in use")
    visitor.main.locator("input[type=file]").last.set_input_files(tmp_path / "later.csv")
    visitor.sees("Left out 2 rows without a label")
    visitor.sees("Run 3")
    visitor.unfold("table.csv")
    visitor.choose("Correct a column", "weight")
    visitor.choose("Read it as", "ignore")
    visitor.sees("Run 4")
    visitor.reload()
    visitor.press("Iris")
    visitor.sees("Run 5")
    visitor.press("Your file")
    visitor.sees("Run 4")
    visitor.sees("label ill, 1 feature")
    visitor.sees("later.csv")
    visitor.go("Evaluate")
    visitor.sees("Tested on the 48 rows of a separate test file")
    visitor.go("Data")
    visitor.press("Remove the test file")
    visitor.sees("300 rows · Run 6")
    visitor.sees('since "patient_id" repeats')


def test_day_or_month_is_one_tap_at_the_first_training(upload):
    day = np.arange(432) // 3
    wave = np.sin(day / 4) + np.random.default_rng(0).normal(0, 0.3, len(day))
    table = pd.DataFrame(
        {
            "date": [f"{each % 12 + 1:02}/{each // 12 + 1:02}/2025" for each in day],
            "load": np.random.default_rng(1).normal(wave).round(3),
            "label": np.where(wave > 0, "fault", "fine"),
        }
    )
    visitor = upload(table, size=PHONE, touch=True)
    visitor.sees("begin with the day or the month?")
    visitor.press("Day first: 2 January")
    visitor.sees("Run 2")
    visitor.sees("from 08/10/2025 on")
    visitor.press("Month first")
    visitor.sees("from 10/08/2025 on")
