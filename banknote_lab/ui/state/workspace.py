"""One table, and all that a visitor has chosen for it."""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from banknote_lab.errors import InputError
from banknote_lab.models.model import Model
from banknote_lab.runs.forecast import with_solver_chosen
from banknote_lab.runs.run import Run, run_key
from banknote_lab.runs.separate_test import with_test_file
from banknote_lab.setting_text import with_text
from banknote_lab.settings import SPLIT_FIELDS, STOPPING_FIELDS, Settings
from banknote_lab.tables.dataset import Dataset
from banknote_lab.ui.state.form import Form
from banknote_lab.ui.state.links import Link
from banknote_lab.ui.state.uploads import Upload
from banknote_lab.ui.state.view import View
from banknote_lab.ui.state.wishes import Wish

SWAYING_THE_SOLVER = {"solver", "layers", "members", "bins", "terms", "features", *STOPPING_FIELDS}


@dataclass(frozen=True)
class Outcome:
    """How the last request to train ended, beyond the run that it put on show."""

    key: str = ""
    failure: str = ""
    diverged: Run | None = None
    from_cache: bool = False


@dataclass(eq=False)
class Workspace:
    """It stays the same one while its `dataset` is revised: read anew, or generated anew."""

    source: str
    """A bundled table's name, `upload` or `model`."""
    dataset: Dataset | None = None
    loaded: Model | None = None
    """A model from a file, which comes in place of a dataset."""
    upload: Upload | None = None
    test_file: Upload | None = None
    tests_on_file: bool = False
    """Whether the visitor wants a test file in the split's place."""
    test_fault: str = ""
    """Why `test_file` does not fit the table."""
    _parts: WeakKeyDictionary[Dataset, tuple[Dataset, Upload]] = field(
        default_factory=WeakKeyDictionary
    )
    """What each dataset with a test file was made of, since an older run can bring it back."""

    settings: Settings = field(default_factory=Settings)
    """What the controls say, which may be ahead of the run on show."""
    refused: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each control whose text is no setting: the text, and why."""
    split_is_own: bool = False
    wish: Wish | None = None
    view: View = field(default_factory=View)
    form: Form = field(default_factory=Form)
    sandbox: Any = None
    """The state of Inside's live picture."""
    sandbox_link: dict[str, str] = field(default_factory=dict)
    """What a link carries of the sandbox."""

    run_number: int | None = None
    """The run on show. It is never one that diverged."""
    last_outcome: Outcome = Outcome()
    linked: Link | None = None
    """The link that this was opened from, until its run is there."""

    @classmethod
    def of_link(cls, link: Link) -> "Workspace":
        return cls(
            link.data,
            link.dataset,
            settings=link.settings,
            split_is_own=_has_own_split(link.settings),
            wish=link.wish,
            view=link.view,
            form=Form(dict(link.note or {})),
            sandbox_link=link.sandbox,
            linked=link,
        )

    @property
    def outcome(self) -> Outcome:
        """An outcome is shown only beside the table and settings that caused it."""
        holds = self.dataset and self.last_outcome.key == run_key(self.dataset, self.settings)
        return self.last_outcome if holds and not self.refused else Outcome()

    @property
    def features(self) -> list[str]:
        """The names of those in use."""
        assert self.dataset is not None
        chosen = self.settings.features
        return [name for name in self.dataset.features if chosen is None or name in chosen]

    def ignored_settings(self, run: Run | None = None) -> set[str]:
        """A run much like the settings knows what `auto` comes to. Otherwise it is forecast."""
        assert self.dataset is not None
        if run and SWAYING_THE_SOLVER.isdisjoint(self.settings.differences(run.settings)):
            return self.settings.changed(solver=run.resolved.solver).ignored
        return with_solver_chosen(self.dataset, self.settings).ignored

    def adopt(self, settings: Settings) -> None:
        self.settings, self.refused = settings, {}

    def type_setting(self, name: str, text: str, run: Run | None = None) -> None:
        self.refused.pop(name, None)
        try:
            self.settings = with_text(self.settings, name, text)
        except InputError as error:
            if text.strip():
                self.refused[name] = (text, str(error))
            else:  # A field that is cleared goes back to its default.
                self.settings = self.settings.changed(**{name: getattr(Settings(), name)})
        # A disabled field cannot be corrected, so its fault must not hold up training.
        for ignored in self.ignored_settings(run):
            self.refused.pop(ignored, None)
        self.split_is_own |= name in SPLIT_FIELDS

    def pick_preset(self, name: str) -> None:
        """A preset brings its own split, unless the visitor has chosen one."""
        split = self.settings.split_values
        kept = split if self.split_is_own else {"features": split["features"]}
        self.adopt(Settings.preset(name).changed(**kept))

    def pick_features(self, chosen: set[str]) -> None:
        assert self.dataset is not None
        used = tuple(name for name in self.dataset.features if name in chosen)
        every = len(used) in (0, self.dataset.features.shape[1])
        self.settings = self.settings.changed(features=None if every else used)

    def pick_split(self, kind: str, column: str | None = None) -> None:
        """`kind` is a value of `Settings.split`, or "file"."""
        self.tests_on_file, self.split_is_own = kind == "file", True
        split = "auto" if self.tests_on_file else kind
        self.settings = self.settings.changed(split=split, split_column=column)

    def alone(self, dataset: Dataset) -> Dataset:
        """A version of the table, without the test file that it may have."""
        return self._parts[dataset][0] if dataset in self._parts else dataset

    def with_test_file(self, dataset: Dataset) -> Dataset:
        """A version of the table, with the test file if that is wanted and fits, or else alone."""
        alone, file, self.test_fault = self.alone(dataset), self.test_file, ""
        if file is None or not self.tests_on_file:
            return alone
        file.read(alone.schema)
        if file.table is None:
            self.test_fault = str(file.error)
            return alone
        try:
            both = with_test_file(alone, file.table)
        except InputError as error:
            self.test_fault = str(error)
            return alone
        self._parts[both] = alone, file
        return both

    def revise(self, dataset: Dataset) -> None:
        """Take another version of the table, and keep the choices that still apply."""
        assert self.dataset is not None
        dropped = set(self.dataset.features) - set(self.features)
        if dataset.schema.label != self.dataset.schema.label:
            self.wish = None
        if dataset.digest != self.dataset.digest:
            self.run_number = self.view.row = None
            if self.form.row is not None:
                self.form = Form()
        self.dataset = dataset
        self.pick_features(set(dataset.features) - dropped)
        if self.settings.split_column not in (
            None,
            *dataset.ids,
            *dataset.dates,
            *dataset.features,
        ):
            self.settings = self.settings.changed(split="auto", split_column=None)
        if dataset in self._parts:
            self.test_file, self.tests_on_file, self.test_fault = self._parts[dataset][1], True, ""
        elif self.test_file and not self.test_fault:
            self.tests_on_file = False


def _has_own_split(settings: Settings) -> bool:
    """Whether it is any other than the presets bring."""
    usual = Settings()
    differing = set(settings.differences(usual)).intersection(SPLIT_FIELDS)
    return bool(differing - {"features", "stratify", "split"}) or settings.split not in (
        usual.split,
        "random",
    )
