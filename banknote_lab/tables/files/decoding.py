"""From bytes in any encoding to UTF-8 with one kind of line end."""

import codecs
import io
import re

from charset_normalizer import from_bytes

from banknote_lab.errors import InputError
from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.tables.files.budget import ReadingClaim
from banknote_lab.tables.files.layout import DETECTED_ENCODINGS, ENCODINGS
from banknote_lab.tables.files.source import FORMATS
from banknote_lab.tables.phrases import quote

_OFFERED = {codecs.lookup(name).name: name for name in ENCODINGS}
_UNKNOWN_ENCODING = "The text's encoding was not recognised. Save it as UTF-8, or choose it."
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_JUDGED_BYTES = 10_000
_DETECTION_COST = 2.5
"""Times what ASCII takes, as measured: the detector keeps the text in each encoding that fits."""
_OTHER_KINDS = {
    "a PDF": rb"\s*%PDF-",
    "HTML": rb"(?i)\s*<(?:!doctype html|html|table)",
    "XML": rb"(?i)\s*<\?xml",
    "RTF": rb"\{\\rtf",
    "JSON": rb'\s*(?:\[?\s*\{\s*"|\[\s*\[)',
    "an image": rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP"
    rb"|\0.{3}ftyp(?:hei|avif|mif)|<svg\b|%!PS",
    "a Stata file": rb"<stata_dta>|[f-s][\x01\x02]\x01\0",
    "an SPSS file": rb"(?s)\$FL[23]@|.{40}ASCII SPSS PORT FILE",
    "a SAS file": rb"\0{12}\xc2\xea\x81|HEADER RECORD\*{7}",
    "an archive other than zip": rb"(?s)7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|.{257}ustar[\0 ]{2}",
}


def _has_controls(data: bytes) -> bool:
    """Text has hardly any control characters. Of random bytes, a tenth are."""
    start = data[:_JUDGED_BYTES]
    return len(_CONTROL.findall(start)) > len(start) / 20


def _is_wide_text(start: bytes) -> bool:
    """UTF-16 and UTF-32 look binary until they are decoded."""
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        text = start.decode(encoding, "replace")
        odd = sum(c == "\ufffd" or not (c.isprintable() or c.isspace()) for c in text[1:])
        if odd < len(text) / 20 and re.search("[\n\r\t,;]", text):
            return True
    return False


def _refuse_other_kinds(start: bytes) -> None:
    """No choice of encoding would make a table of these."""
    kind = next((kind for kind, sign in _OTHER_KINDS.items() if re.match(sign, start)), None)
    if kind or (_has_controls(start) and not _is_wide_text(start)):
        raise InputError(f"The file is {kind or 'binary'}, not a table that can be read. {FORMATS}")


def _detect(data: bytes) -> str:
    # Tables are mostly digits and punctuation, which the default threshold takes for noise.
    matches = from_bytes(data, threshold=1.0, cp_isolation=list(DETECTED_ENCODINGS))
    # They come best first, but bytes are hardly ever valid UTF-8 by accident.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None:
        raise InputError(_UNKNOWN_ENCODING)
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


def decode(data: bytes, encoding: str | None, claim: ReadingClaim) -> tuple[bytes, str]:
    """The file as UTF-8 whose lines end in a line feed, and the encoding that it had."""
    _refuse_other_kinds(data[:_JUDGED_BYTES])
    if not data.isascii():
        claim.cover(size=int(_DETECTION_COST * len(data)))
    encoding = encoding or _detect(data)
    if encoding != "utf-8" or not data.isascii():
        data = _transcode(data, encoding).removeprefix(codecs.BOM_UTF8)
    elif b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if _has_controls(data):
        raise InputError(_UNKNOWN_ENCODING)
    if not data or data.isspace():
        raise InputError("The file is empty. Check that it was saved or downloaded in full.")
    return data, encoding
