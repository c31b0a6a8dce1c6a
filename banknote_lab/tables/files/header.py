"""Where a table starts and whether it has a header, judged from the first rows of text or sheet."""

import re
from dataclasses import dataclass
from itertools import takewhile

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MIN_ROWS
from banknote_lab.tables.cells import LABEL_NAMES
from banknote_lab.tables.files.first_rows import FirstRows, Row, filled_cells, is_comment
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.training_words import TrainingWords
from banknote_lab.tables.phrases import quote

_TOP_ROWS = 30
_UNIT = re.compile(r"[(\[].*[)\]]|[kcmµn]?[mgs]|%|°[cf]?|units?|-+")
# Under its header, Orange writes each column's type (or its categories), and then its role.
_ORANGE_TYPE = re.compile(r"continuous|discrete|string|text|time|basket|[cdst]|\S+(?: \S+)+|")
_ORANGE_ROLE = re.compile(r"(?:(?:class|meta|ignore|weight|[cmiw]|\S+=\S*)(?: |$))*+")


@dataclass(frozen=True)
class TableStart:
    top: int
    """The index of the header, or of the first row if there is none."""
    body: int
    """The index of the first row of data."""
    names: Row | None
    width: int
    """How many cells most rows have."""
    title: Row | None = None
    """The last line that was skipped above a table without a header."""
    label: str | None = None
    never_features: tuple[str, ...] = ()
    """Names, where the file states its columns' roles."""


def find_start(rows: list[Row], layout: Layout, words: TrainingWords | None) -> TableStart:
    """What `layout` leaves open is judged, with the help of a model's `words` if given."""
    sample = FirstRows(rows, spaced=layout.separator == " ")
    if not sample.filled:
        raise InputError("The file has no values to read. Check the sheet and the lines to skip.")
    candidates = sample.filled if layout.skip_lines is None else sample.filled[:1]

    top = _likeliest_header(sample, candidates)
    certain = None
    if words and layout.header is not False:
        certain = _header_with_models_names(sample, candidates, top, words)
    if certain is not None:
        top = certain
    elif layout.header is None and top is not None and _is_title(sample, top):
        top = None
    if top is not None and (layout.header is None or certain is not None):
        _check_enough_names(sample, top, rows[top])
    has_header = top is not None if layout.header is None else layout.header
    if top is None:
        top = _first_data_row(sample, candidates)
    if words and certain is None and not layout.header:
        data = _row_with_models_values(sample, top, words)
        top, has_header = (top, has_header) if data is None else (data, False)

    if not has_header:
        titles = [rows[i] for i in sample.filled if i < top and not is_comment(sample.rows[i])]
        return TableStart(top, top, None, sample.width, titles[-1] if titles else None)
    names = sample.as_names([cell.strip() for cell in rows[top]])
    names += [""] * (sample.width - len(names))
    if _has_orange_rows(sample, top):
        return _orange_start(sample, top, names)
    return TableStart(top, _end_of_headings(sample, top), names, sample.width)


def _likeliest_header(sample: FirstRows, candidates: list[int]) -> int | None:
    """The best row of names above the data: not a title, a row of groups or one of units."""
    ranks = {}
    for place, index in enumerate(candidates):
        cells = sample.rows[index]
        row, plain = sample.as_names(cells), not is_comment(cells)
        if not _could_be_header(sample, index, row):
            continue
        if _has_orange_rows(sample, index):
            return index
        names, data = sample.votes(row)
        if sample.is_names(row):
            blank_lines_above = index - place
            ranks[index] = (
                len(row) >= sample.width,
                names > data,
                not _is_units(row),
                min(len(set(filled_cells(row))), sample.width),
                plain,
                # The lower of two equals, unless it may be a bad row in a short file.
                index if sample.height >= MIN_ROWS else blank_lines_above,
            )
            if not any(sample.numeric) and len(row) >= sample.width and plain:
                break  # Among words, any later row could pass for names.
        elif len(row) == sample.width and data > names:
            break
    return max(ranks, key=ranks.__getitem__, default=None)


def _could_be_header(sample: FirstRows, index: int, row: Row) -> bool:
    comment = is_comment(sample.rows[index])
    if sample.spaced and (row[0] in ("#", "%") or (comment and _is_amid_prose(sample, index))):
        return False
    fits = len(row) == sample.width or (not sample.spaced and not comment and len(row) > 1)
    return fits and (sample.is_full(row) or len(row) < sample.width)


def _is_amid_prose(sample: FirstRows, index: int) -> bool:
    """Any sentence may have as many words as the table has columns. A header would come last."""
    following = sample.rows[index + 1 : index + _TOP_ROWS]
    below = takewhile(lambda row: is_comment(row) or not any(row), following)
    return any(
        len(sample.as_names(row)) != sample.width and any(map(str.isalpha, "".join(row)))
        for row in filter(any, below)
    )


def _is_units(row: Row) -> bool:
    cells = filled_cells(row)
    return 2 * sum(_UNIT.fullmatch(cell) is not None for cell in cells) > len(cells)


def _has_orange_rows(sample: FirstRows, top: int) -> bool:
    if sample.height < 4 or len(sample.rows) < top + 4:
        return False
    types, roles = sample.rows[top + 1 : top + 3]
    return (
        len(types) == sample.width
        and all(map(_ORANGE_TYPE.fullmatch, types))
        and all(map(_ORANGE_ROLE.fullmatch, roles))
        # Prose, or a category such as "c", may be data.
        and ("class" in roles or any(cell and " " not in cell for cell in types))
        and not any(
            cell and cell in values for cell, values in zip(types, sample.values, strict=True)
        )
    )


def _orange_start(sample: FirstRows, top: int, names: Row) -> TableStart:
    roles = {
        name: set(cell.split()) for name, cell in zip(names, sample.rows[top + 2], strict=False)
    }
    label = next((name for name in roles if roles[name] & {"class", "c"}), None)
    aside = tuple(name for name in roles if roles[name] & {"meta", "ignore", "weight", *"miw"})
    return TableStart(top, top + 3, names, sample.width, label=label, never_features=aside)


def _header_with_models_names(
    sample: FirstRows, candidates: list[int], likely: int | None, words: TrainingWords
) -> int | None:
    """The row with the most of them. A title may mention some too."""
    # Below the likely header, they could only be a repeat of it.
    end = _TOP_ROWS if likely is None else likely + 1
    ranks = {
        index: (not is_comment(row), words.count_names(row), len(row) >= sample.width)
        for index in candidates
        if index < end
        and words.is_header(row := sample.rows[index])
        and (len(row) == sample.width or not is_comment(row))
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def _lacks_names(sample: FirstRows, top: int) -> bool:
    row = sample.rows[top]
    return any(sample.values[len(row) :]) and len(sample.as_names(row)) < sample.width


def _is_title(sample: FirstRows, top: int) -> bool:
    """A title with a separator in it looks like a short header."""
    row = sample.rows[top]
    brief = len(sample.as_names(row)) < 3 and not LABEL_NAMES & set(row)
    return _lacks_names(sample, top) and (brief or top + 1 not in sample.filled)


def _check_enough_names(sample: FirstRows, top: int, as_written: Row) -> None:
    if _lacks_names(sample, top):
        raise InputError(
            f"The header that starts with {quote(as_written[0])} has "
            f"{len(sample.as_names(as_written))} names, but the rows have {sample.width} values. "
            "Name every column, and if numbers have commas in them, separate the values with "
            "semicolons."
        )


def _first_data_row(sample: FirstRows, candidates: list[int]) -> int:
    for index in candidates:
        row = sample.rows[index]
        if len(row) == sample.width and not is_comment(row) and sample.is_data(row):
            return index
    return candidates[0]


def _row_with_models_values(sample: FirstRows, top: int, words: TrainingWords) -> int | None:
    """In a short file, a row of data can look like a title or a header."""
    for index, row in enumerate(sample.rows[: top + 1]):
        if len(row) == sample.width and sample.is_full(row) and words.is_data(row):
            return index
    return None


def _end_of_headings(sample: FirstRows, top: int) -> int:
    """Rows of units or more names may stand between the header and the data."""
    body = top + 1
    while any(sample.numeric) and body < len(sample.rows) and any(row := sample.rows[body]):
        heading = _is_units(row) or (sample.height >= MIN_ROWS and sample.is_names(row))
        if not heading or sample.votes(row)[1]:
            break
        body += 1
    return body
