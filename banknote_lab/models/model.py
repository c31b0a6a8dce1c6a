"""A trained network, or several, with everything else that a verdict needs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_MODEL_BYTES
from banknote_lab.hosting.memory import Claim
from banknote_lab.models import withholding
from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.familiarity import Familiarity
from banknote_lab.models.fingerprint import Fingerprint
from banknote_lab.models.metrics import Chances, Codes
from banknote_lab.models.migrations import VERSION
from banknote_lab.models.model_file import FORMAT, ModelFile, stored
from banknote_lab.models.scorecard import Scorecard
from banknote_lab.models.stand_ins import DRAWS, Imputer, StandIns
from banknote_lab.models.task import Task
from banknote_lab.models.withholding import Remarks, Withheld
from banknote_lab.output import write_file
from banknote_lab.progress import Progress
from banknote_lab.setting_text import spoken
from banknote_lab.settings import Settings
from banknote_lab.tables.matching.rows import MatchedRows, match_rows
from banknote_lab.tables.reading import Source, Table
from banknote_lab.tables.schema import Schema
from nn.ensemble import mean_probabilities
from nn.network import Network

BLOCK_CELLS = 250_000
"""Rows are encoded a block at a time, so that memory does not grow with rows × inputs."""


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What a model makes of some rows."""

    task: Task
    chances: Chances
    """NaN for a row of which nothing can be said."""
    withheld: NDArray[np.int8]
    """Each row's `Withheld`."""
    remarks: pd.Series

    @cached_property
    def given(self) -> NDArray[np.bool_]:
        return self.withheld == Withheld.NO

    @cached_property
    def called(self) -> Codes:
        """Each row's answer, which is a verdict only where `given`."""
        return self.task.decide(self.chances)

    def frame(self, index: pd.Index) -> pd.DataFrame:
        names = pd.array([*self.task.classes, ""], dtype="str")
        columns = {
            "prediction": names.take(np.where(self.given, self.called, len(names) - 1)),
            "probability": self.task.quoted_chance(self.chances),
            "remark": self.remarks.array,
        }
        return pd.DataFrame(columns, index=index)


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    task: Task
    settings: Settings
    encoder: Encoder
    familiarity: Familiarity | None
    stand_ins: StandIns
    network: Network
    """A stack, if there are several."""
    fingerprint: Fingerprint | None = None
    scorecard: Scorecard | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        """Of two classes, the negative one comes first."""
        return self.task.classes

    @property
    def threshold(self) -> float | None:
        return self.task.threshold

    @property
    def architecture(self) -> str:
        sizes, settings = "-".join(map(str, self.network.sizes)), self.settings
        kind = spoken(settings.activation) if settings.layers else "logistic regression"
        several = f"{self.members} × " * (self.members > 1)
        return f"{several}{sizes} {kind}, {spoken(settings.solver)}"

    @property
    def members(self) -> int:
        return self.network.members

    def member(self, number: int) -> Self:
        """The model that one of its networks makes alone, counted from 0."""
        alone, network = self.settings.changed(members=1), self.network.member(number)
        return replace(self, settings=alone, network=network, scorecard=None)

    def with_threshold(self, threshold: float) -> Self:
        """The same model, calling a row positive above another probability."""
        return replace(self, task=self.task.with_threshold(threshold))

    def classify(self, source: Source | Table | pd.DataFrame) -> pd.DataFrame:
        """`prediction`, `probability` and `remark` for each row of a DataFrame or a file."""
        rows = self.read(source)
        return self.judge(rows).frame(rows.cells.index)

    def predict_proba(self, source: Source | Table | pd.DataFrame) -> pd.DataFrame:
        """A column for each class, filled for every row, whether or not it would get a verdict."""
        rows = self.read(source)
        for conflicts in rows.conflicts.values():
            raise InputError(f"In row {conflicts.index[0] + 1:,}, {conflicts.iloc[0]}.")
        chances = self.chances(self.encoder.values(rows.features))
        return pd.DataFrame(chances, rows.cells.index, list(self.classes))

    def read(self, source: Source | Table | pd.DataFrame) -> MatchedRows:
        return match_rows(source, self.schema, self.encoder.names)

    def chances(self, values: Values) -> Chances:
        """Every row's probabilities, with no questions asked."""
        return np.concatenate([self._weigh(values[rows])[0] for rows in self._blocks(len(values))])

    def judge(
        self, rows: MatchedRows, progress: Progress | None = None, claim: Claim | None = None
    ) -> Verdicts:
        """A `claim` grows by the remarks, whose length is not known beforehand."""
        progress, count = progress or Progress(), len(rows.features)
        blocks = []
        for block in self._blocks(count):
            progress.advance(block.start / max(count, 1), "Classifying")
            progress.raise_if_stopped()
            blocks.append(self._judge_block(rows, block))
            if claim:
                claim.grow_to(claim.size + blocks[-1][2].nbytes)
        chances, withheld, remarks = zip(*blocks, strict=True)
        return Verdicts(self.task, np.vstack(chances), np.hstack(withheld), pd.concat(remarks))

    def _judge_block(
        self, rows: MatchedRows, block: slice
    ) -> tuple[Chances, NDArray[np.int8], pd.Series]:
        encoder, noun = self.encoder, self.task.noun
        values = encoder.values(rows.features.iloc[block])
        chances, left_open = self._weigh(values)
        remarks = Remarks(len(values))
        found = {
            Withheld.CONFLICT: withholding.conflicts(rows, block, remarks),
            Withheld.EMPTY: withholding.empty(encoder, values),
            Withheld.UNFAMILIAR: withholding.unfamiliar(
                encoder, self.familiarity, values, remarks, noun
            ),
            Withheld.OPEN: left_open,
        }
        withholding.name_unknown_values(encoder, values, rows, block, remarks)
        withheld = np.select(list(found.values()), list(found), Withheld.NO).astype(np.int8)
        unjudged = left_open & (not self.stand_ins.averaged)
        chances[(withheld >= Withheld.EMPTY) | unjudged] = np.nan
        return chances, withheld, remarks.finished(withheld, noun)

    def _blocks(self, rows: int, copies: int = 1) -> Iterator[slice]:
        size = max(BLOCK_CELLS // (copies * self.encoder.width), 1)
        return (slice(start, start + size) for start in range(0, max(rows, 1), size))

    @cached_property
    def imputer(self) -> Imputer:
        return Imputer(self.stand_ins, self.encoder)

    def _network_chances(self, values: Values) -> Chances:
        return mean_probabilities(self.network, self.encoder.encode(values))

    def _weigh(self, values: Values) -> tuple[Chances, NDArray[np.bool_]]:
        """The rows' probabilities, and whether what is unknown in each leaves its answer open."""
        chances, left_open = self._network_chances(values), np.zeros(len(values), bool)
        unknown = self.encoder.unknown(values)
        incomplete = np.flatnonzero(unknown.any(axis=1))
        for part in self._blocks(len(incomplete), DRAWS) if len(incomplete) else ():
            rows = incomplete[part]
            completed = self.imputer.completions(values[rows]).reshape(-1, values.shape[1])
            tried = self._network_chances(completed).reshape(len(rows), DRAWS, -1)
            left_open[rows] = withholding.left_open(self.task, tried, unknown[rows])
            if self.stand_ins.averaged:
                chances[rows] = tried.mean(axis=1)
        return chances, left_open

    def to_json(self) -> str:
        return ModelFile(
            format=FORMAT,
            version=VERSION,
            table=self.schema,
            classes=self.classes,
            threshold=self.threshold,
            scorecard=self.scorecard,
            settings=self.settings,
            encoder=self.encoder,
            familiarity=self.familiarity,
            stand_ins=self.stand_ins,
            fingerprint=self.fingerprint,
            networks=stored(self.network),
        ).model_dump_json()

    @classmethod
    def from_json(cls, content: str | bytes) -> Self:
        file = ModelFile.read(content)
        return cls(
            schema=file.table,
            task=file.task,
            settings=file.settings,
            encoder=file.encoder,
            familiarity=file.familiarity,
            stand_ins=file.stand_ins,
            network=file.network,
            fingerprint=file.fingerprint,
            scorecard=file.scorecard,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole file, or leave what was there untouched."""
        write_file(path, self.to_json())

    def to_onnx(self) -> bytes:
        """The way from raw values to `predict_proba`, for any ONNX runtime."""
        from banknote_lab.models.onnx.building import onnx_bytes  # Only this waits for onnx.

        imputer = self.imputer if self.stand_ins.averaged else None
        return onnx_bytes(self.schema, self.task, self.encoder, self.network, imputer)

    def save_onnx(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.to_onnx())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            with Path(path).open("rb") as file:
                return cls.from_json(file.read(MAX_MODEL_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
