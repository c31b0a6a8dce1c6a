"""Bringing a model file of an earlier version up to date, one version at a time."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final

from banknote_lab.settings import AS_IN_VERSION_1

VERSION: Final = 2

Document = dict[str, Any]


def _from_version_1(document: Document) -> None:
    document["settings"] |= AS_IN_VERSION_1


_STEPS: dict[int, Callable[[Document], None]] = {1: _from_version_1}


def migrated(document: Document) -> Document:
    for version, step in _STEPS.items():
        if document.get("version") == version:
            document["version"] = version + 1
            # A damaged file is left as it is, for the checks that follow to name the damage.
            with suppress(LookupError, TypeError):
                step(document)
    return document
