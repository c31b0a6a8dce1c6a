"""Answers to the browser. It says what it holds and what it wants, so any answer may be lost."""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from banknote_lab.analysis.sandbox.material import Point
from banknote_lab.analysis.sandbox.sandbox import Sandbox
from banknote_lab.analysis.sandbox.timeline import DIVERGED, SCORES
from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_EPOCHS
from banknote_lab.settings import Settings
from banknote_lab.ui.live import scene
from banknote_lab.ui.live.choices import STEP_SETTINGS
from banknote_lab.ui.live.component import Message, packed
from banknote_lab.ui.live.square import Square

FASTEST, IN_A_CROWD = 60, 40
"""Epochs a second."""
USUAL_SHARE, LARGEST_SHARE, WATCHABLE = 0.03, 0.25, 10
"""Of a core. Training takes more than usual only to reach `WATCHABLE` epochs a second."""
WEIGHTS_A_SECOND = 250_000
ANSWER_SECONDS, CHANGE_SECONDS = 0.25, 0.03
"""The most training in one answer, and in one that a visitor is waiting for."""
LONGEST_WAIT = 2
CATCH_UP_SECONDS = 5
"""The most training that is spent on reaching an epoch that nobody has watched it reach."""

_training = threading.Lock()


@contextmanager
def _turn_to_train() -> Iterator[bool]:
    """Sandboxes take turns. Side by side they would only fight every other page for the GIL.

    It tells whether there was a queue.
    """
    is_crowded = _training.locked()
    is_mine = _training.acquire(timeout=LONGEST_WAIT)
    try:
        yield is_crowded
    finally:
        if is_mine:
            _training.release()


class Request(BaseModel):
    id: str = ""
    version: str = ""
    """Of the scene that the browser holds."""
    epoch: int = Field(0, ge=0, le=MAX_EPOCHS + 1)
    known: int = Field(0, ge=0)
    """The epochs whose scores it holds."""
    start: int = Field(0, ge=0)
    count: int = Field(1, ge=0, le=2 * FASTEST)
    """The epochs whose weights it wants. 0 when it only reports a pause."""
    action: dict[str, Any] | None = None


class Exchange:
    def __init__(self, sandbox: Sandbox, run_name: str) -> None:
        self.sandbox, self.run_name = sandbox, run_name
        self.awaited: tuple[str, str | None] | None = None
        """The keys of the run that it has asked for, and of the one on show in the meantime."""
        self.wants_training = False
        self.notice = ""
        self.unit: int | None = None
        """A first-layer unit to enlarge at first."""
        self._acted_on = ""
        self._asked: object = None
        self._followed_at: int | None = None
        """The epoch that One step last showed. It comes back to the same row only there."""
        self._lock = threading.Lock()  # Streamlit starts a rerun before the last one has ended.
        self.renew()

    def renew(self) -> None:
        """The browser's scene is out of date."""
        setup, material = self.sandbox.setup, self.sandbox.material
        self.version = secrets.token_hex(4)
        # Finding the best two features reads every column, so it is not done for each change.
        asked = material.dataset.digest, material.encoder.names, setup.x, setup.y
        x, y, *_ = (*self.square.names, None) if asked == self._asked else (setup.x, setup.y)
        self.square: Square = Square.of(material, x, y)
        self._asked = asked

    def answer(self, request: Request) -> Message:
        with self._lock:
            valid_before, was_current = 0, request.version == self.version
            if was_current:
                self.sandbox.show(min(request.epoch, MAX_EPOCHS))
            if request.action and request.id != self._acted_on:
                self._acted_on = request.id
                valid_before = self._act(request.action) * was_current
                self.renew()
            if request.version == self.version:
                with _turn_to_train() as is_crowded:
                    epochs = self._epochs(
                        request.start, request.count, request.known, ANSWER_SECONDS
                    )
                epochs["pace"] = min(epochs["pace"], IN_A_CROWD if is_crowded else FASTEST)
                return {"id": request.id, **epochs, **self._one_step()}

            sandbox = self.sandbox
            sandbox.timeline.weights(sandbox.setup.epoch, 1, ANSWER_SECONDS)
            if sandbox.setup.view == "step" and sandbox.setup.row is None:
                self._find_a_mistake()
            epochs = self._epochs(sandbox.setup.epoch, max(request.count, 1), 0, CHANGE_SECONDS)
            return {
                "id": request.id,
                **epochs,
                **self._one_step(),
                "scene": scene.describe(sandbox, self.square, self.run_name) | {"unit": self.unit},
                "validBefore": valid_before,
                "notice": self.notice,
            }

    def _epochs(self, start: int, count: int, known: int, seconds: float) -> Message:
        """The weights of up to `count` epochs, and the scores that the browser lacks."""
        sandbox, timeline = self.sandbox, self.sandbox.timeline
        most = max(1, WEIGHTS_A_SECOND // timeline.weight_count)
        start, frames = timeline.weights(start, min(count, most), seconds) if count else (start, [])
        gives_up = timeline.ending or timeline.seconds > CATCH_UP_SECONDS
        sandbox.show(min(sandbox.setup.epoch, timeline.last if gives_up else MAX_EPOCHS))
        known = min(known, timeline.last + 1)
        return {
            "version": self.version,
            "epoch": sandbox.setup.epoch,
            "start": start,
            "weights": packed(frames),
            "scoresFrom": known,
            "scores": packed(timeline.scores[SCORES * known :]),
            "pace": min(self._pace(), most),
            "ending": timeline.ending,
        }

    def _one_step(self) -> Message:
        sandbox = self.sandbox
        if sandbox.setup.view != "step" or sandbox.setup.epoch > sandbox.timeline.last:
            return {}
        self._followed_at = sandbox.setup.epoch
        return {"step": scene.one_step(sandbox, self.square)}

    def _find_a_mistake(self) -> None:
        epoch = min(self.sandbox.setup.epoch, self.sandbox.timeline.last)
        if not self.sandbox.follow_a_mistake():
            self.notice = "No training row is wrong, so this is the one that it is least sure of."
        elif self.sandbox.setup.epoch < epoch:
            self.notice = f"No training row is wrong at epoch {epoch:,}, so it has gone back."

    def _pace(self) -> float:
        each = self.sandbox.timeline.seconds_per_epoch or 1e-6
        return min(FASTEST, max(USUAL_SHARE / each, min(WATCHABLE, LARGEST_SHARE / each)))

    def _act(self, action: dict[str, Any]) -> int:
        """Gives the first epoch whose weights may now be different."""
        sandbox = self.sandbox
        timeline, changes = sandbox.timeline, sandbox.timeline.changes
        actions: dict[str, Callable[..., None]] = {
            "set": self._set,
            "pick": lambda row: sandbox.change(view="step", row=row),
            "follow": sandbox.follow,
            "add": self._add,
            "clear": sandbox.clear_points,
            "edit": sandbox.set_weight,
            "resize": sandbox.resize,
            "deepen": sandbox.deepen,
            "term": sandbox.toggle_term,
            "shrink": self._shrink,
            "reset": sandbox.reset,
            "reopen": sandbox.reopen,
            "lesson": sandbox.teach,
            "twist": partial(sandbox.teach, twisted=True),
            "train": self._ask_for_a_run,
        }
        self.notice, self.unit = "", None
        try:
            actions[action.pop("do")](**action)
        except InputError as error:
            self.notice = str(error)
        if sandbox.timeline is not timeline:
            return 0
        return MAX_EPOCHS + 1 if timeline.changes is changes else sandbox.setup.epoch

    def _set(self, name: str, value: str) -> None:
        setup = self.sandbox.setup
        if name in ("x", "y"):  # Choosing the other axis's feature swaps the two.
            shown = dict(zip(("x", "y"), self.square.names, strict=False))
            setup = setup.changed(
                **{
                    axis: shown[name] if feature == value else feature
                    for axis, feature in shown.items()
                }
            )
        elif name in Settings.model_fields and setup.member:
            setup = setup.changed(member=None, epoch=0)
        if name in STEP_SETTINGS and setup.settings.solver == "lbfgs":
            setup = setup.changed(solver="adam")
        elif name == "view" and setup.epoch != self._followed_at:
            setup = setup.changed(row=None)
        self.sandbox.adopt(setup.with_text(name, value))

    def _add(self, x: float, y: float, code: int) -> None:
        right, down = np.clip([[x], [y]], 0, 1)
        self.sandbox.add_point(Point(tuple(self.square.values_at(right, down)[0]), code))

    def _shrink(self) -> None:
        self.sandbox.adopt(self.sandbox.shrunk(self.square.names))

    def _ask_for_a_run(self) -> None:
        timeline = self.sandbox.timeline
        if timeline.ending == DIVERGED and self.sandbox.setup.epoch >= timeline.last:
            raise InputError("A run with these settings would diverge too. Try a lower rate.")
        self.wants_training = True
