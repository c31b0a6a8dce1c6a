"""Bringing a model file of an earlier version up to date, one version at a time."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final

from banknote_lab.settings import AS_IN_VERSION_1

VERSION: Final = 2

Document = dict[str, Any]


def _from_version_1(document: Document) -> None:
    """Its networks have no input for a gap, and answer for the median or commonest category."""
    document["settings"] |= AS_IN_VERSION_1
    document["encoder"]["terms"] = []
    group: Document = {"rows": 1, "means": [], "spreads": [], "shares": []}
    for feature in document["encoder"]["inputs"]:
        feature["learned_gaps"] = False
        if feature["kind"] == "number":
            feature["soft"], feature["pieces"] = False, []
            lowest, *_, highest = feature["quantiles"]
            group["means"].append((lowest + highest) / 2)
            group["spreads"].append(max((highest - lowest) / 4, 1e-300))
        else:
            feature["all_listed"], feature["effects"] = True, []
            group["shares"].append([1] * (len(feature["categories"]) + bool(feature["rare"])))
    document["stand_ins"] = {"groups": [group], "averaged": False}
    document["networks"] = [document.pop("layers")]
    document["fingerprint"] = document["scorecard"] = None


_STEPS: dict[int, Callable[[Document], None]] = {1: _from_version_1}


def migrated(document: Document) -> Document:
    for version, step in _STEPS.items():
        if document.get("version") == version:
            document["version"] = version + 1
            # Damage is left for the checks that follow, which name its place.
            with suppress(LookupError, TypeError, ValueError, OverflowError):
                step(document)
    return document
