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

from banknote_lab.ui.state.links import TABS
from benchmarks.driver import APP, IDLE, ROOT, STREAMLIT, Visitor, chromium, serve
from benchmarks.samples import write_table
from benchmarks.timing import describe_machine, format_seconds, print_table, verdict

FLOOR = (*STREAMLIT, str(ROOT / "benchmarks" / "floor.py"))
LARGE_ROWS = 500_000
TRAINING = "Train: to the finished curve"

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
    visitor.page.wait_for_function(AT_REST, polling=100, timeout=60_000)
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

    def go_round(self, number: int, example: str) -> None:
        visitor = self.visitor
        self.page("Train")
        visitor.type("Hidden layers", str(60 + number))
        self.click(TRAINING, visitor.button("Train"))
        self.click("Train: a cached run", visitor.button("Train"))
        visitor.sees("From the cache")
        self.click("Train: log scale", visitor.main.get_by_text("Log scale"))
        self.page("Evaluate")
        self.tabs("Evaluate", "evaluate")
        nudge = partial(visitor.main.get_by_role("slider").press, "ArrowRight")
        self.times["Evaluate: move the threshold"].append(timed(visitor, nudge))
        self.page("Classify")
        self.click("Classify: fill from a test row", visitor.button(example))
        first = visitor.main.get_by_role("textbox").first
        first.fill(f"{float(first.input_value()) + 0.01:.5f}")
        self.click("Classify: classify", visitor.button("Classify"))
        self.tabs("Classify", "why")
        for title in ("Compare", "Data"):
            self.page(title)
            self.tabs(title, title.lower())
        self.page("Inside")
        self.page("Home")


def report(title: str, times: dict[str, list[float]], judge_training: bool) -> None:
    floor, unchanged = (statistics.median(times.pop(label)) for label in ("Redraw", "Rerun"))
    rows = [
        ["the floor: a click that redraws its chart", "", format_seconds(floor), "1.0×", ""],
        ["the floor: a click that changes nothing", "", format_seconds(unchanged), "", ""],
    ]
    for name, taken in times.items():
        ratio, target = statistics.median(taken) / floor, 3 if name == TRAINING else 2
        judged = verdict(ratio <= target) if judge_training or name != TRAINING else ""
        first, median = format_seconds(taken[0]), format_seconds(statistics.median(taken))
        rows.append([name, first, median, f"{ratio:.1f}×", judged])
    print_table(title, ["action", "first time", "median", "of the floor", ""], rows)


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
            tour.go_round(number, "faulty" if large else "Forged")
        report(title, tour.times, judge_training=not large)
        tour.visitor.context.close()
        tour.floor.context.close()


if __name__ == "__main__":
    main()
