"""Whether the point or comma in a number such as `8,250` marks decimals or thousands."""

from dataclasses import dataclass
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from banknote_lab.tables.cells import matches
from banknote_lab.tables.schema import Notation

OTHER_MARK = {".": ",", ",": "."}
AMBIGUOUS = r"^\s*[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}\s*$"


@dataclass(frozen=True)
class DecimalMark:
    """A table's decimal mark, and how far it can be trusted."""

    mark: str = "."
    basis: Literal["stated", "shown", "usual", "guessed", "open"] = "usual"
    """The user or the format stated it, or numbers such as `0.5` showed it. Failing that, it is
    the usual one beside the separator, or a guess that deserves a note, or not even that."""


@dataclass(frozen=True)
class Ambiguity:
    """A column in which every number with a mark could be read in two ways."""

    example: str
    beside_bare: bool = False
    """Whether `55,000` stands beside a bare `950`, as it does where the mark is for thousands."""

    @property
    def mark(self) -> str:
        return "," if "," in self.example else "."


def find_ambiguity(numbers: pa.Array | pa.ChunkedArray) -> Ambiguity | None:
    for part in (numbers[:100], numbers):
        marked = part.filter(matches(part, "[.,]"))
        if not matches(marked, AMBIGUOUS).all():
            return None
    if not len(marked):
        return None
    # A program that pads 3.5 to 3.500 would not write a bare 4 either.
    padded = marked.filter(pc.ends_with(marked, "0"))
    bare = rf"^\s*[+-]?[1-9][0-9]{{{0 if len(padded) else 2},2}}\s*$"
    return Ambiguity((padded or marked)[0].as_py(), bool(matches(numbers, bare).any()))


def settle(ambiguity: Ambiguity, table: DecimalMark, trained: Notation | None = None) -> str | None:
    """The column's decimal mark, or None if only the user can tell."""
    mark, other = ambiguity.mark, OTHER_MARK[ambiguity.mark]
    belied = ambiguity.beside_bare and table.mark == mark
    if table.basis == "stated":
        return table.mark
    if trained and trained.thousands == mark:
        return other
    if table.basis == "shown" and not belied:
        return table.mark
    if trained is None:
        return None if belied or table.basis == "open" else table.mark
    if trained.decimal == mark:
        return mark
    # Training had no such decimals. But nor had it thousands, if its numbers were all small.
    if trained.largest >= 100:
        return other
    return mark if table.mark == mark else None
