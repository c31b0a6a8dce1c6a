import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from banknote_lab.models import phrases
from banknote_lab.models.entry import entry_of_row
from benchmarks.driver import PHONE, serve

GENUINE = {"variance": "3.6216", "skewness": "8.6661", "kurtosis": "-2.8073", "entropy": "-0.44699"}
FORGED = {"variance": "-1.3971", "skewness": "3.3191", "kurtosis": "-1.3927", "entropy": "-1.9948"}
ENDLESS = "solver=sgd&batch_size=8&epochs=100000&tolerance=0&penalty=0"


def test_from_a_deep_link_on_a_fresh_server_to_two_verdicts(visit):
    with serve() as server:
        visitor = visit(f"{server.url}/train")
        visitor.sees("275 of 275 right")
        for preset, costs, counts in (
            ("textbook-logistic", [0.693147, 0.256936, 0.131233, 0.097873], "1,069 of 1,097"),
            ("textbook-network", [0.692975, 0.679420, 0.273820, 0.114029], "1,074 of 1,097"),
        ):
            visitor.press(preset)
            visitor.sees("Settings changed since the run on show")
            visitor.press("Train")
            visitor.sees(f"Test: 265 of 275 right (96.4%). Training: {counts}")
            drawn, saved = visitor.traces()[0]["y"], pd.read_csv(visitor.download("Curves as CSV"))
            assert [drawn[i] for i in (0, 100, 500, 995)] == pytest.approx(costs, abs=1e-4)
            assert saved["training_cost"].tolist() == pytest.approx(drawn)
        visitor.sees("Still improving")
        for page in ("Data", "Evaluate", "Compare", "Classify"):
            visitor.go(page)
            visitor.sees("Banknotes, 1,372 rows · Run 3: a network of 4 units")
        assert visitor.classify(**FORGED).startswith("Forged")
        assert visitor.classify(**GENUINE).startswith("Genuine")
        visitor.go("Train")
        visitor.press("Train")
        visitor.sees("From the cache")
        visitor.go("Classify")
        expect(visitor.field("entropy")).to_have_value("-0.44699")


def test_the_form_names_faults_and_strangers_and_takes_a_line(visit, url):
    visitor = visit(f"{url}/classify")
    fault = visitor.classify(**GENUINE | {"variance": "", "kurtosis": "abc"})
    assert "variance" not in fault  # A blank is a gap, as in a file.
    assert "kurtosis is “abc”" in fault
    stranger = visitor.classify(variance="6", skewness="12", kurtosis="17", entropy="2")
    assert "unlike any note the model has seen" in stranger
    assert "Genuine" not in stranger
    assert "pushes" not in visitor.text()
    visitor.type("Or paste a line", "-1.3971,3.3191,-1.3927,-1.9948,1")
    expect(visitor.page.locator("#verdict")).to_contain_text("Forged")
    expect(visitor.field("skewness")).to_have_value("3.3191")


def test_on_a_phone_a_tap_gives_the_verdict_on_the_line_just_pasted(visit, url):
    visitor = visit(f"{url}/classify", size=(PHONE[0], 600), dark=True, touch=True)
    for note, expected in ((GENUINE, "Genuine"), (FORGED, "Forged"), (GENUINE, "Genuine")):
        visitor.field("Or paste a line").fill(",".join(note.values()))
        visitor.button("Classify").tap()
        visitor.settle()
        expect(visitor.field("variance")).to_have_value(note["variance"])
        expect(visitor.verdict.locator("strong")).to_have_text(expected)
        expect(visitor.verdict).to_be_in_viewport(ratio=1)
    visitor.field("Or paste a line").fill("1,2")
    expect(visitor.verdict).to_contain_text("That line has 2 values")


def test_the_verdict_follows_the_typing_which_outlasts_other_tabs_and_pages(visit, url):
    visitor = visit(f"{url}/classify")
    expect(visitor.verdict).to_contain_text("kept back from training")
    visitor.field("variance").press_sequentially("x")
    expect(visitor.verdict).to_contain_text("No verdict yet")
    visitor.field("variance").fill("1.25")
    visitor.tab("Model file")
    visitor.tab("One at a time")
    visitor.field("entropy").fill("-0.75")
    # Streamlit drops a keystroke's rerun if a change of page overtakes it within milliseconds.
    expect(visitor.page).to_have_url(re.compile(r"-0\.75"), timeout=20_000)
    visitor.go("Train")
    visitor.go("Classify")
    expect(visitor.field("variance")).to_have_value("1.25")
    expect(visitor.field("entropy")).to_have_value("-0.75")
    expect(visitor.verdict).not_to_contain_text("true class")


def test_no_field_hides_in_a_scroll_box(visit, url):
    visitor = visit(f"{url}/classify?data=breast-cancer")
    visitor.unfold("The other 18 fields")
    last, button = visitor.field("worst fractal dimension"), visitor.button("Classify")
    assert last.bounding_box()["y"] < button.bounding_box()["y"]


def test_a_typed_test_row_gets_its_probability_and_the_threshold_drives_both(visit, url, textbook):
    visitor = visit(f"{url}/train")
    visitor.press("textbook-network")
    visitor.press("Train")
    visitor.go("Evaluate")
    visitor.sees("Found 119 of 127 forged notes, with 2 false alarms")
    visitor.tab("Mistakes")
    first = visitor.cells()[1]
    row = int(first[1]) - 1
    assert first[2] == "Forged"
    visitor.press("Set a goal")
    cost = visitor.page.get_by_label("Or say how many false alarms a missed forgery costs")
    cost.fill("19")
    cost.press("Enter")
    visitor.sees("Found 127 of 127")
    visitor.sees("The threshold is 0.05, since a miss costs 19 false alarms")
    visitor.page.keyboard.press("Escape")
    visitor.go("Classify")
    verdict = visitor.classify(**entry_of_row(textbook.model, textbook.dataset, row))
    assert f"Probability of Forged: {phrases.chance(textbook.chances[row, 1])}" in verdict


def test_a_long_run_waits_for_a_click_draws_live_and_can_be_stopped(visit, url):
    visitor = visit(f"{url}/train?{ENDLESS}")
    visitor.sees("Nothing is trained yet")
    visitor.press("Train")
    visitor.sees(re.compile(r"Epoch [\d,]{2,} of 100,000"))
    assert visitor.traces()[0]["x"][-1] > 1
    other = visit(f"{url}/classify")
    assert other.classify(**GENUINE).startswith("Genuine")
    visitor.press("Stop")
    visitor.sees("Stopped at epoch")
    expect(visitor.field("Epochs")).to_have_value("100000")
    assert "Settings changed" not in visitor.text()


def test_a_diverged_run_leaves_the_working_model(visit, url):
    visitor = visit(f"{url}/train")
    expect(visitor.field("Learning rate")).to_be_disabled()
    visitor.type("Epochs", "many")
    visitor.sees("Epochs cannot be many")
    visitor.press("textbook-network")
    visitor.unfold("More settings")
    visitor.choose("Activation", "ReLU")
    visitor.field("Learning rate").fill("10000")
    visitor.press("Train")
    visitor.sees("Learning rate cannot be 10000: it should be less than or equal to 1000")
    visitor.sees("Run 1")
    visitor.type("Learning rate", "1000")
    visitor.press("Train")
    visitor.sees("Diverged")
    visitor.go("Evaluate")
    visitor.sees("275 of 275 right")
    visitor.sees("Diverged")


def test_the_data_page_changes_the_table_and_the_split(visit, url):
    visitor = visit(f"{url}/data")
    visitor.press("Shapes")
    visitor.sees("Spiral, 600 rows · Run 2")
    visitor.unfold("Test share and seed")
    visitor.main.get_by_role("slider", name="Test").press("ArrowRight")
    visitor.sees("Run 3")
    visitor.go("Evaluate")
    visitor.sees("of 150 right")


def test_a_downloaded_model_classifies_alone(visit, url, recommended, tmp_path):
    visitor = visit(f"{url}/classify?tabs=model")
    saved = visitor.download("Download the model")
    assert saved.read_text() == recommended.model.to_json()
    other, broken = visit(f"{url}/classify?data=moons&tabs=model"), tmp_path / "broken.json"
    broken.write_text(saved.read_text()[:500])
    other.upload(broken)
    other.sees("cut short")
    other.sees("Moons")
    other.upload(saved)
    other.sees("A model from a file")
    other.sees("When it was tested it got 275 of 275 right")
    assert other.classify(**FORGED).startswith("Forged")
    other.sees("they need the training rows")
    other.go("Evaluate")
    other.sees("A model file holds no rows")
