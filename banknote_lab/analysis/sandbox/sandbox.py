"""A sandbox, and all that a visitor can do to it."""

from typing import Any

import numpy as np

from banknote_lab.analysis.sandbox.lessons import LESSONS
from banknote_lab.analysis.sandbox.material import Material, Point
from banknote_lab.analysis.sandbox.member import Member
from banknote_lab.analysis.sandbox.setup import UPLOAD, Setup
from banknote_lab.analysis.sandbox.timeline import STEERABLE, Change, Timeline
from banknote_lab.errors import InputError
from banknote_lab.runs.run import Run
from banknote_lab.runs.separate_test import row_numbers
from banknote_lab.settings import Settings
from banknote_lab.tables.bundled import bundled_dataset
from banknote_lab.tables.dataset import Dataset

MOST_POINTS = 200
MOST_EDITS = 1000
SMALL = 4
"""The units, and the most inputs, of a network whose sums are easy to follow."""
OF_A_RUN = ("table", "noise", "rows", "settings", "epoch")
"""A run's own network is shown only by a setup that agrees with the run in these."""


class Sandbox:
    """A refused change raises `InputError`, and leaves everything as it was."""

    setup: Setup
    timeline: Timeline | Member
    points: tuple[Point, ...]
    furthest: int
    """The last epoch that has been on show."""

    def __init__(self, run: Run, setup: Setup | None = None) -> None:
        self.run = run
        self._begin(setup or Setup.of_run(run), ())

    @property
    def layers(self) -> tuple[int, ...]:
        return self.timeline.sizes[1:-1]

    @property
    def material(self) -> Material:
        return self.timeline.material

    @property
    def dataset(self) -> Dataset:
        return self.material.dataset

    @property
    def is_as_opened(self) -> bool:
        """Whether it trains the run's table with the run's settings, untouched."""
        same = self.dataset.digest == self.run.dataset.digest and not self.timeline.changes
        return same and self.setup.settings == Setup.of_run(self.run).settings

    @property
    def left_out(self) -> list[str]:
        """What shaped the weights on show, yet is not in the setup."""
        changes, settings = self.timeline.changes, self.setup.settings
        found = {
            "added points": any(change.points for change in changes),
            "edited weights": any(change.weight for change in changes),
            "changes made on the way": any(change.settings != settings for change in changes)
            or self._first_settings != settings,
        }
        return [name for name, is_there in found.items() if is_there]

    def shows_weights_of(self, run: Run) -> bool:
        shown = self.timeline.network(self.setup.epoch)
        return np.array_equal(shown.parameters, run.model.network.parameters)

    def run_settings(self, epoch: int) -> Settings:
        """Those of an ordinary run that trains up to `epoch`."""
        return self.setup.settings.changed(epochs=max(epoch, 1))

    def show(self, epoch: int) -> None:
        if epoch != self.setup.epoch and not self.setup.member:
            self.setup = self.setup.changed(epoch=epoch)
        self.furthest = max(self.furthest, min(self.setup.epoch, self.timeline.last))

    def adopt(self, setup: Setup) -> None:
        """Carry on from the epoch on show if the new setup allows it, or else start again."""
        before = self.setup
        if setup.table != before.table:
            self._begin(self._on_another_table(setup), ())
            return
        changed = setup.settings.differences(before.settings)
        is_new_table = (setup.noise, setup.rows) != (before.noise, before.rows)
        is_untouched = setup.epoch == 0 and not any(each.weight for each in self.timeline.changes)
        can_steer = set(changed) <= set(STEERABLE) and not (is_untouched or before.member)
        if is_new_table or (changed and not can_steer):
            points = () if "features" in changed else self.points
            self._begin(setup.changed(member=None, epoch=0, row=None), points)
            return
        if setup.member != before.member:
            self._begin(setup, ())
            return
        self._check(setup, self.dataset)
        self.setup = setup
        if changed:
            self._carry_on(self.points)

    def change(self, **changes: Any) -> None:
        self.adopt(self.setup.changed(**changes))

    def reset(self) -> None:
        self._begin(self.setup.changed(member=None, epoch=0), self.points)

    def reopen(self) -> None:
        self._begin(Setup.of_run(self.run), ())

    def teach(self, name: str, twisted: bool = False) -> None:
        self._begin(LESSONS[name].setup(name, twisted), ())

    def resize(self, layer: int, by: int) -> None:
        layers = list(self.layers)
        if layer in range(len(layers)) and layers[layer] + by > 0:
            layers[layer] += by
            self.change(layers=tuple(layers))

    def deepen(self, by: int) -> None:
        layers = self.layers
        self.change(layers=(*layers, min((SMALL, *layers)[-1], 8)) if by > 0 else layers[:-1])

    def toggle_term(self, name: str) -> None:
        self.change(terms=tuple(sorted({*self.setup.settings.terms} ^ {name})))

    def shrunk(self, features: tuple[str, ...]) -> Setup:
        """The setup with a small network, which sees only `features` if there are many inputs."""
        setup, layers = self.setup, self.layers
        if self.material.encoder.width > SMALL and len(features) < len(self.material.encoder.names):
            setup = setup.changed(features=features)
        return setup.changed(layers=(SMALL,)) if max((0, *layers)) > SMALL else setup

    def set_weight(self, layer: int, unit: int, source: int, value: float) -> None:
        """The source after a layer's last input is the unit's bias."""
        if self.setup.member:
            raise InputError("A run's own weights cannot be edited. Press Play or Reset first.")
        sizes = self.timeline.sizes
        exists = 0 <= layer < len(sizes) - 1 and 0 <= unit < sizes[layer + 1]
        if not (exists and 0 <= source <= sizes[layer] and abs(value) <= 1e6):
            raise InputError("That weight cannot be set to that value.")
        self._carry_on(self.points, (layer, unit, source, value))

    def add_point(self, point: Point) -> None:
        if len(self.points) >= MOST_POINTS:
            raise InputError(f"At most {MOST_POINTS} points can be added.")
        if point.code not in range(len(self.dataset.classes)):
            raise InputError("The table has no such class.")
        self._carry_on((*self.points, point))

    def clear_points(self) -> None:
        self._carry_on(())

    def follow(self, number: int) -> None:
        """Follow the row that has this number in its file."""
        numbers = row_numbers(self.dataset, np.arange(len(self.dataset.codes), dtype=np.int32))
        if number not in numbers:
            raise InputError(f"The table has no row {number:,}, or it was left out.")
        self.change(view="step", row=int(np.argmax(numbers == number)) + 1)

    def follow_a_mistake(self) -> bool:
        """Follow the training row that is most wrong, at an earlier epoch if none is wrong now.

        It tells whether there was one. If not, it follows the row that is least sure.
        """
        material, epoch = self.material, min(self.setup.epoch, self.timeline.last)
        codes = self.dataset.codes[material.train]
        while True:
            logs = self.timeline.network(epoch).class_log_probabilities(material.train_inputs)
            own = logs[np.arange(len(logs)), codes]
            leads = own - logs.max(axis=1)
            if leads.min() < 0 or epoch == self.timeline.first:
                break
            epoch //= 2
        worst = np.lexsort((own, leads))[0]
        self.change(view="step", epoch=epoch, row=int(material.train[worst]) + 1)
        return bool(leads[worst] < 0)

    def _on_another_table(self, setup: Setup) -> Setup:
        """The network stays. The run's own table comes with the run's rows, features and split."""
        own = Setup.of_run(self.run)
        like = own if setup.table == own.table else Setup(table=setup.table, settings=Settings())
        blank = dict.fromkeys(("member", "x", "y", "row", "lesson"))
        rows = {"noise": like.noise, "rows": like.rows, **like.settings.split_values}
        return setup.changed(epoch=0, terms=(), **rows, **blank)

    def _begin(self, setup: Setup, points: tuple[Point, ...]) -> None:
        if setup.table == UPLOAD and not self.run.dataset.bundled:
            dataset = self.run.dataset
        else:
            dataset = bundled_dataset(setup.table, setup.noise, setup.rows)
        self._check(setup, dataset)
        own = Setup.of_run(self.run)
        if setup.member and all(getattr(setup, name) == getattr(own, name) for name in OF_A_RUN):
            if setup.member > self.run.model.members:
                raise InputError(f"The run has no network {setup.member}.")
            self.timeline = Member(self.run, setup.member)
        else:
            setup = setup.changed(member=None)
            self.timeline = Timeline(Material.of(dataset, setup.settings), setup.settings)
            if points:
                self.timeline.change(Change(0, setup.settings, points))
        self.setup, self.points, self.furthest = setup, points, self.timeline.first
        self._first_settings = setup.settings

    def _carry_on(
        self, points: tuple[Point, ...], weight: tuple[int, int, int, float] | None = None
    ) -> None:
        if isinstance(self.timeline, Member):
            self._begin(self.setup.changed(member=None, epoch=0), points)
            return
        if len(self.timeline.changes) >= MOST_EDITS:
            raise InputError(f"After {MOST_EDITS:,} changes, press Reset to make more.")
        epoch = min(self.setup.epoch, self.timeline.last)
        self.timeline.change(Change(epoch, self.setup.settings, points, weight))
        self.setup, self.points, self.furthest = self.setup.changed(epoch=epoch), points, epoch

    @staticmethod
    def _check(setup: Setup, dataset: Dataset) -> None:
        if setup.row and setup.row > len(dataset.features):
            raise InputError(f"The table has only {len(dataset.features):,} rows.")
        if setup.lesson and setup.lesson not in LESSONS:
            raise InputError(f"There is no lesson called {setup.lesson[:40]}.")
