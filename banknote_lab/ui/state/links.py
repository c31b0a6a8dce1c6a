"""The query string that restores a page. docs/formats.md describes it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from banknote_lab.errors import InputError
from banknote_lab.runs.run import Run
from banknote_lab.runs.splits import used_features
from banknote_lab.setting_text import to_text, with_text
from banknote_lab.settings import AS_IN_VERSION_1, Settings, requirement
from banknote_lab.tables.bundled import BUNDLED, bundled_dataset
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.numerals import is_number
from banknote_lab.ui.state.view import TABS, View
from banknote_lab.ui.state.wishes import Wish

VERSION = "2"
PRIVATE_SOURCES = ("upload", "model")
"""A link only says that one of these was on show."""
MAX_FAULTS = 8
MAX_OTHER_RUNS = 7
"""With the run on show, as many as Compare overlays."""
LEFT_OUT_OF_VERSION_1 = Settings(**AS_IN_VERSION_1 | {"layers": (64,), "scaling": "standard"})
OTHER_RUN = "run."
SANDBOX = "inside."
"""Starts the names of the parameters that the live picture writes and checks by itself."""


class _Generated(BaseModel):
    """`bundled_dataset` checks their ranges."""

    noise: float = Field(0, allow_inf_nan=False)
    rows: int = 0


class _Numbers(BaseModel):
    threshold: float = Field(0.5, gt=0, lt=1)
    run: int = Field(1, ge=1, le=9999)


@dataclass
class Link:
    data: str
    dataset: Dataset | None = None
    """None for a private source, of which a link says nothing more."""
    settings: Settings = field(default_factory=Settings)
    resolved: Settings = field(default_factory=Settings)
    """What each `auto` came to when the link was made, since a later recipe may differ."""
    threshold: float | None = None
    """If it was set by hand."""
    wish: Wish | None = None
    view: View = field(default_factory=View)
    tabs: dict[str, str] = field(default_factory=dict)
    note: dict[str, str] | None = None
    sandbox: dict[str, str] = field(default_factory=dict)
    number: int = 1
    """Of the run."""
    others: dict[int, "Link"] = field(default_factory=dict)
    """The runs that Compare overlays on it, by number."""
    controls: Settings | None = None
    """What the controls say, if they are ahead of the run."""
    failed: bool = False
    """Whether training with `controls` gave no model."""
    faults: list[str] = field(default_factory=list)

    def differs_from(self, run: Run) -> bool:
        """Whether `auto` has come to something else than when the link was made."""
        moved = self.resolved.differences(run.resolved)
        stated = any(getattr(self.resolved, name) != "auto" for name in moved)
        return stated and self.settings != self.resolved and run.stop_reason != "stopped"

    def run_query(self) -> dict[str, str]:
        """All that makes the run. A value that is not there is empty."""
        assert self.dataset is not None
        values = dict.fromkeys(_Generated.model_fields) | dict(self.dataset.generated_with)
        values |= dict(self.settings) | {"threshold": self.threshold}
        query = {name: to_text(value) for name, value in values.items()}
        for name, chosen in self.resolved:
            if values[name] == "auto" != chosen:
                query[name] += f":{to_text(chosen)}"
        return query

    def to_query(self) -> dict[str, str]:
        """Values that are the defaults are left out."""
        query = {"v": VERSION, "data": self.data}
        if self.dataset is None:
            return query
        run = self.run_query()
        query |= _unlike(run, Link(self.data, bundled_dataset(self.data)).run_query())
        query |= self.wish.to_query() if self.wish else {}
        if self.number != 1:
            query["run"] = str(self.number)
        for number, other in self.others.items():
            query[f"{OTHER_RUN}{number}"] = _packed(_unlike(other.run_query(), run))
        if self.controls:
            ahead = self.controls.differences(self.settings)
            changes = {name: to_text(getattr(self.controls, name)) for name in ahead}
            query["failed" if self.failed else "next"] = _packed(changes)
        view = self.view.model_dump(exclude={"row", "step", "epoch", "unit"}, exclude_defaults=True)
        query |= {name: to_text(value) for name, value in view.items()}
        features = used_features(self.dataset, self.settings)
        typed = [(self.note or {}).get(name, "").strip() for name in features]
        if all(map(is_number, typed)):
            # As typed, since only the model knows what a comma in a number means.
            query["note"] = ",".join(text.replace(",", ";") for text in typed)
        if turned := [tab for group, tab in self.tabs.items() if tab != next(iter(TABS[group]))]:
            query["tabs"] = ",".join(turned)
        return query | {SANDBOX + name: text for name, text in self.sandbox.items()}


def _unlike(query: dict[str, str], base: dict[str, str]) -> dict[str, str]:
    return {name: text for name, text in query.items() if text != base[name]}


def _packed(query: dict[str, str]) -> str:
    return ";".join(f"{name}:{text}" for name, text in query.items())


def _unpacked(text: str, names: Collection[str]) -> dict[str, str]:
    pairs = dict(pair.partition(":")[::2] for pair in text.split(";") if pair)
    if unknown := [name for name in pairs if name not in names]:
        raise InputError(f"There is no setting called {unknown[0][:40]}.")
    return pairs


def _unusable(fault: str) -> Link:
    return Link("banknotes", bundled_dataset(), faults=[f"{fault} None of the link was used."])


def read_link(query: Mapping[str, str]) -> Link:
    """Never raises: a value that cannot be used keeps its default, and is named in `faults`."""
    version, data = query.get("v", VERSION), query.get("data", "banknotes")
    if version not in ("1", VERSION):
        return _unusable(f"It has format version {version[:20]}, and this release reads up to 2.")
    if data in PRIVATE_SOURCES:
        return Link(data)
    if data not in BUNDLED:
        return _unusable(f"There is no table called {data[:40]}.")

    dataset, faults = _read_table(data, query)
    link = Link(data, dataset, faults=faults)
    if version == "1":
        link.settings = link.resolved = LEFT_OUT_OF_VERSION_1
        link.threshold = 0.5
    # The run comes first, because the rest is checked against it, or says how it differs.
    names = sorted(query.keys() - {"v", "data", *_Generated.model_fields})
    for name in sorted(names, key=lambda name: name not in _OF_THE_RUN):
        try:
            _read_value(link, dataset, name, query[name])
        except InputError as error:
            link.faults.append(str(error))
    if len(link.faults) > MAX_FAULTS:
        link.faults[MAX_FAULTS:] = [f"And {len(link.faults) - MAX_FAULTS} more."]
    return link


def _read_table(data: str, query: Mapping[str, str]) -> tuple[Dataset, list[str]]:
    dataset, faults = bundled_dataset(data), []
    for name in _Generated.model_fields:
        try:
            if name in query:
                keywords = {**dataset.generated_with, name: _checked(_Generated, name, query[name])}
                dataset = bundled_dataset(data, **keywords)
        except InputError as error:
            faults.append(str(error))
    return dataset, faults


def _read_value(link: Link, dataset: Dataset, name: str, text: str) -> None:
    if name in Settings.model_fields:
        _read_setting(link, dataset, name, text)
    elif name in View.model_fields:
        _read_view(link, dataset, name, text)
    elif name == "threshold":
        link.threshold = _checked(_Numbers, name, text)
    elif name == "run":
        link.number = _checked(_Numbers, name, text)
    elif name.startswith(OTHER_RUN):
        _read_other_run(link, _checked(_Numbers, "run", name.removeprefix(OTHER_RUN)), text)
    elif name in ("next", "failed"):
        link.controls, link.failed = _changed(link, text).settings, name == "failed"
    elif name in Wish.NAMES:
        link.wish = Wish.of_text(text, name)
    elif name == "note":
        link.note = _read_note(list(used_features(dataset, link.settings)), text)
    elif name == "tabs":
        groups = {tab: group for group, tabs in TABS.items() for tab in tabs}
        if unknown := [tab for tab in text.split(",") if tab not in groups]:
            raise InputError(f"There is no tab called {unknown[0][:40]}.")
        link.tabs = {groups[tab]: tab for tab in text.split(",")}
    elif name.startswith(SANDBOX):
        link.sandbox[name.removeprefix(SANDBOX)] = text
    # Mail and social sites add parameters of their own. Only a likely slip of the pen is a fault.
    elif meant := get_close_matches(name[:40], _NAMES, 1, 0.8):
        raise InputError(f"There is no setting called {name[:40]}. Is it {meant[0]}?")


_OF_THE_RUN = (*Settings.model_fields, "threshold", "run")
_NAMES = (*Settings.model_fields, *View.model_fields, *Wish.NAMES, "data", "threshold", "note")


def _changed(link: Link, changes: str) -> Link:
    """The link's run, with some values changed."""
    run = link.run_query()
    run |= _unpacked(changes, run)
    other = read_link({"data": link.data} | {name: text for name, text in run.items() if text})
    if other.faults:
        raise InputError(f"Another of its runs is left out. {other.faults[0]}")
    return other


def _read_other_run(link: Link, number: int, changes: str) -> None:
    if number == link.number or len(link.others) >= MAX_OTHER_RUNS:
        raise InputError(f"Run {number} is one too many.")
    link.others[number] = _changed(link, changes)


def _read_note(features: list[str], text: str) -> dict[str, str]:
    values = [value.replace(";", ",") for value in text.split(",")]
    if len(values) != len(features) or not all(map(is_number, values)):
        raise InputError(f"note cannot be {text[:40]}: it should be {len(features)} numbers.")
    return dict(zip(features, values, strict=True))


def _checked(declared: type[BaseModel], name: str, text: str) -> Any:
    try:
        return getattr(declared.model_validate({name: text}), name)
    except ValidationError as error:
        needed = requirement(error.errors()[0]["msg"])
        raise InputError(f"{name} cannot be {text[:40]}: {needed}.") from None


def _read_setting(link: Link, dataset: Dataset, name: str, text: str) -> None:
    asked = chosen = text
    if text.startswith("auto:"):
        asked, _, chosen = text.partition(":")
    pair = with_text(link.settings, name, asked), with_text(link.resolved, name, chosen)
    if name == "features":
        used = tuple(used_features(dataset, pair[0]))
        features = None if len(used) == dataset.features.shape[1] else used
        pair = link.settings.changed(features=features), link.resolved.changed(features=features)
    link.settings, link.resolved = pair


def _read_view(link: Link, dataset: Dataset, name: str, text: str) -> None:
    refusal, value = f"{name} cannot be {text[:40]}", _checked(View, name, text)
    if name in ("x", "y", "vary") and value not in dataset.features:
        raise InputError(f"{refusal}: no feature has that name.")
    if name == "row" and value > len(dataset.features):
        raise InputError(f"{refusal}: there are only {len(dataset.features):,}.")
    setattr(link.view, name, value)
