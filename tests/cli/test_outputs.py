"""The command as a process of its own, with outputs that go wrong."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from banknote_lab import Settings, read_dataset, train

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")


@pytest.fixture
def shell(loans_file, tmp_path):
    """Runs a shell line beside rows.csv and model.json. `lab` is the command."""
    rows = tmp_path / "rows.csv"
    rows.write_text(loans_file.read_text().replace("Yes", "Да").replace("No", "Нет"), "utf-8")
    train(read_dataset(rows), Settings(epochs=5)).model.save(tmp_path / "model.json")

    def run(line):
        script = f'set -o pipefail; lab() {{ "{sys.executable}" -B -m banknote_lab "$@"; }}; {line}'
        variables = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
        done = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=variables, capture_output=True
        )
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ulimit -f 4; lab classify model.json rows.csv > out", b"File too large"),
        ("lab train --epochs 2 > /dev/full", b"No space left on device"),
    ],
)
def test_output_that_is_not_whole_is_a_failure(shell, line, cause):
    status, _, notes = shell(line)
    assert status == 2 and b"Traceback" not in notes
    assert notes.endswith(b"banknote-lab: Cannot write the whole output: " + cause + b".\n")


@pytest.mark.parametrize("command", ["train --epochs 2 --report old", "export model.json old"])
def test_a_file_that_does_not_fit_leaves_the_old_one(shell, tmp_path, command):
    (tmp_path / "old").write_text("kept")
    said = b"banknote-lab: Cannot write old: File too large.\n"
    assert shell(f"ulimit -f 1; lab {command}") == (2, b"", said)
    assert (tmp_path / "old").read_text() == "kept"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.json", "old", "rows.csv"]


def test_a_windows_pipe_gets_results_that_it_can_show_and_rows_in_utf_8(shell):
    line = "lab train rows.csv --epochs 2 && lab classify model.json rows.csv --reasons"
    status, out, _ = shell(f"export PYTHONIOENCODING=cp1252; {line}")
    assert status == 0 and rb"\u0414\u0430" in out and "For Нет: ".encode() in out


def test_notes_stay_out_of_the_rows_when_standard_error_is_closed(shell):
    status, out, _ = shell("lab classify model.json rows.csv 2>&-")
    assert (status, out.count(b"\n")) == (0, 601) and out.startswith(b"id,income")
