"""Timing rivals fairly, and printing the results as Markdown."""

import os
import platform
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info

# Idle BLAS and OpenMP threads spin for a while after a job, which would slow the next rival.
SETTLE_SECONDS = 0.15


def seconds(work: Callable[[], object], calls: int = 1) -> float:
    """The wall-clock time of one call, as the mean of `calls` in a row."""
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def median_seconds(
    rivals: Mapping[str, Callable[[], object]], rounds: int = 5, calls: int = 1
) -> dict[str, float]:
    """Each rival's median time. They take turns, so that a busy moment falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds):
        for name, work in rivals.items():
            time.sleep(SETTLE_SECONDS)
            times[name].append(seconds(work, calls))
    return {name: statistics.median(taken) for name, taken in times.items()}


def peak_bytes() -> int:
    """The most memory that this process has held."""
    status = Path("/proc/self/status")
    if status.exists():  # Linux's other count starts at the parent's peak.
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    scale = 1 if sys.platform == "darwin" else 1024
    return scale * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def format_seconds(taken: float) -> str:
    if taken >= 0.9995:
        return f"{taken:.2f} s"
    return f"{taken * 1e3:.3g} ms" if taken >= 0.9995e-3 else f"{taken * 1e6:.3g} µs"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def describe_machine() -> str:
    """The processor and the libraries that every figure depends on."""
    processor = platform.processor() or platform.machine()
    if (cpuinfo := Path("/proc/cpuinfo")).exists():
        names = [line for line in cpuinfo.read_text().splitlines() if line.startswith("model name")]
        processor = names[0].partition(":")[2].strip() if names else processor
    kernels = {
        f"{library['internal_api']} ({library.get('architecture', 'unknown')} kernels)"
        for library in threadpool_info()
        if library["user_api"] == "blas"
    }
    libraries = [f"{name} {version(name)}" for name in ("numpy", "scikit-learn")]
    return (
        f"{processor}, {os.cpu_count()} cores; Python {platform.python_version()}, "
        f"{', '.join([*libraries, *sorted(kernels)])}."
    )
