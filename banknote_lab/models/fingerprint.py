"""Telling when many of a file's rows are training rows, without holding any of them.

Each training row sets one bit. So many other rows land on a set bit by chance that no single row
can be shown to be a training row, but a file made of them stands out.
"""

import math
from base64 import b64decode, b64encode
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from banknote_lab.models.encoding import Values
from banknote_lab.models.stored import Stored

MOST_ROWS = 2**16
BITS_PER_ROW = 4
SURE = 4.0
"""In standard deviations above chance."""

Hashes = NDArray[np.uint64]


def row_hashes(values: Values) -> Hashes:
    """The same on every machine and in every release, as a stored format needs."""
    hashes = np.zeros(len(values), np.uint64)
    for column in values.T:
        hashes ^= np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes >> np.uint64(8)


def _places(hashes: Hashes, one_in: int, size: int) -> NDArray[np.intp]:
    rest, turn = np.divmod(np.unique(hashes), np.uint64(one_in))
    return (rest[turn == 0] % np.uint64(size)).astype(np.intp)


class Fingerprint(Stored):
    one_in: int = Field(ge=1, le=2**32)
    """Of a large table, only rows whose hash this divides take part."""
    bits: str
    """In base 64."""

    @cached_property
    def _bits(self) -> NDArray[np.uint8]:
        return np.unpackbits(np.frombuffer(b64decode(self.bits, validate=True), np.uint8))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self._bits.all():
            raise ValueError("it has no bit that is not set")
        return self

    @classmethod
    def of(cls, hashes: Hashes) -> Self:
        one_in = math.ceil(len(hashes) / MOST_ROWS)
        bits = np.zeros(8 * math.ceil(BITS_PER_ROW * len(hashes) / one_in / 8), bool)
        bits[_places(hashes, one_in, len(bits))] = True
        return cls(one_in=one_in, bits=b64encode(np.packbits(bits).tobytes()).decode())

    def share_seen(self, hashes: Hashes) -> float:
        """About what share of these distinct rows were trained on. 0 unless it is beyond chance."""
        hits = self._bits[_places(hashes, self.one_in, len(self._bits))]
        chance = float(self._bits.mean())
        excess = int(hits.sum()) - chance * len(hits)
        if excess <= SURE * math.sqrt(len(hits) * chance * (1 - chance)) + 1:
            return 0.0
        return excess / len(hits) / (1 - chance)
