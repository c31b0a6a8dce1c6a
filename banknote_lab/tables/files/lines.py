"""The lines of a text file, and what must be undone in them before they can be split."""

import io
import re
from itertools import islice

import numpy as np

from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.tables.files.budget import ReadingClaim
from banknote_lab.tables.files.first_rows import SAMPLE_ROWS

_SAMPLE_BYTES = MEGABYTE // 2
_WRAPPED = r'(?m)^"(?=[^"\n]*[,;\t]|"")((?:[^"\n]|"")*+)";* *$'


def line_offset(data: bytes, lines: int) -> int:
    """Where the text goes on after this many lines."""
    stream = io.BytesIO(data)
    next(islice(stream, lines, lines), None)
    return stream.tell()


def count_lines(data: bytes, start: int) -> int:
    """In blocks that fit the cache, NumPy is several times as fast as `bytes.count`."""
    text = np.frombuffer(data, np.uint8)[start:]
    blocks = np.array_split(text, len(text) // _SAMPLE_BYTES + 1)
    return sum(int(np.count_nonzero(block == 10)) for block in blocks) + (data[-1:] != b"\n")


def first_lines(data: bytes, skip: int) -> list[str]:
    start = line_offset(data, skip)
    text = data[start : start + _SAMPLE_BYTES].decode(errors="ignore")
    lines = list(islice(io.StringIO(text), SAMPLE_ROWS))
    return lines[:-1] if len(lines) > 1 and start + _SAMPLE_BYTES < len(data) else lines


def is_wrapped(lines: list[str]) -> bool:
    """Whether a spreadsheet took each whole line for one cell, and saved it in quotes."""
    filled = [line for line in lines if line.strip()]
    wrapped = sum(re.match(_WRAPPED, line) is not None for line in filled)
    return 2 * wrapped > len(filled) and all(re.search("[,;\t]", line) for line in filled)


def unwrap(data: bytes, claim: ReadingClaim) -> bytes:
    claim.cover(pieces=data.count(b"\n"))
    return re.sub(_WRAPPED.encode(), lambda line: line[1].replace(b'""', b'"'), data)


def is_padded(text: str, separator: str) -> bool:
    mostly = 2 * text.count(separator + " ") > text.count(separator)
    return separator == " " or mostly or f'{separator} "' in text


def unpad(data: bytes, skip: int, separator: str, claim: ReadingClaim) -> bytes:
    """Drop the spaces after each separator, which Arrow would take as part of the next cell."""
    mark = separator.encode()
    claim.cover(pieces=data.count(b'"'))
    # Blank lines stand in for the titles, whose quotes need not pair up.
    pieces = (b"\n" * skip + data[line_offset(data, skip) :]).split(b'"')
    text = b'"'.join(pieces[::2])  # All that lies outside quotes.
    if separator == " ":
        text = text.replace(b"\t", b" ")
    while mark + b" " in text:
        text = text.replace(mark + b" " * 8, mark).replace(mark + b" ", mark)
    if separator == " ":
        text = text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
    pieces[::2] = text.split(b'"')
    return b'"'.join(pieces)
