"""Every page and action in Chromium, beside a bare page: `python -m benchmarks.pages`.

A time runs from the click to the last change of the page's content, by the browser's own clock.
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Locator

from banknote_lab.ui.state.view import TABS
from benchmarks.driver import APP, IDLE, ROOT, STREAMLIT, Visitor, chromium, serve
from benchmarks.samples import write_table
from benchmarks.timing import describe_machine, format_seconds, print_table, verdict

FLOOR = (*STREAMLIT, str(ROOT / "benchmarks" / "floor.py"))
LARGE_ROWS = 500_000
TARGET = 3
"""Times the floor. It does not hold for an action that trains a network."""
TRAINS = " (trains)"

STOPWATCH = """() => {
    window.stopwatch?.observer.disconnect();
    const watch = window.stopwatch = {start: Infinity, end: 0};
    const start = () => watch.start = Math.min(watch.start, performance.now());
    for (const type of ['pointerdown', 'keydown']) addEventListener(type, start, {capture: true, once: true});
    watch.observer = new MutationObserver(changes => {
        // A table is painted on a canvas. Its unseen copy for screen readers follows on a timer.
        if (changes.some(({target}) => !target.closest?.('canvas') && !target.parentElement?.closest('canvas'))) watch.end = performance.now();
    });
    watch.observer.observe(document.querySelector('[data-testid=stMain]'), {subtree: true, childList: true, characterData: true});
    watch.observer.observe(document.querySelector('[data-testid=stApp]'), {attributeFilter: ['data-test-script-state']});
}"""  # noqa: E501
# A rerun that changes nothing leaves no trace but the server's reply.
NOTE_REPLIES = """window.WebSocket = class extends WebSocket {
    constructor(...options) {
        super(...options);
        this.addEventListener('message', () => window.stopwatch && (stopwatch.end = performance.now()));
    }
}"""  # noqa: E501
AT_REST = f"""() => ({IDLE})() && !document.querySelector('[data-testid=stProgress]')
    && stopwatch.end > stopwatch.start && performance.now() - stopwatch.end > 350"""


def timed(visitor: Visitor, act: Callable[[], object]) -> float:
    visitor.page.evaluate(STOPWATCH)
    act()
    visitor.page.wait_for_function(AT_REST, polling=100, timeout=300_000)
    return visitor.page.evaluate("stopwatch.end - stopwatch.start") / 1000


class Tour:
    """One visitor's way through the app. The floor is timed between the pages."""

    def __init__(self, visitor: Visitor, floor: Visitor) -> None:
        self.visitor, self.floor = visitor, floor
        for each in (visitor, floor):
            each.page.add_init_script(NOTE_REPLIES)
        self.times: dict[str, list[float]] = defaultdict(list)

    def click(self, name: str, target: Locator) -> None:
        self.times[name].append(timed(self.visitor, target.click))

    def page(self, title: str) -> None:
        for label in ("Redraw", "Rerun"):
            self.times[label].append(timed(self.floor, self.floor.button(label).click))
        self.click(f"{title}: open the page", self.visitor.link(title))

    def tabs(self, page: str, group: str) -> None:
        first, *others = TABS[group].values()
        for title in (*others, first):
            tab = self.visitor.main.get_by_role("tab", name=title, exact=True)
            self.click(f"{page}: tab {title}", tab)

    def fold(self, page: str, title: str) -> None:
        summary = self.visitor.main.locator("summary").filter(has_text=title)
        self.click(f"{page}: unfold {title}", summary)
        self.visitor.click(summary)

    def press(self, name: str, label: str) -> None:
        self.click(name, self.visitor.button(label))

    def toggle(self, page: str, label: str) -> None:
        self.click(f"{page}: {label.lower()}", self.visitor.main.get_by_text(label, exact=True))

    def train(self, number: int) -> None:
        self.page("Train")
        self.visitor.type("Hidden layers", str(60 + number))
        self.press(f"Train: to the finished curve{TRAINS}", "Train")
        self.press("Train: a cached run", "Train")
        self.visitor.sees("From the cache")
        self.toggle("Train", "Log scale")
        self.fold("Train", "More settings")
        self.fold("Train", "The model file")

    def evaluate(self) -> None:
        self.page("Evaluate")
        self.tabs("Evaluate", "evaluate")
        nudge = partial(self.visitor.main.get_by_role("slider").press, "ArrowRight")
        self.times["Evaluate: move the threshold"].append(timed(self.visitor, nudge))

    def classify(self, example: str) -> None:
        self.page("Classify")
        self.press("Classify: fill from a test row", example)
        first = self.visitor.main.get_by_role("textbox").first
        first.fill(f"{float(first.input_value()) + 0.01:.5f}")
        self.press("Classify: classify", "Classify")
        self.tabs("Classify", "why")
        self.tabs("Classify", "classify")

    def compare(self, number: int) -> None:
        self.page("Compare")
        self.press("Compare: the other curves", ("Test cost", "Training cost")[number % 2])
        self.tabs("Compare", "compare")

    def data(self, number: int, large: bool) -> None:
        visitor = self.visitor
        self.page("Data")
        self.tabs("Data", "data")
        self.toggle("Data", "Ring the test rows")
        visitor.main.get_by_role("combobox", name="Up").click()
        option = visitor.page.get_by_role("option").nth(1 + number % 2)
        self.click("Data: plot another feature", option)
        self.fold("Data", "Test share")
        self.press("Data: another split" + TRAINS * (not large), "Random")
        visitor.press("Auto")
        if large:
            self.fold("Data", "was read")
        else:
            self.press("Data: another table", "Iris")
            visitor.press("Banknotes")

    def go_round(self, number: int, large: bool) -> None:
        self.train(number)
        self.evaluate()
        self.classify("faulty" if large else "Forged")
        self.compare(number)
        self.data(number, large)
        self.click("Share: open the box", self.visitor.main.get_by_role("button", name="Share"))
        self.visitor.page.keyboard.press("Escape")
        self.visitor.settle()
        self.page("Inside")
        self.page("Home")


def report(title: str, times: dict[str, list[float]]) -> None:
    floor, unchanged = (statistics.median(times.pop(label)) for label in ("Redraw", "Rerun"))
    rows = [
        ["the floor: a click that redraws its chart", "", format_seconds(floor), "1.0×", ""],
        ["the floor: a click that changes nothing", "", format_seconds(unchanged), "", ""],
    ]
    for name, taken in times.items():
        ratio = statistics.median(taken) / floor
        judged = "" if name.endswith(TRAINS) else verdict(ratio <= TARGET)
        first, median = format_seconds(taken[0]), format_seconds(statistics.median(taken))
        rows.append([name, first, median, f"{ratio:.1f}×", judged])
    print_table(
        title, ["action", "first time", "median", "of the floor", f"target {TARGET}×"], rows
    )


def launch_seconds(browser: Browser, command: tuple[str, ...]) -> float:
    visitor, start = Visitor(browser), time.perf_counter()
    with serve(command) as server:
        visitor.page.goto(f"{server.url}/train" if command == APP else server.url)
        visitor.page.locator(".scatterlayer .js-line").first.wait_for(state="attached")
        taken = time.perf_counter() - start
    visitor.context.close()
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["launch", "banknotes", "upload"])
    options = parser.parse_args()
    print(describe_machine())
    with chromium() as browser:
        if options.only in (None, "launch"):
            pairs = [[launch_seconds(browser, each) for each in (APP, FLOOR)] for _ in range(5)]
            ours, bare = (statistics.median(times) for times in zip(*pairs, strict=True))
            row = [*map(format_seconds, (ours, bare)), f"{ours / bare:.2f}×"]
            header = ["app", "floor", "ratio", "target 1.25×"]
            print_table("Launch to the first chart", header, [[*row, verdict(ours <= 1.25 * bare)]])
        for table in ("banknotes", "upload"):
            if options.only in (None, table):
                tour_table(browser, table == "upload", options.rounds)


def tour_table(browser: Browser, large: bool, rounds: int) -> None:
    with serve() as app, serve(FLOOR) as floor, tempfile.TemporaryDirectory() as folder:
        tour = Tour(Visitor(browser), Visitor(browser))
        tour.floor.open(floor.url)
        tour.visitor.open(f"{app.url}/data")
        title = "The banknotes"
        if large:
            path = write_table(Path(folder, "large.csv"), LARGE_ROWS)
            tour.visitor.press("Your file")
            start = time.perf_counter()
            tour.visitor.upload(path)
            tour.visitor.sees("Run 2", 300)
            taken = format_seconds(time.perf_counter() - start)
            title = f"A {LARGE_ROWS:,}-row upload (uploaded, read and trained in {taken})"
        for number in range(rounds):
            tour.go_round(number, large)
        report(title, tour.times)
        tour.visitor.context.close()
        tour.floor.context.close()


if __name__ == "__main__":
    main()
