"""How a table is laid out in its file."""

from dataclasses import dataclass

from banknote_lab.errors import InputError
from banknote_lab.tables.phrases import quote

DETECTED_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1251", "cp932", "gb18030")
ENCODINGS = (
    *DETECTED_ENCODINGS,
    *("utf-16-le", "cp1250", "cp1253", "cp1254", "cp1255", "cp1256", "cp949", "big5", "mac-roman"),
)
SEPARATORS = ("\t", ";", "|", ",", " ")
"""Those least likely to be part of a value come first. A space stands for any run of spaces."""


@dataclass(frozen=True)
class Layout:
    """A field that is None is found out from the file, or does not apply to its format."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    """Lines above the header, or above the first row if there is no header."""
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.separator not in (None, *SEPARATORS):
            raise InputError("The separator must be a comma, semicolon, tab, bar or space.")
        if self.decimal not in (None, ".", ","):
            raise InputError("The decimal mark must be a point or a comma.")
        if self.skip_lines is not None and self.skip_lines < 0:
            raise InputError("The number of lines to skip cannot be negative.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"There is no text encoding called {quote(self.encoding)}.") from None
