import gc
import os
import platform
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from banknote_lab import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MEMORY_VARIABLE
from banknote_lab.hosting.memory import MEGABYTE


class Table:
    pass


@pytest.fixture
def hundred_free(monkeypatch):
    gc.collect()
    monkeypatch.setenv(MEMORY_VARIABLE, str(memory.in_use() // MEGABYTE + 101))
    monkeypatch.setattr(memory, "when_short", [])


def test_what_one_visitor_holds_counts_against_another(hundred_free):
    table = Table()
    memory.hold(table, 70 * MEGABYTE)
    with pytest.raises(InputError, match=r"Reading needs about 50 MB.* is free now"):  # noqa: SIM117
        with memory.reserve(50 * MEGABYTE, "Reading"):
            pass
    before = memory.in_use()
    del table
    with memory.reserve(50 * MEGABYTE, "Reading"):
        assert memory.in_use() == before - 20 * MEGABYTE


def test_abandoned_tables_make_way_before_a_refusal(hundred_free):
    abandoned = [Table()]
    memory.hold(abandoned[0], 70 * MEGABYTE)
    memory.when_short.append(lambda is_enough: (abandoned.clear(), is_enough()))
    with memory.reserve(20 * MEGABYTE, "Reading"):
        assert abandoned
    with memory.reserve(50 * MEGABYTE, "Reading"):
        assert not abandoned


@pytest.mark.parametrize(
    "membership, file",
    [("0::/host/app", "host/memory.max"), ("4:memory:/app", "memory/app/memory.limit_in_bytes")],
)
def test_a_containers_limit_is_found(tmp_path, membership, file):
    (tmp_path / "cgroup").write_text(f"{membership}\n1:cpu:/\n")
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"{2**28}\n")
    assert memory.allowed_bytes(tmp_path / "cgroup", tmp_path) == 2**28


def test_a_process_near_its_limit_takes_on_only_small_work(monkeypatch):
    monkeypatch.delenv(MEMORY_VARIABLE, raising=False)
    resident = psutil.Process().memory_info().rss
    monkeypatch.setattr(memory, "allowed_bytes", lambda: resident)
    monkeypatch.setattr(memory, "when_short", [])
    monkeypatch.setattr(memory, "give_back_freed_memory", lambda: None)
    with memory.reserve(MEGABYTE, "Training"):
        assert memory.in_use() >= MEGABYTE
    with pytest.raises(InputError, match="0 MB is free now"), memory.reserve(20 * MEGABYTE, "It"):
        pass


UPLOADS_ON_A_THREAD = """
from concurrent.futures import ThreadPoolExecutor
import psutil
from banknote_lab.hosting import allocators, memory
allocators.free_large_blocks_at_once()
before = psutil.Process().memory_info().rss
list(ThreadPoolExecutor(1).map(lambda size: len(b"x" * size), [25 * memory.MEGABYTE] * 3))
print((psutil.Process().memory_info().rss - before) // memory.MEGABYTE)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc needs to be told")
def test_a_freed_upload_goes_back_to_the_system():
    command = [sys.executable, "-c", UPLOADS_ON_A_THREAD]
    assert int(subprocess.check_output(command, cwd=Path(__file__).parents[2])) < 5


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_under_a_limit_on_addresses_a_large_file_is_refused_and_a_small_one_read(tmp_path):
    (tmp_path / "small.csv").write_text("a,b,label\n" + "0.25,1.5,x\n1.75,0.5,y\n" * 20_000)
    (tmp_path / "large.csv").write_text("1,2,3,4,5,6,7,8,9,0,1,2,3,x\n" * 2_000_000)
    program = (
        "import banknote_lab as lab; print(len(lab.read_table('small.csv')));"
        "lab.read_table('large.csv')"
    )
    limited = ["bash", "-c", 'ulimit -v 1000000; exec "$@"', "-", sys.executable, "-c", program]
    # Each thread takes addresses too, and the libraries start one for each core.
    variables = {"OMP_NUM_THREADS": "2", "PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run(
        limited, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "40000\n")
    assert "InputError: Reading this file needs" in done.stderr
