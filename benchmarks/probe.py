"""The app, with a window on its memory. The browser tests use this too."""

import json
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.driver import Server, serve


@dataclass(frozen=True)
class Probe:
    server: Server
    file: Path

    def read(self) -> dict[str, int]:
        """Bytes `in_use` of the `budget`; sessions `kept`; `sessions` and `uploads` in memory."""
        self.file.unlink(missing_ok=True)
        deadline = time.monotonic() + 60
        while not self.file.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        figures: dict[str, int] = json.loads(self.file.read_text())
        return figures


@contextmanager
def serve_with_probe(
    setup: str = "", environment: Mapping[str, str] | None = None, **options: Any
) -> Iterator[Probe]:
    """`setup` is code to run before the server starts. `options` are those of `serve`."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "figures.json")
        code = f"{setup}\nimport benchmarks.probe\nbenchmarks.probe.start({str(file)!r})"
        with serve([sys.executable, "-c", code], environment, **options) as server:
            yield Probe(server, file)


def start(path: str) -> None:
    from banknote_lab import cli
    from banknote_lab.hosting import memory

    alive: weakref.WeakSet[object] = weakref.WeakSet()
    hold = memory.hold

    def hold_and_count(owner: object, size: int) -> None:
        hold(owner, size)
        if type(owner).__name__ in ("Session", "Upload"):
            alive.add(owner)

    def report() -> None:
        file, draft = Path(path), Path(f"{path}.draft")
        while True:
            time.sleep(0.05)
            if not file.exists():
                kinds = [type(each).__name__ for each in list(alive)]
                keeper = getattr(sys.modules.get("banknote_lab.ui.presence"), "KEEPER", ())
                figures = {"in_use": memory.in_use(), "budget": memory.budget()}
                figures |= {"kept": len(keeper), "sessions": kinds.count("Session")}
                draft.write_text(json.dumps(figures | {"uploads": kinds.count("Upload")}))
                draft.replace(file)

    memory.hold = hold_and_count
    threading.Thread(target=report, daemon=True).start()
    cli.main()
