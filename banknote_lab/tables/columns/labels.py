"""Which column is the label. A guess must be clear: otherwise the user is asked."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.tables.cells import LABEL_NAMES
from banknote_lab.tables.columns.classes import Classes, read_classes, why_not_label
from banknote_lab.tables.columns.profile import FEW_VALUES, Profile
from banknote_lab.tables.dataset import Role
from banknote_lab.tables.phrases import quote, quoted

_OUTCOMES = LABEL_NAMES - {"y"} | {
    *("result", "response", "output", "diagnosis", "status", "decision", "classification"),
    *("churn", "churned", "exited", "attrition", "survived", "default", "fraud", "spam"),
    *("approved", "purchased", "admit", "genuine", "authentic", "counterfeit", "fake", "forged"),
    *("death", "died", "mortality", "readmitted", "converted", "defaulted", "fraudulent"),
}
_KINDS = {"species", "variety", "cultivar", "digit", "genre", "kind", "type", "category"}
_TRAITS = {"sex", "gender", "male", "female", "sexe", "sexo", "geschlecht"}
_TRAITS |= {"marital", "smoking", "employment"}
_WELL_APART = 0.4
"""The share of a typical column's variance that lies between classes. Iris has 0.8, wine 0.5."""


class LabelNeeded(InputError):
    """It is not clear which column is the label.

    `candidates` has the columns that could be it, the likeliest first. There may be none.
    """

    def __init__(self, message: str, candidates: list[str]) -> None:
        super().__init__(message)
        self.candidates = candidates


@dataclass(frozen=True)
class LabelChoice:
    classes: Classes
    reason: str
    is_guess: bool = False


def _has_label_name(column: Profile) -> bool:
    return " ".join(column.words) in LABEL_NAMES


def _is_called(classes: Classes, words: Iterable[str]) -> bool:
    return not set(classes.column.words).isdisjoint(words)


def _names_kinds(classes: Classes) -> bool:
    """`species` does. `payment type` and `marital status` are as likely to be features."""
    words = set(classes.column.words) - {"name"}
    return bool(words) and words <= _KINDS | _OUTCOMES


def _repeats(column: Profile) -> bool:
    return column.sample.nunique() <= max(FEW_VALUES, len(column.sample) / 2)


def _spread_between(classes: Classes, column: Profile) -> float:
    """The share of a column's variance that the classes account for, beyond chance."""
    step = len(classes.values) // 5_000 | 1
    ranks = pd.Series(column.numbers.values[::step]).rank()
    groups = ranks.groupby(classes.values[::step], observed=True)
    return float(1 - groups.var().mean() / ranks.var()) if ranks.var() > 0 else 0.0


def _ranked(columns: list[Profile]) -> list[Classes]:
    possible = [
        classes
        for classes in map(read_classes, filter(_repeats, columns))
        if classes
        and len(classes.sizes) <= max(2, len(classes.values) / 3)
        and not why_not_label(classes.column, classes)
    ]
    first_words = Counter(tuple(classes.column.words[:1]) for classes in possible)
    return sorted(
        possible,
        key=lambda classes: (
            classes.is_binary and _is_called(classes, _OUTCOMES | LABEL_NAMES),
            _names_kinds(classes),
            len(classes.trainable) >= 2,
            classes.is_binary,
            not _is_called(classes, _TRAITS),
            first_words[tuple(classes.column.words[:1])] == 1,  # Not one of `has_a`, `has_b`.
            classes.column in (columns[0], columns[-1]),
            classes.column.position,
        ),
        reverse=True,
    )


class Candidates:
    """The columns that could be the label, sorted into what the rules below ask about."""

    def __init__(self, roles: Mapping[Profile, Role]) -> None:
        self.roles, self.ranked = roles, _ranked(list(roles))
        likely = {c.column: c for c in self.ranked if not _is_called(c, _TRAITS)}
        self.used = [c for c in roles if roles[c] in ("number", "category") and not c.is_tick]
        self.first = likely.get(self.used[0]) if self.used else None
        self.last = likely.get(self.used[-1]) if self.used else None
        self.binary = [classes for classes in likely.values() if classes.is_binary]
        self.named = [classes for classes in self.ranked if _has_label_name(classes.column)]
        self.outcomes = [classes for classes in self.binary if _is_called(classes, _OUTCOMES)]

    def question(self, problem: str = "It is not clear which column is the label.") -> LabelNeeded:
        names = [classes.column.header for classes in self.ranked]
        if names:
            return LabelNeeded(f"{problem} Choose the label from {quoted(names)}.", names)
        return LabelNeeded(f"{problem} Training needs a column that gives each row's class.", [])


def _by_name(found: Candidates) -> LabelChoice | None:
    """`Class` may also be a ticket's class, and `y` a coordinate."""
    rivals = found.outcomes or found.last in found.binary
    sure = [
        classes
        for classes in found.named
        if classes.is_binary
        or classes is found.last
        or not (rivals if _is_called(classes, ("label", "labels", "target")) else found.binary)
    ]
    if len(sure) > 1:
        raise found.question()
    return LabelChoice(sure[0], "its name says so") if sure else None


def _refuse_unfit_label(found: Candidates) -> None:
    """Where the column that is meant cannot be the label, no other takes its place."""
    columns = [column for column, role in found.roles.items() if role not in ("id", "date")][::-1]
    last = next((column for column in columns if column.distinct), None)
    for column in columns:
        # A `y` beside an `x` is a coordinate.
        is_meant = _has_label_name(column) and (column.words != ["y"] or column is last)
        # An export is often filtered to one `status`.
        if is_meant or column is last or " ".join(column.words) in _OUTCOMES - {"status"}:
            classes = read_classes(column)
            has_one = classes is not None and len(classes.sizes) == 1
            spared = column is not last and found.last in found.outcomes
            if (has_one or is_meant) and not spared and (why := why_not_label(column, classes)):
                raise found.question(why)


def _last_with_two_values(found: Candidates) -> LabelChoice | None:
    first, last = found.first, found.last
    if not (last and last.is_binary):
        return None
    if found.binary == [last] and not found.named:
        return LabelChoice(last, "it is the only likely column with two values")
    # Labels come first too. Only a flag at the front and words at the end settle that.
    rival = first and first.is_binary and (last.is_wordless or not first.is_wordless)
    one_of_several = sum(classes.keys == last.keys for classes in found.binary) > 2
    if last not in found.outcomes and (found.outcomes or found.named or rival or one_of_several):
        raise found.question()
    return LabelChoice(last, "it comes last, and has two values", is_guess=True)


def _named_like_an_outcome(found: Candidates) -> LabelChoice | None:
    if len(found.outcomes) != 1 or (found.last and _is_called(found.last, _OUTCOMES)):
        return None
    return LabelChoice(found.outcomes[0], "its name suggests it", is_guess=True)


def _sets_the_numbers_apart(found: Candidates) -> LabelChoice | None:
    """Measurements with their kind at one end, as in iris and wine, whatever it is called."""
    if len(found.ranked) != 1 or (only := found.ranked[0]) not in (found.first, found.last):
        return None
    others = [column for column in found.used if column is not only.column]
    if only.is_binary or len(others) < 3 or not all(column.is_numeric for column in others):
        return None
    if np.median([_spread_between(only, column) for column in others[:50]]) < _WELL_APART:
        return None
    return LabelChoice(only, "it alone has classes, and the numbers differ by them", is_guess=True)


def _last_with_many_classes(found: Candidates) -> LabelChoice | None:
    """Rows to classify often end in a category too, so coming last is not enough."""
    if not (last := found.last):
        return None
    only_words = [column for column in found.used if not column.is_numeric] == [last.column]
    if any(len(classes.trainable) >= 2 for classes in found.binary):
        raise found.question()
    if _names_kinds(last) and all(column.is_numeric for column in found.used[:-1]):
        return LabelChoice(last, "it comes last, and its name suggests it", is_guess=True)
    if only_words and not last.column.named:
        return LabelChoice(last, "it comes last, and no other column has words", is_guess=True)
    raise found.question()


def _alone_with_two_values(found: Candidates) -> LabelChoice | None:
    """A 0 or 1 amid the columns is as likely a feature, in a table that has no classes."""
    if len(found.binary) != 1 or found.named:
        return None
    if (only := found.binary[0]) is found.first:
        return LabelChoice(only, "it comes first, and alone has two values", is_guess=True)
    if found.ranked == [only] and not only.column.is_numeric:
        return LabelChoice(only, "no other column has classes", is_guess=True)
    return None


_RULES = (
    _by_name,
    _refuse_unfit_label,
    _last_with_two_values,
    _named_like_an_outcome,
    _sets_the_numbers_apart,
    _last_with_many_classes,
    _alone_with_two_values,
)
"""The first rule that chooses, or asks, decides."""


def find_label(found: Candidates) -> LabelChoice:
    for rule in _RULES:
        if choice := rule(found):
            return choice
    raise found.question()


def chosen_label(roles: Mapping[Profile, Role], header: str) -> LabelChoice:
    column = next((column for column in roles if column.header == header), None)
    classes = read_classes(column) if column else None
    problem = why_not_label(column, classes) if column else f"There is no column {quote(header)}."
    if problem or classes is None:
        raise Candidates(roles).question(problem)
    return LabelChoice(classes, "your choice")
