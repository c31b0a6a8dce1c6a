"""The query string that restores a page. docs/formats.md describes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from banknote_lab.errors import InputError
from banknote_lab.runs.splits import used_features
from banknote_lab.settings import (
    AUTO_FIELDS,
    Settings,
    requirement,
    to_text,
    with_text,
)
from banknote_lab.tables.bundled import BUNDLED, bundled_dataset
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.matching.features import parse_number

VERSION = "1"
PRIVATE_SOURCES = ("upload", "model")
"""A link only says that one of these was on show."""
MAX_FAULTS = 8

TABS = {
    "data": {"scatter": "Two features", "distributions": "Distributions", "rows": "Preview"},
    "evaluate": {
        "scores": "Scores",
        "curves": "ROC and precision-recall",
        "mistakes": "Mistakes",
        "surface": "Decision surface",
        "importance": "Importance",
        "calibration": "Calibration",
    },
    "classify": {"form": "One at a time", "file": "A whole file", "model": "Model file"},
    "why": {"pushes": "Why", "what-if": "What if", "where": "Where it sits", "similar": "Similar"},
    "compare": {
        "runs": "Your runs",
        "sweep": "Sweep a setting",
        "folds": "Cross-validate",
        "tune": "Find good settings",
    },
    "inside": {"play": "Watch it learn", "units": "What each unit sees", "step": "One step"},
}


class View(BaseModel):
    """What is on show, beyond the run. None of it affects training."""

    model_config = ConfigDict(validate_assignment=True, extra="forbid", allow_inf_nan=False)

    threshold: float = Field(0.5, gt=0, lt=1)
    log_scale: bool = False
    curves: Literal["training", "test"] = "training"
    x: str | None = None
    y: str | None = None
    vary: str | None = None
    sweep: Literal["learning_rate", "layers", "penalty", "solver"] | None = None
    row: int | None = Field(None, ge=1)
    step: Literal["forward", "cost", "backward", "update"] = "forward"
    epoch: int = Field(0, ge=0)
    unit: int | None = Field(None, ge=1)


@dataclass
class Link:
    data: str = "banknotes"
    settings: Settings = field(default_factory=Settings)
    resolved: Settings = field(default_factory=Settings)
    """What each `auto` came to when the link was made, since a later recipe may differ."""
    view: View = field(default_factory=View)
    tabs: dict[str, str] = field(default_factory=dict)
    note: dict[str, str] | None = None
    faults: list[str] = field(default_factory=list)

    def to_query(self) -> dict[str, str]:
        query = {"v": VERSION, "data": self.data}
        if self.data in PRIVATE_SOURCES:
            return query
        for name, value in self.settings:
            query[name] = to_text(value)
            if value == "auto" and (chosen := getattr(self.resolved, name)) != "auto":
                query[name] += f":{to_text(chosen)}"
        query["features"] = ",".join(used_features(bundled_dataset(self.data), self.settings))
        query |= {name: to_text(value) for name, value in self.view if value is not None}
        if self.note:
            query["note"] = ",".join(to_text(parse_number(text)) for text in self.note.values())
        if self.tabs:
            query["tabs"] = ",".join(self.tabs.values())
        return query


def read_link(query: Mapping[str, str]) -> Link:
    """Never raises: a value that cannot be used keeps its default, and is named in `faults`."""
    if query.get("v", VERSION) != VERSION:
        fault = f"It has format version {query['v'][:20]}, and this release reads {VERSION}."
        return Link(faults=[f"{fault} None of it was used."])
    data = query.get("data", "banknotes")
    if data in PRIVATE_SOURCES:
        return Link(data)
    if data not in BUNDLED:
        return Link(faults=[f"There is no table called {data[:40]}. None of the link was used."])

    dataset, link = bundled_dataset(data), Link(data)
    # Settings come first, because the note and the view are checked against them.
    names = sorted(query.keys() - {"v", "data"})
    for name in sorted(names, key=lambda name: name not in Settings.model_fields):
        try:
            _read_value(link, dataset, name, query[name])
        except InputError as error:
            link.faults.append(str(error))
    if len(link.faults) > MAX_FAULTS:
        link.faults[MAX_FAULTS:] = [f"And {len(link.faults) - MAX_FAULTS} more."]
    return link


def _read_value(link: Link, dataset: Dataset, name: str, text: str) -> None:
    features = list(used_features(dataset, link.settings))
    if name in Settings.model_fields:
        _read_setting(link, dataset, name, text)
    elif name in View.model_fields:
        _read_view(link, dataset, name, text)
    elif name == "note":
        values = text.split(",")
        if len(values) != len(features) or any(parse_number(value) is None for value in values):
            raise InputError(f"note cannot be {text[:40]}: it should be {len(features)} numbers.")
        link.note = dict(zip(features, values, strict=True))
    elif name == "tabs":
        groups = {tab: group for group, tabs in TABS.items() for tab in tabs}
        for tab in text.split(","):
            if tab not in groups:
                raise InputError(f"There is no tab called {tab[:40]}.")
            link.tabs[groups[tab]] = tab
    else:
        raise InputError(f"There is no setting called {name[:40]}.")


def _read_setting(link: Link, dataset: Dataset, name: str, text: str) -> None:
    asked = chosen = text
    if name in AUTO_FIELDS and text.startswith("auto:"):
        asked, _, chosen = text.partition(":")
    pair = with_text(link.settings, name, asked), with_text(link.resolved, name, chosen)
    if name == "features":
        used = tuple(used_features(dataset, pair[0]))
        features = None if len(used) == dataset.features.shape[1] else used
        pair = link.settings.changed(features=features), link.resolved.changed(features=features)
    link.settings, link.resolved = pair


def _read_view(link: Link, dataset: Dataset, name: str, text: str) -> None:
    refusal = f"{name} cannot be {text[:40]}"
    try:
        value = getattr(View.model_validate({name: text}), name)
    except ValidationError as error:
        raise InputError(f"{refusal}: {requirement(error.errors()[0]['msg'])}.") from None
    if name in ("x", "y", "vary") and value not in dataset.features:
        raise InputError(f"{refusal}: no feature has that name.")
    most = {"row": len(dataset.features), "unit": (*link.settings.layers, 0)[0]}
    if name in most and value > most[name]:
        raise InputError(f"{refusal}: there are only {most[name]:,}.")
    setattr(link.view, name, value)
