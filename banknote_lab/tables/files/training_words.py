"""Telling a header from a row of data by what a model remembers of its training file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from banknote_lab.tables.cells import NUMBER_GAPS, category_key, loose_key
from banknote_lab.tables.numerals import is_number
from banknote_lab.tables.schema import Schema


def _words(cells: Iterable[str]) -> list[str]:
    """Numbers could be names as well as values, and so settle nothing."""
    return [c for c in cells if c.strip().casefold() not in NUMBER_GAPS and not is_number(c)]


@dataclass(frozen=True)
class TrainingWords:
    names: frozenset[str]
    values: frozenset[str]
    enough: int
    """How many names make a header."""

    @classmethod
    def of(cls, schema: Schema) -> Self:
        values = [value for feature in schema.features for value in feature.values]
        values += [value for side in schema.label.values for value in side]
        names = [name for c in (*schema.features, schema.label) for name in (c.name, c.header)]
        return cls(
            frozenset(map(loose_key, _words(names))) - set(map(loose_key, values)),
            frozenset(map(category_key, values)),
            min(2, len(schema.features)),
        )

    def count_names(self, row: Iterable[str]) -> int:
        return len(self.names & set(map(loose_key, row)))

    def is_header(self, row: Iterable[str]) -> bool:
        return self.count_names(row) >= self.enough

    def is_data(self, row: Iterable[str]) -> bool:
        words = _words(row)
        found = sum(category_key(word) in self.values for word in words)
        return 2 * found >= len(words) > 0 and not self.count_names(words)
