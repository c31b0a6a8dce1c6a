"""From bytes in any encoding to UTF-8 with one kind of line end."""

import codecs
import io
import re

from charset_normalizer import from_bytes

from banknote_lab.errors import InputError
from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.tables.files.budget import Claims, reserve_reading
from banknote_lab.tables.files.layout import DETECTED_ENCODINGS, ENCODINGS
from banknote_lab.tables.files.source import FORMATS
from banknote_lab.tables.phrases import quote

_OFFERED = {codecs.lookup(name).name: name for name in ENCODINGS}
_NOT_TEXT = (
    f"The file is binary, or text in an encoding that was not recognised. {FORMATS} "
    "If it is text, save it as UTF-8 or choose its encoding."
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_OTHER_FORMAT = re.compile(
    rb"\s*(?:(?P<PDF>%PDF-)|(?P<HTML><!doctype html|<html|<table)|(?P<XML><\?xml)"
    rb'|(?P<RTF>\{\\rtf)|(?P<JSON>\[?\s*\{\s*"|\[\s*\[))',
    re.IGNORECASE,
)


def _detect(data: bytes) -> str:
    # The detector decodes the whole file, and keeps the text of each encoding that fits.
    with reserve_reading(len(data) * (1 if data.isascii() else 7)):
        # Tables are mostly digits and punctuation, which the default threshold takes for noise.
        matches = from_bytes(data, threshold=1.0, cp_isolation=list(DETECTED_ENCODINGS))
    # They come best first, but bytes are hardly ever valid UTF-8 by accident.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None:
        raise InputError(_NOT_TEXT)
    return _OFFERED.get(codecs.lookup(best.encoding).name, best.encoding)


def _transcode(data: bytes, encoding: str) -> bytes:
    text, result = io.TextIOWrapper(io.BytesIO(data), encoding), io.BytesIO()
    try:
        while block := text.read(MEGABYTE):
            result.write(block.encode())
    except UnicodeError:
        raise InputError(f"The file is not {encoding} text. Choose another encoding.") from None
    return result.getvalue()


def encoding_notes(text: bytes, encoding: str) -> list[str]:
    """Older encodings can be mistaken for one another, so show a word for the user to judge."""
    found = None if encoding.startswith("utf") else re.search(rb"[\x80-\xff]", text)
    if not found:
        return []
    around = text[max(found.start() - 20, 0) : found.start() + 60].decode(errors="ignore")
    word = next(word for word in re.split(r'[,;|"\t\n]', around) if not word.isascii())
    return [
        f"Read the text as {encoding}. If {quote(word)} looks wrong, choose another encoding "
        "or save the file as UTF-8."
    ]


def decode(data: bytes, encoding: str | None, claims: Claims) -> tuple[bytes, str]:
    """The file as UTF-8 whose lines end in a line feed, and the encoding that it had."""
    if other := _OTHER_FORMAT.match(data[:1000]):
        raise InputError(f"The file is {other.lastgroup}, not a table. {FORMATS}")
    encoding = encoding or _detect(data)
    if encoding != "utf-8" or not data.isascii():
        claims.add(len(data) * 3 // 2)
        data = _transcode(data, encoding).removeprefix(codecs.BOM_UTF8)
    elif b"\r" in data:
        claims.add(len(data))
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    start = data[:10_000]
    if len(_CONTROL.findall(start)) > len(start) / 20:
        raise InputError(_NOT_TEXT)
    if not data or data.isspace():
        raise InputError("The file is empty. Check that it was saved or downloaded in full.")
    return data, encoding
