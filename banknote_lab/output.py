"""Output that is whole, or else an error: files, standard output, and notes beside it."""

import errno
import os
import select
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from banknote_lab.errors import InputError


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write the whole file, or leave what was there untouched. Text is written as UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    try:
        _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(target: Path, data: bytes) -> None:
    try:
        old = target.stat()
    except FileNotFoundError:
        old = None
    if old and not stat.S_ISREG(old.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    if old and not os.access(target, os.W_OK):  # Renaming over it would not ask.
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".{uuid4().hex}.part")
    # The new content of a private file is never open to others, even for a moment.
    draft.touch(0o600 if old else 0o666, exist_ok=False)
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if old:
            _copy_permissions(old, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)  # Only root may give a file away.
        if draft.stat().st_gid != old.st_gid:
            mode &= ~stat.S_IRWXG  # What one group was allowed must not pass to another.
    draft.chmod(mode)


def write_output(content: str | bytes) -> None:
    """Write all of it to standard output. A reader that has had enough, as `head`, is no error."""
    try:
        _write_all(sys.stdout, content)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise InputError(f"Cannot write the whole output: {error.strerror}.") from None


def write_notes(*lines: str) -> None:
    """Write each line to standard error. If that is closed or full, the notes are dropped."""
    with suppress(OSError):
        _write_all(sys.stderr, "".join(f"{printable(line)}\n" for line in lines))


def printable(text: str) -> str:
    """One line, in which a file's contents cannot steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _write_all(stream: TextIO | None, content: str | bytes) -> None:
    """Python's own streams may drop the rest of a short write, or report an error only at exit."""
    if stream is None or stream.closed:
        raise OSError(errno.EBADF, "it is closed")
    if not hasattr(stream, "buffer"):  # A notebook's, or one that a calling program put in place.
        stream.write(content if isinstance(content, str) else content.decode())
        return
    if isinstance(content, str):
        # What the stream's encoding lacks is spelt as an escape, so names can still be told apart.
        content = content.encode(stream.encoding, "backslashreplace")
    stream.flush()
    unbuffered, rest = getattr(stream.buffer, "raw", stream.buffer), memoryview(content)
    while rest:
        written = unbuffered.write(rest)
        if written is None:  # A full pipe that does not block.
            select.select([], [unbuffered], [])
        rest = rest[written:]
