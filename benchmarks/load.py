"""A class of visitors on a 1 GB server, on loopback: `python -m benchmarks.load`.

Visitors speak Streamlit's own protocol, since thirty browsers would take all of a small machine.
They give no key and never come back, so all their sessions are kept until memory runs short.
The server is told that its host has 1 GB, and is killed if it ever holds more than that.
"""

import asyncio
import statistics
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from banknote_lab.hosting.memory import MEGABYTE
from benchmarks.driver import Server, Visitor, chromium
from benchmarks.probe import Probe, serve_with_probe
from benchmarks.samples import write_table
from benchmarks.timing import describe_machine, format_seconds, print_table

HOST_MEGABYTES = 1024
ON_A_SMALL_HOST = (
    "from banknote_lab.hosting import memory;"
    f"memory.allowed_bytes = lambda: {HOST_MEGABYTES * MEGABYTE}"
)
CLASS_SIZE, PASSERS_BY, WAVE = 30, 300, 10
UPLOADED_ROWS = (200_000, 400_000, 400_000, 800_000, 400_000, 400_000, 800_000)
THINKING_SECONDS = 1.0
FEATURES = ("variance", "skewness", "kurtosis", "entropy")
NOTES = {
    "Genuine": ("3.6216", "8.6661", "-2.8073", "-0.44699"),
    "Forged": ("-1.3971", "3.3191", "-1.3927", "-1.9948"),
}

Times = dict[str, list[float]]


class Client:
    """Just enough of a browser: it reruns a page with some widgets set, and keeps the elements."""

    def __init__(self, socket: ClientConnection, query: str, times: Times) -> None:
        self._socket, self._query, self._times = socket, query, times
        self._page = ""
        self._elements: list[Any] = []

    @property
    def text(self) -> str:
        return " ".join(str(getattr(element, "body", "")) for element in self._elements)

    def has(self, label: str) -> bool:
        return any(getattr(element, "label", None) == label for element in self._elements)

    async def run(
        self, action: str, page: str | None = None, widgets: dict[str, str | bool] | None = None
    ) -> None:
        self._page = self._page if page is None else page
        message = BackMsg()
        message.rerun_script.page_name = self._page
        message.rerun_script.query_string = self._query
        ids = {e.label: e.id for e in self._elements if hasattr(e, "label") and hasattr(e, "id")}
        for label, value in (widgets or {}).items():
            state = message.rerun_script.widget_states.widgets.add(id=ids[label])
            setattr(state, "trigger_value" if value is True else "string_value", value)
        start = time.perf_counter()
        await self._socket.send(message.SerializeToString())
        await asyncio.wait_for(self._receive(), 120)
        self._times[action].append(time.perf_counter() - start)

    async def _receive(self) -> None:
        while True:
            reply = ForwardMsg.FromString(await self._socket.recv(decode=False))
            kind, element = reply.WhichOneof("type"), reply.delta.new_element
            if kind == "new_session":
                self._elements = []
            elif kind == "page_info_changed":
                self._query = reply.page_info_changed.query_string
            elif name := element.WhichOneof("type"):
                if name == "exception" or element.alert.format == element.alert.ERROR:
                    raise RuntimeError(f"{self._page} showed an error: {element}")
                self._elements.append(getattr(element, name))
            elif kind == "script_finished" and reply.script_finished == reply.FINISHED_SUCCESSFULLY:
                return

    async def until_trained(self) -> None:
        for _ in range(600):
            if not self.has("Stop"):
                return
            await asyncio.sleep(1)
            await self.run("poll a running job")
        raise RuntimeError("Training never ended")

    async def classify(self, expected: str) -> None:
        typed: dict[str, str | bool] = dict(zip(FEATURES, NOTES[expected], strict=True))
        await self.run("classify a note", widgets=typed)
        if f">{expected}</strong>" not in self.text:
            raise RuntimeError(f"A {expected} note got another verdict")


@asynccontextmanager
async def arrive(server: Server, query: str, times: Times) -> AsyncIterator[Client]:
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    protocols = [Subprotocol("streamlit")]
    async with connect(address, subprotocols=protocols, max_size=None, proxy=None) as socket:
        yield Client(socket, query, times)


async def pupil(server: Server, number: int, times: Times) -> None:
    """Each has a seed of their own, so that no run comes from the cache."""
    await asyncio.sleep(number / CLASS_SIZE * THINKING_SECONDS)
    small_batches = number % 4 == 0
    query = f"seed={number}" + "&solver=adam&tolerance=0&batch_size=32&epochs=20" * small_batches
    async with arrive(server, query, times) as client:
        await client.run("arrive, with a first run", "train")
        await client.until_trained()
        await asyncio.sleep(THINKING_SECONDS)
        changes: dict[str, str | bool] = {"Hidden layers": "32", "Train": True}
        if small_batches:
            changes |= {"Epochs": "1500"}
        await client.run("press Train", widgets=changes)
        for page in ("evaluate", "data", "inside", "compare", "classify"):
            await asyncio.sleep(THINKING_SECONDS)
            await client.run("switch page", page)
        for expected in [*NOTES] * 2:
            await asyncio.sleep(THINKING_SECONDS)
            await client.classify(expected)
        await client.until_trained()
        if "Run 2: a network of 32 units" not in client.text:
            raise RuntimeError(f"Visitor {number} never got their run")
        await client.classify("Forged")


async def passer_by(server: Server, number: int) -> None:
    async with arrive(server, f"seed={1000 + number}", defaultdict(list)) as client:
        await client.run("arrive", "evaluate")
        await client.until_trained()
        await client.run("switch page", "inside")
        await client.run("switch page", "classify")
        await client.classify("Genuine")


class MemoryGuard(threading.Thread):
    def __init__(self, probe: Probe) -> None:
        super().__init__(daemon=True)
        self._probe, self._process, self.peak = probe, psutil.Process(probe.server.process.pid), 0

    def row(self, when: str) -> list[object]:
        """A new session is never refused, so the next sweep may be needed to make room for it."""
        deadline = time.monotonic() + 30
        while (figures := self._probe.read())["in_use"] > figures["budget"]:
            if time.monotonic() > deadline:
                raise RuntimeError(f"The budget is overdrawn {when}: {figures}")
        used = f"{figures['in_use'] // MEGABYTE} of {figures['budget'] // MEGABYTE}"
        return [when, figures["kept"], used, self.megabytes()]

    def megabytes(self) -> int:
        return self._process.memory_info().rss // MEGABYTE

    def run(self) -> None:
        with suppress(psutil.Error):
            while self.peak <= HOST_MEGABYTES:
                self.peak = max(self.peak, self.megabytes())
                time.sleep(0.01)
            print(f"The server reached {self.peak} MB, and was killed.", flush=True)
            self._process.kill()


async def crowd(server: Server, guard: MemoryGuard) -> list[list[object]]:
    await passer_by(server, -1)
    memory: list[list[object]] = [guard.row("after one visitor")]
    times: Times = defaultdict(list)
    await asyncio.gather(*(pupil(server, number, times) for number in range(CLASS_SIZE)))
    memory.append(guard.row(f"after {CLASS_SIZE} at once"))

    def row(action: str, taken: list[float]) -> list[object]:
        late = statistics.quantiles(taken, n=20, method="inclusive")[-1] if taken[1:] else taken[0]
        figures = statistics.median(taken), late, max(taken)
        return [action, len(taken), *map(format_seconds, figures)]

    print_table(
        f"{CLASS_SIZE} visitors at once, each acting every {THINKING_SECONDS:g} s",
        ["action", "count", "median", "95th percentile", "slowest"],
        [row(*item) for item in times.items()],
    )
    for first in range(0, PASSERS_BY, WAVE):
        await asyncio.gather(*(passer_by(server, first + n) for n in range(WAVE)))
        if (first + WAVE) % (PASSERS_BY // 6) == 0:
            memory.append(guard.row(f"after {first + WAVE} more came and went"))
    return memory


def uploads(server: Server, guard: MemoryGuard) -> list[list[object]]:
    """Visitors stay, with ever larger tables, so that the budget has to refuse some."""
    memory: list[list[object]] = []
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for rows in UPLOADED_ROWS:
            path = write_table(Path(folder, "table.csv"), rows)
            visitor = Visitor(browser)
            visitor.open(f"{server.url}/data")
            visitor.press("Your file")
            visitor.upload(path)
            refusal = visitor.main.get_by_text("memory budget")
            refusal.or_(visitor.main.get_by_text("Run 2")).wait_for(timeout=120_000)
            fate = "refused" if refusal.count() else "trained"
            size = path.stat().st_size // MEGABYTE
            memory.append(guard.row(f"an upload of {rows:,} rows ({size} MB): {fate}"))
    return memory


def main() -> None:
    print(describe_machine())
    with serve_with_probe(ON_A_SMALL_HOST) as probe:
        server, guard = probe.server, MemoryGuard(probe)
        guard.start()
        memory = asyncio.run(crowd(server, guard)) + uploads(server, guard)
        asyncio.run(passer_by(server, -2))
    columns = ["when", "sessions kept", "budget in use, MB", "process, MB"]
    print_table("The server's memory", columns, [*memory, ["peak", "", "", guard.peak]])
    print("\nNo visitor saw an error or a wrong verdict: either would have ended this run.")


if __name__ == "__main__":
    main()
