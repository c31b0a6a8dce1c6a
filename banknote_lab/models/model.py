"""A trained network with everything else that a verdict needs."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from uuid import uuid4

import numpy as np
import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_MODEL_BYTES
from banknote_lab.hosting.memory import hold
from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.familiarity import Familiarity
from banknote_lab.models.migrations import VERSION
from banknote_lab.models.model_file import FORMAT, Layer, ModelFile
from banknote_lab.models.withholding import Doubts
from banknote_lab.progress import Progress
from banknote_lab.settings import Settings
from banknote_lab.tables.matching.features import match
from banknote_lab.tables.schema import Schema
from nn.network import Network

BLOCK_CELLS = 250_000
"""Rows are encoded a block at a time, so that memory does not grow with rows × inputs."""


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    classes: tuple[str, str]
    """The negative class, then the positive one, whose probability the network gives."""
    settings: Settings
    encoder: Encoder
    familiarity: Familiarity | None
    network: Network
    threshold: float = 0.5

    @property
    def noun(self) -> str:
        return "note" if self.schema.banknotes else "row"

    def with_threshold(self, threshold: float) -> Self:
        """The same model, calling a row positive above another probability."""
        if not 0 < threshold < 1:
            raise InputError(f"The threshold must lie between 0 and 1, which {threshold} does not.")
        return replace(self, threshold=threshold)

    def _blocks(self, rows: int) -> Iterator[slice]:
        size = max(BLOCK_CELLS // self.encoder.width, 1)
        return (slice(start, start + size) for start in range(0, max(rows, 1), size))

    def _apply(self, function: Callable[[Values], Values], values: Values) -> Values:
        blocks = self._blocks(len(values))
        return np.concatenate([function(self.encoder.encode(values[rows])) for rows in blocks])

    def logits(self, values: Values) -> Values:
        return self._apply(self.network.logits, values)

    def probabilities(self, values: Values) -> Values:
        """Of the positive class, with gaps filled and no questions asked."""
        return self._apply(self.network.probabilities, values)

    def classify(self, frame: pd.DataFrame, progress: Progress | None = None) -> pd.DataFrame:
        """`prediction`, `probability` and `remark` for each row of `frame`, on its index.

        A row unlike the training data has no prediction. One whose gaps could decide the
        answer has no probability either.
        """
        matched = match(frame, self.schema, self.encoder.names)
        probability = np.empty(len(frame))
        verdict = np.empty(len(frame), dtype=np.int8)
        remarks = []
        for rows in self._blocks(len(frame)):
            if progress:
                progress.advance(rows.start / max(len(frame), 1), "Classifying")
                progress.raise_if_stopped()
            features = matched.features.iloc[rows]
            values = self.encoder.values(features)
            doubts = Doubts(self, features, values, matched.unreadable)
            probability[rows] = np.where(doubts.undecided, np.nan, self.probabilities(values))
            withheld = doubts.undecided | doubts.unfamiliar
            verdict[rows] = np.where(withheld, 2, probability[rows] > self.threshold)
            remarks.append(pd.Series(doubts.remarks, dtype="str"))
        columns = {
            "prediction": pd.array([*self.classes, ""], dtype="str").take(verdict),
            "probability": probability,
            "remark": pd.concat(remarks).array,
        }
        return pd.DataFrame(columns, index=frame.index)

    def to_json(self) -> str:
        layers = zip(self.network.coefs, self.network.intercepts, strict=True)
        return ModelFile(
            format=FORMAT,
            version=VERSION,
            table=self.schema,
            classes=self.classes,
            threshold=self.threshold,
            settings=self.settings,
            encoder=self.encoder,
            familiarity=self.familiarity,
            layers=tuple(Layer(weights=w.tolist(), biases=b.tolist()) for w, b in layers),
        ).model_dump_json()

    @classmethod
    def from_json(cls, content: str | bytes) -> Self:
        file = ModelFile.read(content)
        network = Network.from_layers(
            [np.array(layer.weights) for layer in file.layers],
            [np.array(layer.biases) for layer in file.layers],
            file.settings.activation,
        )
        hold(network, 4 * len(content))
        return cls(
            file.table,
            file.classes,
            file.settings,
            file.encoder,
            file.familiarity,
            network,
            file.threshold,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole file, or leave what was there untouched."""
        target = Path(path).resolve()
        draft = target.parent / f".{uuid4().hex}.part"
        try:
            if target.exists() and not target.is_file():
                raise InputError(f"Cannot write {path}: it is not a regular file.")
            with draft.open("x", encoding="utf-8") as file:
                file.write(self.to_json())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
        finally:
            if draft.exists():
                draft.unlink()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            with Path(path).open("rb") as file:
                return cls.from_json(file.read(MAX_MODEL_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
