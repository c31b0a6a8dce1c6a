"""Notes on a table, fit to pass on to someone who may not see its rows."""

import re

from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.phrases import quote

# From the first quote mark to the last, since a cell may have quote marks of its own.
_CELLS = re.compile(r'".*"')
_EXAMPLE = re.compile(r'(?:, such as|:) "…"(?: among values of about \S+ in size)?(?=[,.]| \()')
_SHIELD = "\0"
"""Stands for the quote marks round a name. A note has only printable characters."""


def without_cells(notes: list[str], dataset: Dataset) -> list[str]:
    """Whatever a note quotes is left out, unless it names a column, a class or the sheet."""
    schema = dataset.schema
    names = {
        *(column.header for column in dataset.roles),
        *(feature.name for feature in schema.features),
        *(spelling for spellings in schema.label.values for spelling in spellings),
        *dataset.classes,
    }
    shown = set(map(quote, names))

    def shielded(quoted: re.Match[str]) -> str:
        is_sheet = quoted.string.endswith("the sheet ", 0, quoted.start())
        return quoted[0].replace('"', _SHIELD) if is_sheet or quoted[0] in shown else quoted[0]

    blanked = (_CELLS.sub('"…"', re.sub(r'"[^"]*"', shielded, note)) for note in notes)
    return [_EXAMPLE.sub("", note).replace(_SHIELD, '"') for note in blanked]
