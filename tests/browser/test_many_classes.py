"""An uploaded table of four classes, with a category and gaps, on every page."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from banknote_lab.ui.state.view import TABS


def every_tab(visitor, group):
    first, *others = TABS[group].values()
    for title in (*others, first):
        visitor.tab(title)
        yield title


def test_four_classes_go_through_every_page(visit, url, plants_file, plants_run):
    classes, test = plants_run.task.classes, plants_run.test
    visitor = visit(f"{url}/data")
    visitor.press("Your file")
    visitor.upload(plants_file)
    visitor.press("species")
    visitor.sees("plants.csv, 600 rows · Run 2", 60)
    assert tuple(trace["name"] for trace in visitor.traces()) == classes
    visitor.go("Train")
    visitor.sees(f"{test.right_of} right")

    visitor.go("Evaluate")
    visitor.sees("Balanced accuracy")
    visitor.sees(plants_run.split.sentence)
    expect(visitor.main.get_by_role("slider")).to_have_count(0)
    counts = [str(count) for row in test.matrix for count in row if count]
    expect(visitor.main.locator(".textpoint text")).to_have_text(counts)
    recalls = {name: test.against_the_rest(code).recall for code, name in enumerate(classes)}
    assert {row[0]: float(row[3]) for row in visitor.cells()[1:]} == pytest.approx(recalls)
    for title in every_tab(visitor, "evaluate"):
        if title == TABS["evaluate"]["mistakes"]:
            _, _, true, called, *_ = visitor.cells()[1]
            assert true != called
            assert {true, called} < set(classes)
        else:
            assert visitor.traces()

    visitor.go("Classify")
    visitor.press("clover")
    expect(visitor.verdict).to_contain_text("Its true class is clover")
    visitor.choose("soil", "(missing)")
    heading, *lines = visitor.classify(height="42", leaf="7.5").split()
    assert heading == "daisy"
    assert set(classes) < set(lines)
    for _ in every_tab(visitor, "why"):
        expect(visitor.verdict.locator("strong")).to_have_text("daisy")
    assert visitor.classify(height="900").startswith("No verdict")

    visitor.tab("A whole file")
    visitor.upload(plants_file)
    visitor.click(visitor.main.get_by_text("Add each row's three main reasons"))
    visitor.sees("600 rows: ")
    verdicts = pd.read_csv(visitor.download("Download the results"))
    chances = verdicts[[f"probability: {name}" for name in classes]].to_numpy()
    assert chances == pytest.approx(plants_run.chances, abs=1e-4)
    given = verdicts.dropna(subset="prediction")
    assert np.mean(given["reason_1"].str.startswith("For ")) > 0.9

    visitor.go("Compare")
    assert visitor.traces()[0]["name"] == "Run 2"
    visitor.go("Inside")
    visitor.sees(re.compile("aster.*basil.*clover.*daisy", re.DOTALL))
    visitor.go("Home")
    expect(visitor.page.locator("h1")).to_have_text("Banknote Lab")
