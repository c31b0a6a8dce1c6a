"""The model file: versioned JSON, checked in full on loading."""

import json
from itertools import pairwise
from typing import Annotated, Final, Literal, Self

from pydantic import Field, ValidationError, model_validator

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_MODEL_BYTES, MAX_WEIGHTS
from banknote_lab.hosting.memory import MEGABYTE, reserve
from banknote_lab.models.encoding import Encoder
from banknote_lab.models.familiarity import Familiarity
from banknote_lab.models.fingerprint import Fingerprint
from banknote_lab.models.migrations import VERSION, migrated
from banknote_lab.models.scorecard import Scorecard
from banknote_lab.models.stand_ins import StandIns
from banknote_lab.models.stored import Stored
from banknote_lab.models.task import Task
from banknote_lab.settings import Settings, requirement
from banknote_lab.tables.schema import Schema
from nn.network import Network, weight_count

FORMAT: Final = "banknote-lab-model"
PARSED_SIZE = 25
"""The most memory that a byte of JSON takes once parsed."""

Weight = Annotated[float, Field(ge=-1e38, le=1e38)]


class StoredLayer(Stored):
    weights: tuple[tuple[Weight, ...], ...]
    """A row for each input, a column for each unit."""
    biases: tuple[Weight, ...]


def stored(network: Network) -> tuple[tuple[StoredLayer, ...], ...]:
    return tuple(
        tuple(
            StoredLayer(weights=weights.tolist(), biases=biases.tolist())
            for weights, biases in zip(member.coefs, member.intercepts, strict=True)
        )
        for member in map(network.member, range(network.members))
    )


class ModelFile(Stored):
    format: Literal["banknote-lab-model"]
    version: Literal[2]
    table: Schema
    classes: tuple[Annotated[str, Field(min_length=1)], ...] = Field(min_length=2)
    threshold: float | None = Field(gt=0, lt=1)
    scorecard: Scorecard | None
    settings: Settings
    encoder: Encoder
    familiarity: Familiarity | None
    stand_ins: StandIns
    fingerprint: Fingerprint | None
    networks: tuple[tuple[StoredLayer, ...], ...]
    """Each member's layers."""

    @property
    def task(self) -> Task:
        task = Task.of(self.classes, self.table)
        return task if self.threshold is None else task.with_threshold(self.threshold)

    @property
    def network(self) -> Network:
        members = [
            Network.from_layers(
                [layer.weights for layer in layers],
                [layer.biases for layer in layers],
                self.settings.activation,
            )
            for layers in self.networks
        ]
        return Network.stack(members) if len(members) > 1 else members[0]

    @model_validator(mode="after")
    def _check_classes(self) -> Self:
        count = len(self.classes)
        if len(set(self.classes)) < count:
            raise ValueError("two classes have the same name")
        if len(self.table.label.values) != count:
            raise ValueError("its classes are not its table's")
        if self.task.threshold != self.threshold:
            raise ValueError("it has no threshold")
        if self.scorecard and [len(row) for row in self.scorecard.confusion] != [count] * count:
            raise ValueError("its scores do not fit its classes")
        return self

    @model_validator(mode="after")
    def _check_features(self) -> Self:
        features = {(feature.name, feature.kind) for feature in self.table.features}
        if not {(feature.name, feature.kind) for feature in self.encoder.inputs} <= features:
            raise ValueError("its inputs are not its table's features")
        if any(c.position >= self.table.width for c in (*self.table.features, self.table.label)):
            raise ValueError("a column lies outside its table")
        summarised = len(self.familiarity.center) if self.familiarity else 0
        if summarised != len(self.encoder.numeric) or not self.stand_ins.fits(self.encoder):
            raise ValueError("its summary of the training rows does not fit its features")
        return self

    @model_validator(mode="after")
    def _check_network(self) -> Self:
        # A default standing in for the activation would silently give other answers.
        if missing := Settings.model_fields.keys() - self.settings.model_fields_set:
            raise ValueError(f"its settings lack {', '.join(sorted(missing))}")
        settings, outputs = self.settings, len(self.task.sought)
        if settings.layers == "auto" or settings.members != len(self.networks):
            raise ValueError("its settings do not describe its networks")
        if any(
            it.kind == "category" and it.effect_count not in (0, outputs)
            for it in self.encoder.inputs
        ):
            raise ValueError("a feature's effects do not fit its classes")
        sizes = (self.encoder.width, *settings.layers, outputs)
        if len(self.networks) * weight_count(sizes) > MAX_WEIGHTS:
            raise ValueError(f"it has more than {MAX_WEIGHTS:,} weights")
        for layers in self.networks:
            shapes = [
                (len(layer.weights), {len(row) for row in (*layer.weights, layer.biases)})
                for layer in layers
            ]
            if shapes != [(inputs, {units}) for inputs, units in pairwise(sizes)]:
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
