"""The little that describes a sandbox, and its form in a link."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from banknote_lab.analysis.sandbox.material import can_repeat
from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_EPOCHS
from banknote_lab.runs.run import Run
from banknote_lab.setting_text import to_text, with_text
from banknote_lab.settings import AUTO_FIELDS, Settings, requirement

UPLOAD = "upload"
ENDLESS: dict[str, Any] = {"epochs": 1, "tolerance": 0, "early_stopping": False}
"""A sandbox trains for as long as it is watched, whatever a run would stop for."""

Stage = Literal["forward", "cost", "backward", "update"]


@lru_cache(maxsize=256)
def trainable(settings: Settings) -> Settings:
    """The nearest settings that a sandbox can train."""
    return settings.plain.changed(**ENDLESS)


class Setup(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    table: str
    """A bundled table's name, or `UPLOAD` for the run's own."""
    noise: float | None = None
    rows: int | None = None
    settings: Settings
    member: int | None = Field(None, ge=1)
    """The run's own network that is on show, counted from 1. None for one that is trained here."""
    epoch: int = Field(0, ge=0, le=MAX_EPOCHS)
    x: str | None = None
    y: str | None = None
    show_test: bool = False
    view: Literal["network", "step"] = "network"
    row: int | None = Field(None, ge=1)
    """The row that One step follows, counted from 1 among those that the table kept."""
    stage: Stage = "forward"
    lesson: str | None = None

    @field_validator("settings")
    @classmethod
    def _one_plain_network(cls, settings: Settings) -> Settings:
        return trainable(settings)

    @classmethod
    def of_run(cls, run: Run) -> Self:
        return cls(
            table=run.dataset.bundled or UPLOAD,
            settings=run.resolved,
            member=None if can_repeat(run) else 1,
            epoch=run.kept_epoch,
            **run.dataset.generated_with,
        )

    def changed(self, **changes: Any) -> Self:
        """A name is this class's, or else a setting's."""
        own = {name: changes.pop(name) for name in type(self).model_fields if name in changes}
        values = dict(self) | own
        if changes:
            values["settings"] = values["settings"].changed(**changes)
        try:
            return type(self)(**values)
        except ValidationError as error:
            name, needed = error.errors()[0]["loc"][0], requirement(error.errors()[0]["msg"])
            raise InputError(f"{name} cannot be {str(own[str(name)])[:40]}: {needed}.") from None

    def with_text(self, name: str, text: str) -> Self:
        """One value, as a link or a control gives it. An empty text stands for None."""
        if name in Settings.model_fields and text:
            settings = with_text(self.settings, name, text)
            is_open = name in AUTO_FIELDS and getattr(settings, name) == "auto"
            if is_open or trainable(settings) != settings:
                raise InputError(f"{name} cannot be {text[:40]} on the Inside page.")
            return self.changed(settings=settings)
        if name == "settings" or name not in type(self).model_fields | Settings.model_fields:
            raise InputError(f"Inside has no setting called {name[:40]}.")
        return self.changed(**{name: text or None})

    def to_query(self, base: Self) -> dict[str, str]:
        """Only what differs from `base`, the setup of the run that the link carries."""
        own, usual = (dict(each) | dict(each.settings) for each in (self, base))
        return {
            name: "" if value is None else to_text(value)
            for name, value in own.items()
            if name != "settings" and value != usual[name]
        }

    @classmethod
    def from_query(cls, query: Mapping[str, str], base: Self) -> tuple[Self, list[str]]:
        """The setup, and a complaint about each value that could not be used."""
        setup, faults = base, []
        for name, text in query.items():
            try:
                setup = setup.with_text(name, text)
            except InputError as error:
                faults.append(str(error))
        return setup, faults
