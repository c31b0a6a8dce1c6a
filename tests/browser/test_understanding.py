import re

import pytest
from playwright.sync_api import expect

from banknote_lab.models import phrases
from banknote_lab.models.entry import entry_of_row


def test_sweeping_cross_validating_and_tuning(on_either_table):
    visitor, run = on_either_table
    visitor.go("Compare")
    visitor.tab("Sweep a setting")
    visitor.press("Width")
    visitor.sees("Current run")
    names = [trace["name"] for trace in visitor.traces()]
    assert [re.match(r"Width (\d+)", name)[1] for name in names] == ["2", "4", "16", "64"]
    visitor.choose("Current run", names[0])
    visitor.sees(f"· Run {2 if run.dataset.bundled else 3}:")

    visitor.tab("Cross-validate")
    visitor.press("Cross-validate")
    visitor.sees("5 folds of the", 90)
    verdicts = {row[0]: row[-1] for row in visitor.cells()[1:]}
    assert (len(verdicts), verdicts["Majority class"]) == (5, "worse")

    visitor.tab("Find good settings")
    visitor.press("Start the search")
    visitor.sees("Best:", 90)
    visitor.press("Adopt and train")
    visitor.sees("The current run has these settings")
    visitor.tab("Your runs")
    assert len(visitor.traces()) >= 2


def test_a_verdict_is_explained(on_either_table):
    visitor, run = on_either_table
    visitor.go("Classify")
    visitor.press(run.task.worded[1])
    visitor.sees(f"Its true class is {run.task.worded[1]}")
    row = int(re.search(r"Row ([\d,]+), kept back", visitor.text())[1].replace(",", "")) - 1
    visitor.sees(f"training rows, to {phrases.chance(run.chances[row, 1])}")
    assert len(visitor.traces()[0]["x"]) == 4
    visitor.tab("What if")
    assert visitor.traces()[-1]["y"] == pytest.approx([run.chances[row, 1]])
    visitor.tab("Where")
    assert visitor.traces()[-1]["x"] == pytest.approx([run.dataset.features.iloc[row, 0]])
    visitor.tab("Similar")
    assert {int(cells[0]) - 1 for cells in visitor.cells()[1:]} <= set(run.split.train)


def test_evaluation_goes_deeper_and_a_mistake_opens_in_the_form(on_either_table):
    visitor, run = on_either_table
    visitor.go("Evaluate")
    visitor.tab("Importance")
    rises = visitor.traces()[0]["x"]
    assert rises == sorted(rises, reverse=True)
    assert rises[0] > 0.1
    visitor.tab("Calibration")
    assert visitor.traces()[1]["y"][0] < 0.1 < 0.8 < visitor.traces()[1]["y"][-1]
    visitor.main.get_by_role("slider").press("End")
    visitor.tab("Mistakes")
    row = run.with_threshold(0.999).mistaken_rows[0]
    table, first_button = visitor.main.get_by_test_id("stDataFrame"), {"x": 40, "y": 52}
    table.hover(position=first_button)
    visitor.settle()
    table.click(position=first_button, delay=100)
    visitor.sees(f"Row {row + 1:,}, kept back from training")
    name, text = list(entry_of_row(run.model, run.dataset, row).items())[1]
    expect(visitor.field(name)).to_have_value(text)
