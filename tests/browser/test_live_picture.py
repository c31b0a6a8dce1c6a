import json
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from banknote_lab import Settings, bundled_dataset, train
from banknote_lab.analysis.sandbox.lessons import LESSONS
from benchmarks.driver import PHONE

LAPTOP = (1366, 800)
SMALL = "data=circles&layers=3&activation=tanh&solver=adam&batch_size=all&penalty=0&epochs=40"
PATIENCE = 60_000
COUNT_REQUESTS = """() => {
    window.sent = 0;
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) { sent++; send.call(this, data) };
}"""
SOME_FRAMES = (
    "async () => { for (let n = 0; n < 45; n++) await new Promise(requestAnimationFrame) }"
)
OVERFLOW = "main => [main.scrollWidth - main.clientWidth, main.scrollHeight - main.clientHeight]"


class Picture:
    """The Inside page, through its named controls."""

    def __init__(self, visitor):
        self.visitor, self.page, self.root = visitor, visitor.page, visitor.page.locator(".inside")
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.settle()

    def settle(self):
        self.root.evaluate("() => new Promise(requestAnimationFrame)", timeout=PATIENCE)
        expect(self.root).to_have_attribute("aria-busy", "false", timeout=PATIENCE)
        assert self.errors == []

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def field(self, name):
        return self.root.get_by_label(name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()
            self.settle()

    def choose(self, name, value):
        self.field(name).select_option(value)
        self.settle()

    def go_to(self, epoch):
        self.field("Epoch on show").fill(str(epoch))
        self.settle()
        assert self.epoch == epoch

    def sees(self, text):
        expect(self.root).to_contain_text(text, use_inner_text=True, timeout=PATIENCE)

    def passes(self, epoch):
        self.page.wait_for_function(
            "([text, epoch]) => text.textContent.replace(/\\D/g, '') > epoch",
            arg=[self.root.locator(".epoch").element_handle(), epoch],
            timeout=PATIENCE,
        )

    @property
    def epoch(self):
        return int(re.sub(r"\D", "", self.root.get_by_text(re.compile(r"^Epoch \d")).inner_text()))

    @property
    def costs(self):
        return [float(text) for text in self.root.locator("dd").all_inner_texts()[:2]]

    @property
    def units(self):
        return self.root.locator(".unit").count()

    def pixels(self, selector=".shade"):
        return self.root.locator(selector).evaluate_all("all => all.map(each => each.toDataURL())")

    def tap_plane(self, x, y):
        box = (square := self.root.locator(".square")).bounding_box()
        square.click(position={"x": x * box["width"], "y": y * box["height"]})
        self.settle()


@pytest.fixture
def inside(visit, url):
    return lambda query="", **options: Picture(
        visit(f"{url}/inside?{query}", **{"size": LAPTOP} | options)
    )


def test_it_opens_on_the_run_and_moves_through_time(inside, recommended):
    picture = inside()
    assert picture.visitor.main.evaluate(OVERFLOW) == [0, 0]
    box = picture.root.locator(".square").bounding_box()
    assert box["width"] == pytest.approx(box["height"], abs=1)
    assert picture.epoch == recommended.kept_epoch
    assert picture.units == sum(recommended.model.network.sizes)
    assert len(set(picture.pixels(".unit canvas"))) > 40

    trained = picture.pixels()
    picture.go_to(2)
    assert picture.pixels() != trained
    picture.press("Step")
    costs = [recommended.train_costs[3], recommended.test_costs[3]]
    assert (picture.epoch, picture.costs) == (3, pytest.approx(costs, abs=6e-4))
    picture.go_to(recommended.kept_epoch)
    assert picture.pixels() == trained
    picture.press("Reset")
    assert picture.epoch == 0

    picture.button("Play").press("Enter")
    picture.passes(10)
    picture.button("Pause").press("Space")
    picture.settle()
    picture.page.evaluate(COUNT_REQUESTS)
    epoch = picture.epoch
    picture.page.evaluate(SOME_FRAMES)
    assert (picture.epoch, picture.page.evaluate("sent")) == (epoch, 0)

    picture.visitor.go("Home")
    picture.visitor.go("Inside")
    picture.settle()
    assert picture.epoch == epoch


def test_it_is_steered_while_it_runs_and_handed_over_as_a_run(inside):
    picture = inside(SMALL)
    picture.press("Reset", "Play")
    picture.passes(20)
    picture.choose("Learning rate", "0.1")
    picture.choose("Batch size", "128")
    picture.passes(picture.epoch + 5)
    picture.press("Pause")
    picture.go_to(15)
    settings = Settings(layers=(3,), activation="tanh", solver="adam", batch_size="all", penalty=0)
    before = train(bundled_dataset("circles"), settings.changed(epochs=15))
    assert picture.costs[0] == pytest.approx(before.train_costs[15], abs=6e-4)
    picture.press("Train as a run")
    picture.sees("Run 2 was trained with these settings, without the changes made on the way")

    picture.choose("Table", "spiral-3")
    picture.choose("Noise", "0.05")
    picture.choose("Rows", "200")
    picture.choose("Activation", "identity")
    picture.press("Add a layer", "Add a unit to layer 2", "Remove a unit from layer 1", "x·y")
    assert (picture.epoch, picture.units) == (0, 3 + 2 + 4 + 3)
    picture.press("Step", "Step", "Step", "Train as a run")
    picture.sees("Run 3 has these very weights")
    picture.visitor.go("Train")
    picture.visitor.sees("Three-arm spiral, 200 rows · Run 3")


def test_units_links_and_the_plane_answer_the_pointer(inside):
    picture = inside(SMALL)
    verdict = picture.pixels()
    unit = picture.button("Unit 2 of layer 1")
    unit.hover()
    expect(picture.root.locator(".answer header")).to_contain_text("Unit 2 of layer 1")
    assert picture.pixels() != verdict

    start, end = unit.bounding_box(), picture.button("Output").bounding_box()
    middle = (start["x"] + start["width"] + end["x"]) / 2, end["y"] + end["height"] / 2
    picture.page.mouse.move(*middle)
    picture.sees(re.compile(r"Unit 2 of layer 1 → Output: weight −?\d"))
    picture.page.mouse.click(*middle)
    picture.page.keyboard.type("25")
    picture.press("Set")
    picture.page.mouse.move(middle[0] + 1, middle[1])
    picture.sees("Output: weight 25")
    assert (picture.epoch, picture.costs[0] > 2) == (40, True)

    picture.button("Output").press("Enter")
    picture.field("From").select_option("Its bias")
    picture.field("Weight").fill("-99")
    picture.field("Weight").press("Enter")
    picture.settle()
    picture.sees("50.0%")

    rows, cost = picture.pixels(".square canvas:last-child"), picture.costs[0]
    picture.press("Add points of Inner")
    picture.tap_plane(0.05, 0.05)
    assert picture.pixels(".square canvas:last-child") != rows
    assert picture.costs[0] > cost
    picture.press("Remove my points")
    assert (picture.pixels(".square canvas:last-child"), picture.costs[0]) == (rows, cost)
    picture.field("Test rows").check()
    picture.settle()
    assert picture.pixels(".square canvas:last-child") != rows


def test_one_step_follows_the_weights_on_show(with_loans, loans_run):
    with_loans.go("Inside")
    picture = Picture(with_loans)
    picture.sees("Network 1 of the 4 in Run 2")
    model, first = loans_run.model, picture.pixels()
    assert picture.units == len(model.encoder.names) + sum(model.network.sizes[1:])
    picture.press("Network 2")
    assert picture.pixels() != first
    picture.press("Play")
    picture.sees(re.compile(r"Epoch [1-9]"))
    picture.sees("Not Run 2's own weights")
    picture.press("Back to Run 2")
    assert picture.pixels() == first

    picture.choose("Across", "housing")
    picture.press("One step")
    picture.sees("gets it wrong")
    picture.sees("too long to show whole")
    picture.press("Use a small network", "Step")
    picture.sees("At epoch 1,")
    assert "⋮" not in picture.root.inner_text()
    picture.field("Row").fill("11")
    picture.field("Row").press("Enter")
    picture.sees(re.compile(rf"Row 11 is .*{loans_run.dataset.labels[10]}\."))

    picture.choose("Table", "iris")
    picture.tap_plane(0.5, 0.6)
    picture.sees("softmax")
    picture.press("3 Backward")
    found = [
        [float(text.replace("−", "-").replace("×10", "e")) for text in texts.all_inner_texts()]
        for name in ("backward pass", "by nudging")
        for texts in [picture.root.locator("figure", has_text=name).locator("td")]
    ]
    np.testing.assert_allclose(*found, rtol=1e-4, atol=1e-8)
    picture.press("4 Update")
    picture.sees("This row's cost")


def test_lessons_links_and_downloads(inside, visit):
    picture = inside()
    for lesson in LESSONS.values():
        picture.press(lesson.title)
        picture.sees(f"{lesson.question} {lesson.look_for}")
        picture.press(lesson.twist_label)
        picture.sees(lesson.then)
    picture.passes(10)
    picture.press("Pause", "One step", "2 Cost")
    assert picture.visitor.main.evaluate(OVERFLOW) == [0, 0]
    picture.page.wait_for_url(re.compile(r"inside\.stage=cost"))
    other = Picture(visit(picture.page.url, size=LAPTOP))
    assert other.root.inner_text() == picture.root.inner_text()

    with picture.page.expect_download() as started:
        picture.root.get_by_role("link", name="a network in plain NumPy").click()
    assert "dZ2 = A2 - Y" in started.value.path().read_text(encoding="utf-8")
    picture.press("Back to Run 1")
    picture.sees("How Run 1 learned")


def test_version_1_links_open(inside, textbook):
    stored = json.loads((Path(__file__).parents[1] / "stored" / "links-v1.json").read_text())
    [query] = [link["query"] for link in stored if "tabs=step" in link["query"]]
    picture = inside(query)
    picture.sees("Row 7 is Genuine. At epoch 1,000,")
    picture.sees("Is that right?")
    assert picture.costs[0] == pytest.approx(textbook.train_costs[1000], abs=6e-4)
    expect(picture.field("Across")).to_have_value("entropy")
    for tab in ("play", "units"):
        inside(query.replace("tabs=step", f"tabs={tab}")).sees("Unit 2 of layer 1")

    faulty = inside("inside.epoch=3&inside.layers=0&inside.view=step")
    faulty.visitor.sees("Hidden layers cannot be 0")
    assert faulty.epoch == 3


def test_a_wide_and_deep_network_fits_a_dark_phone_that_wants_stillness(inside):
    query = "data=digits&layers=200,8,8,8,8,8&epochs=2&penalty=0&solver=adam"
    picture = inside(query, size=PHONE, touch=True, dark=True, reduced_motion="reduce")
    assert picture.root.evaluate("root => getComputedStyle(root).color") == "rgb(230, 238, 236)"
    expect(picture.button("Unit 1 of layer 1")).to_be_visible()
    picture.root.get_by_role("button", name=re.compile("of 200")).tap()
    expect(picture.button("Unit 1 of layer 1")).to_have_count(0)
    picture.press("One step")
    expect(picture.root.get_by_text(re.compile(r"^Row \d"))).to_be_in_viewport()
    picture.press("4 Update")
    assert picture.visitor.main.evaluate(OVERFLOW)[0] == 0
    picture.press("Overfitting")
    picture.page.evaluate(SOME_FRAMES)
    assert picture.epoch == 0


def test_home_opens_on_a_film_that_asks_nothing_of_the_server(visit, url):
    visitor = visit(url, size=PHONE, touch=True)
    epoch = visitor.page.locator(".home b", has_text="Epoch")
    expect(visitor.page.locator(".home")).to_be_in_viewport(ratio=1, timeout=PATIENCE)
    visitor.page.evaluate(COUNT_REQUESTS)
    expect(epoch).not_to_have_text(epoch.inner_text(), timeout=PATIENCE)
    visitor.press("Pause")
    shown = epoch.inner_text()
    visitor.page.evaluate(SOME_FRAMES)
    assert (epoch.inner_text(), visitor.page.evaluate("sent")) == (shown, 0)
    assert not re.search("ReLU|L-BFGS", visitor.text())

    still = visit(url, reduced_motion="reduce")
    expect(still.button("Play")).to_be_visible(timeout=PATIENCE)
    still.sees(re.compile(r"9\d% of unseen notes right"))
