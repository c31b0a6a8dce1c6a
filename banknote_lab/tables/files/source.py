"""From a path or an upload to the bytes of one table, unpacked and in a known format."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from banknote_lab.errors import InputError
from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.tables.files.budget import ReadingClaim, check_size
from banknote_lab.tables.phrases import clip, quote, quoted

Source = str | os.PathLike[str] | bytes | IO[bytes]
Format = Literal["text", "workbook", "parquet"]

FORMATS = "Save the table as CSV, xlsx, Parquet or ARFF."
ZIP = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".data", ".dat", ".arff", ".xlsx", ".xls", ".parquet"}
_PAPERWORK = re.compile(r"read.?me|licen[cs]e|^index$|names|descr|citation", re.IGNORECASE)


@contextmanager
def blame_file(kind: str) -> Iterator[None]:
    """Libraries raise all manner of errors on a broken file, and Rust's panics are no Exception."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise InputError(
            f"The {kind} is damaged, cut short or protected by a password ({clip(error, 80)}). "
            "Save or download it again."
        ) from error


def _read_stream(stream: IO[bytes] | gzip.GzipFile, claim: ReadingClaim, unpacked: bool) -> bytes:
    """Read something whose size is not known beforehand."""
    content = io.BytesIO()
    while block := stream.read(MEGABYTE):
        check_size(content.tell() + len(block), unpacked)
        claim.cover(size=content.tell() + len(block))
        content.write(block)
    return content.getvalue()


def _read_open_file(file: IO[bytes], claim: ReadingClaim) -> bytes:
    try:
        if hasattr(file, "read") and isinstance(file.read(0), bytes):
            return _read_stream(file, claim, unpacked=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the open file: {clip(error, 80)}") from error
    raise InputError(
        f"Cannot read a table from {type(file).__name__}. "
        'Give a path, bytes or a file opened with "rb".'
    )


def source_name(source: Source) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(path).name if isinstance(path, str | os.PathLike) else "table"


def _read(source: Source, claim: ReadingClaim) -> bytes:
    if isinstance(source, bytes):
        check_size(len(source))
        claim.cover(size=len(source))
        return source
    if not isinstance(source, str | os.PathLike):
        return _read_open_file(source, claim)
    path = Path(source)
    try:
        with path.open("rb") as file:
            if not path.is_file():
                return _read_stream(file, claim, unpacked=False)
            check_size(size := path.stat().st_size)
            claim.cover(size=size)
            return file.read()
    except OSError as error:
        raise InputError(f"Cannot open {quote(path.name)}: {error.strerror}.") from error


def _only_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    files = {
        PurePosixPath(member.filename): member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith((".", "~"))
    }
    tables = [path for path in files if path.suffix.lower() in _TABLE_SUFFIXES]
    texts = [path for path in files if path.suffix.lower() in (".txt", "")]
    tables = tables or [path for path in texts if not _PAPERWORK.search(path.name)] or texts
    if not tables:
        raise InputError(f"The zip file holds no table. {FORMATS}")
    if len(tables) > 1:
        raise InputError(
            f"The zip file holds {len(tables):,} tables: {quoted([p.name for p in tables])}. "
            "Unpack it and use one of them."
        )
    return files[tables[0]]


def _unzip(data: bytes, claim: ReadingClaim) -> bytes:
    with blame_file("zip file or workbook"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return data
        if {"mimetype", "[Content_Types].xml"} & set(archive.namelist()):
            raise InputError(f"The file is an office document, but not an xlsx file. {FORMATS}")
        member = _only_table(archive)
        check_size(member.file_size, unpacked=True)
        with archive.open(member) as stream:
            return _read_stream(stream, claim, unpacked=True)


def load(source: Source, claim: ReadingClaim) -> tuple[bytes, Format]:
    """The content decides the format, because names and suffixes are often wrong."""
    data = _read(source, claim)
    if data.startswith(ZIP):
        data = _unzip(data, claim)
    elif data.startswith(b"\x1f\x8b"):
        with blame_file("gzip file"), gzip.open(io.BytesIO(data)) as stream:
            data = _read_stream(stream, claim, unpacked=True)
    if data.startswith((ZIP, _XLS)):
        return data, "workbook"
    return data, "parquet" if re.match(rb"PAR1[\x00-\x08\x15]", data) else "text"
