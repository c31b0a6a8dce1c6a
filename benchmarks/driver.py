"""Start the app on loopback and drive it in Chromium. The browser tests use this too."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
STREAMLIT = (sys.executable, "-m", "streamlit", "run")
APP = (*STREAMLIT, str(ROOT / "streamlit_app.py"))
WIDE, PHONE = (1280, 860), (390, 844)
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState
    === 'notRunning' && document.querySelector('h1')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')"""
TRACES = """() => document.querySelector('.js-plotly-plot')._fullData.map(
    ({name, type, x, y}) => ({name, type, x: Array.from(x ?? []), y: Array.from(y ?? [])}))"""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"{process.args!r} did not start listening")


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen[bytes]

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@contextmanager
def serve(
    command: Sequence[str] = APP,
    environment: Mapping[str, str] | None = None,
    folder: Path = ROOT,
    log: IO[bytes] | None = None,
) -> Iterator[Server]:
    port = free_port()
    process = subprocess.Popen(
        [*command, "--server.port", str(port), "--server.headless", "true"],
        cwd=folder,
        env={**os.environ, **(environment or {})},
        stdout=subprocess.DEVNULL,
        stderr=log,
    )
    try:
        wait_for_port(port, process)
        yield Server(port, process)
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


class Visitor:
    """One person's browser tab."""

    def __init__(
        self,
        browser: Browser,
        size: tuple[int, int] = WIDE,
        dark: bool = False,
        touch: bool = False,
        **options: Any,
    ) -> None:
        """`options` are those of Playwright's `new_context`."""
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            color_scheme="dark" if dark else "light",
            has_touch=touch,
            is_mobile=touch,
            user_agent="Mozilla/5.0 (Linux; Android 15) Chrome/140 Mobile" if touch else None,
            **options,
        )
        self.page: Page = self.context.new_page()
        self.main = self.page.get_by_test_id("stMain")
        self.verdict = self.page.locator("#verdict")

    def settle(self) -> None:
        """Wait until no rerun is under way, or about to be."""
        for _ in range(2):
            self.page.wait_for_timeout(120)
            self.page.wait_for_function(IDLE, timeout=60_000)

    def open(self, url: str) -> None:
        self.page.goto(url)
        self.settle()

    def reload(self) -> None:
        self.page.reload()
        self.settle()

    def click(self, target: Locator) -> None:
        target.click()
        self.settle()

    def link(self, title: str) -> Locator:
        return self.page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True)

    def go(self, title: str) -> None:
        self.click(self.link(title))

    def button(self, label: str) -> Locator:
        name = re.compile(rf"^([a-z_]+ (icon )?)?{re.escape(label)}$")  # After an icon's name.
        return self.main.get_by_role("button", name=name).or_(
            self.main.get_by_role("radio", name=name)
        )

    def press(self, label: str) -> None:
        self.click(self.button(label))

    def tab(self, title: str) -> None:
        self.click(self.main.get_by_role("tab", name=title, exact=True))

    def field(self, label: str) -> Locator:
        # While Streamlit replaces a widget, the new one stands hidden beside the old.
        return self.main.get_by_label(label, exact=True).filter(visible=True)

    def type(self, label: str, text: str) -> None:
        self.field(label).fill(text)
        self.field(label).press("Enter")
        self.settle()

    def choose(self, label: str, option: str) -> None:
        box = self.main.get_by_role("combobox", name=label)
        box.scroll_into_view_if_needed()
        self.settle()  # Scrolling closes the list.
        box.click()
        self.click(self.page.get_by_role("option", name=option, exact=True))

    def upload(self, path: Path) -> None:
        with self.page.expect_response(re.compile("upload_file"), timeout=60_000):
            self.main.locator("input[type=file]").set_input_files(path)
        self.settle()

    def classify(self, **fields: str) -> str:
        for label, text in fields.items():
            self.field(label).fill(text)
        self.press("Classify")
        return self.verdict.inner_text()

    def unfold(self, title: str) -> None:
        self.click(self.main.locator("summary").filter(has_text=title))

    def sees(self, text: str | re.Pattern[str], seconds: float = 20) -> None:
        expect(self.main).to_contain_text(text, timeout=seconds * 1000)

    def text(self) -> str:
        return self.main.inner_text()

    def download(self, label: str) -> Path:
        with self.page.expect_download() as started:
            self.button(label).click()
        return started.value.path()

    def traces(self) -> list[dict[str, Any]]:
        """What the first chart has drawn, as Plotly holds it."""
        self.main.locator(".js-plotly-plot .main-svg").first.wait_for()
        return self.page.evaluate(TRACES)

    def cells(self) -> list[list[str]]:
        """The visible cells of the first table, which is drawn on a canvas."""
        table = self.main.get_by_test_id("stDataFrame").first
        table.locator("tbody td").first.wait_for(state="attached")
        return [row.locator("th, td").all_text_contents() for row in table.locator("tr").all()]
