"""The model file: versioned JSON, checked in full on loading."""

import json
from typing import Annotated, Final, Literal, Self

from pydantic import Field, ValidationError, model_validator

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_MODEL_BYTES, MAX_WEIGHTS
from banknote_lab.hosting.memory import MEGABYTE, reserve
from banknote_lab.models.encoding import Encoder, Stored
from banknote_lab.models.familiarity import Familiarity
from banknote_lab.models.migrations import VERSION, migrated
from banknote_lab.settings import Settings, requirement
from banknote_lab.tables.schema import Schema

FORMAT: Final = "banknote-lab-model"
PARSED_SIZE = 25
"""The most memory that a byte of JSON takes once parsed."""

Weight = Annotated[float, Field(ge=-1e38, le=1e38)]


def weight_count(inputs: int, layers: tuple[int, ...]) -> int:
    """Weights and biases of a network with these hidden layers."""
    return sum((a + 1) * b for a, b in zip((inputs, *layers), (*layers, 1), strict=True))


class Layer(Stored):
    weights: tuple[tuple[Weight, ...], ...]
    """A row for each input, a column for each unit."""
    biases: tuple[Weight, ...]


class ModelFile(Stored):
    format: Literal["banknote-lab-model"]
    version: Literal[2]
    table: Schema
    classes: tuple[Annotated[str, Field(min_length=1)], Annotated[str, Field(min_length=1)]]
    threshold: float = Field(gt=0, lt=1)
    settings: Settings
    encoder: Encoder
    familiarity: Familiarity | None
    layers: tuple[Layer, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        # A default standing in for the activation would silently give other answers.
        if missing := Settings.model_fields.keys() - self.settings.model_fields_set:
            raise ValueError(f"its settings lack {', '.join(sorted(missing))}")
        if self.classes[0] == self.classes[1]:
            raise ValueError("both classes have the same name")
        known = {(feature.name, feature.kind) for feature in self.table.features}
        if not {(feature.name, feature.kind) for feature in self.encoder.inputs} <= known:
            raise ValueError("its inputs are not its table's features")
        if any(c.position >= self.table.width for c in (*self.table.features, self.table.label)):
            raise ValueError("a column lies outside its table")
        if len(self.encoder.numeric) != (len(self.familiarity.center) if self.familiarity else 0):
            raise ValueError("its summary of the training rows does not fit its features")
        if weight_count(self.encoder.width, self.settings.layers) > MAX_WEIGHTS:
            raise ValueError(f"it has more than {MAX_WEIGHTS:,} weights")
        sizes = (self.encoder.width, *self.settings.layers, 1)
        shapes = [
            (len(layer.weights), {len(row) for row in (*layer.weights, layer.biases)})
            for layer in self.layers
        ]
        if shapes != [(sizes[index], {units}) for index, units in enumerate(sizes[1:])]:
            raise ValueError("its weights do not have the shapes of its layers")
        return self

    @classmethod
    def read(cls, content: str | bytes) -> Self:
        if len(content) > MAX_MODEL_BYTES:
            raise InputError(f"A model file may hold at most {MAX_MODEL_BYTES // MEGABYTE} MB.")
        with reserve(PARSED_SIZE * len(content), "Reading this model file"):
            try:
                document = json.loads(content)
            except (ValueError, RecursionError):
                raise InputError(
                    "This is no model file: it is not JSON, or is cut short."
                ) from None
            if not isinstance(document, dict) or document.get("format") != FORMAT:
                raise InputError("This JSON is not a Banknote Lab model file.")
            if isinstance(version := document.get("version"), int) and version > VERSION:
                raise InputError(
                    f"This model file has format version {version}, "
                    f"and this release reads version {VERSION}. Upgrade Banknote Lab."
                )
            try:
                return cls.model_validate(migrated(document))
            except ValidationError as error:
                first = error.errors()[0]
                place = f" at {'/'.join(map(str, first['loc']))[:80]}" if first["loc"] else ""
                raise InputError(
                    f"This model file is damaged{place}: {requirement(first['msg'])}."
                ) from None
