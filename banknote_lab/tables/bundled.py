"""The tables that come with the app."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from numbers import Integral, Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_GENERATED_ROWS, MAX_NOISE, MIN_ROWS
from banknote_lab.paths import APP_FOLDER
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.schema import Feature, Label, Notation, Schema

# Links name these tables, so their rows must never change. RandomState's streams are frozen.
SHAPE_ROWS = 600

Examples = tuple[pd.DataFrame, ArrayLike]
"""Features, and each row's class as a number."""


def _banknotes() -> Examples:
    # Through text, because pandas' own parser does not round correctly in every version.
    table = pd.read_csv(APP_FOLDER / "data" / "banknote.csv", dtype=str).astype(float)
    return table.drop(columns="class"), table["class"]


def _breast_cancer() -> Examples:
    from sklearn.datasets import load_breast_cancer

    features, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    return features, 1 - benign


def _iris() -> Examples:
    from sklearn.datasets import load_iris

    features, species = load_iris(return_X_y=True, as_frame=True)
    return features.rename(columns=lambda name: name.removesuffix(" (cm)")), species


def _digits() -> Examples:
    from sklearn.datasets import load_digits

    pixels, digit = load_digits(return_X_y=True, as_frame=True)
    return pixels.loc[:, pixels.nunique() > 1], digit


def _plane(points: ArrayLike, codes: ArrayLike) -> Examples:
    return pd.DataFrame(np.round(np.asarray(points), 4), columns=["x", "y"]), codes


def _moons(noise: float, rows: int) -> Examples:
    from sklearn.datasets import make_moons

    return _plane(*make_moons(rows, noise=noise, random_state=0))


def _circles(noise: float, rows: int) -> Examples:
    from sklearn.datasets import make_circles

    return _plane(*make_circles(rows, noise=noise, factor=0.45, random_state=0))


def _xor(noise: float, rows: int) -> Examples:
    random = np.random.RandomState(0)
    signs = random.choice([-1, 1], (rows, 2))
    points = signs * random.uniform(0.06, 1, signs.shape)
    return _plane(points + random.normal(0, noise, points.shape), signs[:, 0] != signs[:, 1])


def _spiral(noise: float, rows: int, arms: int = 2, turns: float = 1.5) -> Examples:
    random = np.random.RandomState(0)
    arm = np.arange(rows) % arms
    radius = np.sqrt(random.uniform(0.01, 1, rows))
    angle = 2 * turns * np.pi * radius + 2 / arms * np.pi * arm
    points = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return _plane(points + random.normal(0, noise, points.shape), arm)


@dataclass(frozen=True)
class Bundled:
    title: str
    about: str
    classes: tuple[str, ...]
    load: Callable[..., Examples]
    noise: float | None = None
    """The usual scatter of a generated table's points. Measured tables have None."""
    label: str = "class"


BUNDLED = {
    "banknotes": Bundled(
        "Banknotes",
        "Four statistics of a photograph of each of 1,372 notes (Lohweg 2012, UCI, CC BY 4.0). "
        "UCI does not say which class is genuine; like most sources, we read class 1 as forged.",
        ("Genuine", "Forged"),
        _banknotes,
    ),
    "breast-cancer": Bundled(
        "Breast cancer",
        "Thirty measurements of cell nuclei from 569 biopsies (Wolberg, Street and Mangasarian, "
        "UCI, CC BY 4.0), as shipped with scikit-learn. For learning, not for diagnosis.",
        ("Benign", "Malignant"),
        _breast_cancer,
    ),
    "iris": Bundled(
        "Iris",
        "Sepals and petals, in centimetres, of 150 flowers of three species (Fisher 1936, UCI, "
        "CC BY 4.0), as shipped with scikit-learn.",
        ("Setosa", "Versicolor", "Virginica"),
        _iris,
        label="species",
    ),
    "digits": Bundled(
        "Digits",
        "1,797 handwritten digits of 8 × 8 pixels (Alpaydin and Kaynak, UCI, CC BY 4.0), as "
        "shipped with scikit-learn. Three pixels that are always blank are left out.",
        tuple("0123456789"),
        _digits,
        label="digit",
    ),
    "moons": Bundled(
        "Moons",
        "Two interlocking crescents: one bend separates them.",
        ("Upper", "Lower"),
        _moons,
        noise=0.12,
    ),
    "circles": Bundled(
        "Circles",
        "One ring inside another: no straight line helps.",
        ("Outer", "Inner"),
        _circles,
        noise=0.08,
    ),
    "xor": Bundled(
        "XOR",
        "Opposite quarters share a class: the classic case for a hidden layer.",
        ("Same sign", "Opposite signs"),
        _xor,
        noise=0.0,
    ),
    "spiral": Bundled(
        "Spiral",
        "Two arms wound together: one hidden layer can part them, given enough units.",
        ("Arm A", "Arm B"),
        _spiral,
        noise=0.025,
    ),
    "spiral-3": Bundled(
        "Three-arm spiral",
        "Three arms wound together: softmax shares the probability among them.",
        ("Arm A", "Arm B", "Arm C"),
        partial(_spiral, arms=3, turns=1),
        noise=0.025,
    ),
}


def _make(name: str, noise: float | None = None, rows: int | None = None) -> Dataset:
    entry = BUNDLED[name]
    changed = {key: value for key, value in (("noise", noise), ("rows", rows)) if value is not None}
    usual = {} if entry.noise is None else {"noise": entry.noise, "rows": SHAPE_ROWS}
    features, codes = entry.load(**usual | changed)
    columns = tuple(
        Feature(
            name=column,
            header=column,
            position=position,
            kind="number",
            notation=Notation(decimal=".", largest=features[column].abs().max()),
        )
        for position, column in enumerate(features)
    )
    label = Label(
        name=entry.label,
        header=entry.label,
        position=len(columns),
        values=tuple(
            # The banknotes' own matcher knows the words for their classes.
            (str(code),) if name == "banknotes" else tuple(dict.fromkeys([spelt, str(code)]))
            for code, spelt in enumerate(entry.classes)
        ),
    )
    schema = Schema(
        features=columns, label=label, width=len(columns) + 1, banknotes=name == "banknotes"
    )
    labels = pd.Series(
        pd.Categorical.from_codes(np.asarray(codes, np.int8), entry.classes), name=entry.label
    )
    return Dataset(features, labels, schema, entry.title, bundled=name, generated_with=changed)


# Apart, so that a slider's many tables never push out those that every visitor opens.
_usual = lru_cache(maxsize=len(BUNDLED))(_make)
_varied = lru_cache(maxsize=32)(_make)


def bundled_dataset(
    name: str = "banknotes", noise: float | None = None, rows: int | None = None
) -> Dataset:
    """A table of `BUNDLED`. The generated ones can have other `noise` and `rows`."""
    if name not in BUNDLED:
        raise InputError(f"There is no bundled table called {name}. Pick {', '.join(BUNDLED)}.")
    entry = BUNDLED[name]
    if entry.noise is None and (noise, rows) != (None, None):
        raise InputError(f"{entry.title} is a measured table, so its noise and rows are fixed.")
    if noise is not None and not (isinstance(noise, Real) and 0 <= noise <= MAX_NOISE):
        raise InputError(f"The noise must be a number from 0 to {MAX_NOISE}.")
    if rows is not None and not (
        isinstance(rows, Integral) and MIN_ROWS <= rows <= MAX_GENERATED_ROWS
    ):
        raise InputError(f"A generated table has {MIN_ROWS} to {MAX_GENERATED_ROWS:,} rows.")
    noise = None if noise is None or noise == entry.noise else float(noise)
    rows = None if rows is None or rows == SHAPE_ROWS else int(rows)
    return _usual(name) if (noise, rows) == (None, None) else _varied(name, noise, rows)
