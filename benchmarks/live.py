"""The live picture, with 2-8-8-1 on the spiral: `python -m benchmarks.live`.

One visitor plays in Chromium. Thirty then play at once by speaking Streamlit's own protocol, since
thirty browsers would take all of a small machine.
"""

import asyncio
import base64
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.driver import Server, Visitor, chromium, serve
from benchmarks.load import NOTES, Times, arrive
from benchmarks.timing import describe_machine, format_seconds, print_table, verdict

SPIRAL = (
    "data=spiral&layers=8,8&activation=tanh&solver=adam&batch_size=128&penalty=0&epochs=60"
    "&tolerance=0"
)
SECONDS, CLASS_SIZE, CHANGES = 10, 30, 9

Row = list[object]

WATCH_FRAMES = """(root, seconds) => new Promise(done => {
    const epoch = root.querySelector(".epoch"), shade = root.querySelector(".shade");
    const probe = new OffscreenCanvas(4, 4).getContext("2d", {willReadFrequently: true});
    const counts = {drawn: 0, blank: 0};
    let first, shown = epoch.textContent;
    requestAnimationFrame(function look(now) {
        first ??= now;
        probe.clearRect(0, 0, 4, 4);
        probe.drawImage(shade, 0, 0, 4, 4);
        const isPainted = probe.getImageData(0, 0, 4, 4).data.some(Boolean);
        counts.blank += !(isPainted && shade.checkVisibility({opacityProperty: true}));
        counts.drawn += epoch.textContent !== shown;
        shown = epoch.textContent;
        if (now - first < 1000 * seconds) requestAnimationFrame(look);
        else done({rate: 1000 * counts.drawn / (now - first), blank: counts.blank});
    });
})"""
# Play stands still from a change until its result is there, so the next epoch drawn has it.
TIME_CHANGE = """(root, [name, value]) => new Promise(done => {
    const epoch = root.querySelector(".epoch"), select = root.querySelector(`[name=${name}]`);
    const shown = epoch.textContent, began = performance.now();
    select.value = value;
    select.dispatchEvent(new Event("change"));
    requestAnimationFrame(function look() {
        if (epoch.textContent === shown) requestAnimationFrame(look);
        else done((performance.now() - began) / 1000);
    });
})"""


def share_of_a_core(server: Server, during: Callable[[], object]) -> float:
    process = psutil.Process(server.process.pid)
    before, began = sum(process.cpu_times()[:2]), time.perf_counter()
    during()
    return (sum(process.cpu_times()[:2]) - before) / (time.perf_counter() - began)


def one_visitor(server: Server, visitor: Visitor) -> Iterator[Row]:
    page, requests, frames = visitor.page, list[object](), dict[str, float]()
    page.on("websocket", lambda socket: socket.on("framesent", lambda sent: requests.append(sent)))
    visitor.open(f"{server.url}/inside?{SPIRAL}")
    picture = page.locator(".inside")
    visitor.button("Play").click()
    page.wait_for_timeout(3000)

    share = share_of_a_core(server, lambda: frames.update(picture.evaluate(WATCH_FRAMES, SECONDS)))
    yield ["new pictures a second", f"{frames['rate']:.1f}", "60", verdict(frames["rate"] >= 59)]
    yield ["blank frames", frames["blank"], "0", verdict(frames["blank"] == 0)]
    yield ["the server, playing", f"{share:.1%} of a core", "under 5%", verdict(share < 0.05)]

    for name, values in (("learning_rate", ("0.03", "0.01")), ("activation", ("relu", "tanh"))):
        taken = []
        for turn in range(CHANGES):
            taken.append(picture.evaluate(TIME_CHANGE, [name, values[turn % 2]]))
            page.wait_for_timeout(500)
        median, slowest = statistics.median(taken), max(taken)
        figure = f"{format_seconds(median)} (slowest {format_seconds(slowest)})"
        yield [f"a change of {name.replace('_', ' ')}", figure, "150 ms", verdict(slowest < 0.15)]

    def at_rest(name: str) -> Row:
        page.wait_for_timeout(1000)
        requests.clear()
        share = share_of_a_core(server, lambda: page.wait_for_timeout(4000))
        return [
            name,
            f"{len(requests)} requests, {share:.1%} of a core",
            "0",
            verdict(not requests),
        ]

    visitor.button("Pause").click()
    yield at_rest("the server, paused")
    visitor.button("Play").click()
    # A headless tab cannot be hidden, so do what a browser does to one: withhold its frames.
    page.evaluate("() => { window.requestAnimationFrame = () => 1 }")
    yield at_rest("the server, with no animation frames, as in a hidden tab")
    visitor.open(server.url)
    yield at_rest("the server, while Home plays")


class Player:
    """Asks for epochs as the browser does: two seconds' worth, whenever under one is left."""

    def __init__(self, socket: ClientConnection, query: str) -> None:
        self._socket, self._query = socket, query
        self._component = self._fragment = ""
        self._message: dict[str, Any] = {}

    async def _rerun(self, request: dict[str, Any] | None = None) -> None:
        message = BackMsg()
        rerun = message.rerun_script
        rerun.page_name, rerun.query_string = "inside", self._query
        if request:
            rerun.fragment_id = self._fragment
            rerun.widget_states.widgets.add(id=self._component, json_value="{}")
            events = f"$$STREAMLIT_INTERNAL_KEY_{self._component}__events"
            state = rerun.widget_states.widgets.add(id=events)
            state.json_trigger_value = json.dumps([{"event": "request", "value": request}])
        await self._socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self._socket.recv(decode=False))
            component = reply.delta.new_element.bidi_component
            if component.component_name == "live_picture":
                self._component, self._fragment = component.id, reply.delta.fragment_id
                self._message = json.loads(component.json)["message"]
            if reply.delta.new_element.HasField("exception"):
                raise RuntimeError("Inside showed an error")
            has_ended = reply.WhichOneof("type") == "script_finished"
            if has_ended and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN:
                return

    async def open(self) -> None:
        await self._rerun()
        while not self._message:  # Its run is still training.
            await asyncio.sleep(0.5)
            await self._rerun()

    async def play(self, seconds: float) -> float:
        """The epochs shown in a second. The clock stands still while none is in hand."""
        frame_bytes = 4 * self._message["scene"]["weightCount"]
        first = shown = held = self._message["start"]
        began = ticked = time.perf_counter()
        while ticked < began + seconds:
            pace = self._message["pace"]
            await asyncio.sleep(max(0, held - shown - pace) / pace)
            request = {"id": str(ticked), "version": self._message["version"], "epoch": int(shown)}
            await self._rerun(
                request | {"known": held + 1, "start": held + 1, "count": round(2 * pace)}
            )
            now = time.perf_counter()
            shown, ticked = min(held, shown + pace * (now - ticked)), now
            arrived = len(base64.b64decode(self._message["weights"])) // frame_bytes
            held = self._message["start"] + arrived - 1
        return (shown - first) / (ticked - began)


async def a_class(server: Server) -> list[Row]:
    address, protocols = f"ws://127.0.0.1:{server.port}/_stcore/stream", [Subprotocol("streamlit")]
    sockets = [
        await connect(address, subprotocols=protocols, max_size=None, proxy=None)
        for _ in range(CLASS_SIZE)
    ]
    players = [Player(socket, f"{SPIRAL}&seed={seed}") for seed, socket in enumerate(sockets)]
    for player in players:
        await player.open()

    async def play(place: int) -> float:
        await asyncio.sleep(2 * place / CLASS_SIZE)
        return await players[place].play(SECONDS + 4)

    times: Times = defaultdict(list)
    async with arrive(server, "", times) as client:
        await client.run("arrive", "classify")
        await client.until_trained()
        playing = asyncio.gather(*map(play, range(CLASS_SIZE)))
        for turn in range(SECONDS):
            await asyncio.sleep(1)
            await client.classify(list(NOTES)[turn % 2])
        rates = await playing
    for socket in sockets:
        await socket.close()
    least, slowest = min(rates), max(times["classify a note"])
    return [
        [
            f"epochs a second, slowest of {CLASS_SIZE}",
            f"{least:.0f}",
            "over 30",
            verdict(least > 30),
        ],
        ["the slowest verdict meanwhile", format_seconds(slowest), "1 s", verdict(slowest < 1)],
    ]


def main() -> None:
    print(describe_machine())
    with serve() as server:
        with chromium() as browser:
            rows = list(one_visitor(server, Visitor(browser, (1366, 800))))
        rows += asyncio.run(a_class(server))
    print_table("The live picture", ["what", "measured", "target", ""], rows)


if __name__ == "__main__":
    main()
