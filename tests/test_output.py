import io
import os
import stat
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from banknote_lab.errors import InputError
from banknote_lab.output import write_file, write_notes, write_output

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")

PROGRAM = """
import os, sys
from banknote_lab.errors import InputError
from banknote_lab.output import write_file, write_notes, write_output
try:
    {}
except InputError as error:
    write_notes(str(error))
    sys.exit(2)
"""


@pytest.fixture(params=["", "1"], ids=["buffered", "unbuffered"])
def shell(request, tmp_path):
    """Runs a shell line, in which `program` runs the given statement."""

    def run(statement, line="program", **variables):
        (tmp_path / "program.py").write_text(PROGRAM.format(statement), encoding="utf-8")
        script = f'set -o pipefail; program() {{ "{sys.executable}" program.py; }}; {line}'
        variables |= {"PYTHONUNBUFFERED": request.param, "PYTHONPATH": Path(__file__).parents[1]}
        done = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=os.environ | variables, capture_output=True
        )
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ulimit -f 1; program > out", b"File too large"),
        ("program > /dev/full", b"No space left on device"),
        ("program >&-", b"it is closed"),
    ],
)
def test_output_that_is_not_whole_fails_in_one_line(shell, line, cause):
    said = b"Cannot write the whole output: " + cause + b".\n"
    assert shell("write_output('x' * 3_000)", line) == (2, b"", said)


def test_a_reader_that_has_had_enough_is_no_error(shell):
    assert shell("write_output(b'row\\n' * 10**6)", "program | head -1") == (0, b"row\n", b"")


def test_a_pipe_that_does_not_block_gets_everything(shell):
    statement = "os.set_blocking(1, False); write_output(b'x' * 10**7)"
    assert shell(statement, "program | wc -c") == (0, b"10000000\n", b"")


def test_any_name_passes_through_a_windows_pipe(shell):
    done = shell("write_output('é я'); write_notes('я')", PYTHONIOENCODING="cp1252")
    assert done == (0, b"\xe9 \\u044f", b"\\u044f\n")


@pytest.mark.parametrize("line", ["program 2>&-", "program 2>/dev/full"])
def test_notes_with_nowhere_to_go_stay_out_of_the_output(shell, line):
    assert shell("write_notes('note'); write_output(b'rows')", line) == (0, b"rows", b"")


def test_a_note_is_one_line_and_cannot_steer_the_terminal(capsys):
    write_notes("a\x1b[2J\nb", "c")
    assert capsys.readouterr() == ("", "a [2J b\nc\n")


def test_output_follows_a_redirection_in_python():
    with redirect_stdout(io.StringIO()) as caught:
        write_output("я".encode())
    assert caught.getvalue() == "я"


def test_a_file_that_does_not_fit_leaves_the_old_one(shell, tmp_path):
    (tmp_path / "model").write_text("old")
    done = shell("write_file('model', 'x' * 3_000)", "ulimit -f 1; program")
    assert done == (2, b"", b"Cannot write model: File too large.\n")
    assert (tmp_path / "model").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["model", "program.py"]  # noqa: PTH208


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_a_file_keeps_its_permissions_and_its_link(tmp_path, mode):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch()
    file.chmod(mode)
    link.symlink_to(file)
    write_file(link, "я\n")
    assert link.is_symlink() and file.read_bytes() == "я\n".encode()
    assert stat.S_IMODE(file.stat().st_mode) == mode


def test_a_new_file_gets_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    write_file(tmp_path / "new", b"")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_only_regular_files_are_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    causes = {"": "regular file", "pipe": "regular file", "gone/a": "No such", "loop": "links"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            write_file(tmp_path / name, b"")
