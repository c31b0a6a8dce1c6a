import hashlib

import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.bundled import BUNDLED, bundled_dataset
from banknote_lab.tables.matching.rows import match_rows

GENERATED = [name for name, entry in BUNDLED.items() if entry.noise is not None]


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [("iris", (150, 4), 3), ("digits", (1797, 61), 10), ("spiral-3", (600, 2), 3)],
)
def test_tables_of_many_classes(name, shape, classes):
    dataset = bundled_dataset(name)
    assert dataset.features.shape == shape
    assert dataset.labels.nunique() == len(dataset.schema.label.values) == classes


@pytest.mark.parametrize(
    ("name", "start"),
    [("moons", "be0be9"), ("circles", "60e3ea"), ("xor", "e50ff4"), ("spiral", "7e2798")],
)
def test_the_rows_that_links_name_never_change(name, start):
    dataset = bundled_dataset(name)
    content = dataset.features.to_numpy().tobytes() + dataset.codes.tobytes()
    assert hashlib.md5(content).hexdigest().startswith(start)


@pytest.mark.parametrize("name", GENERATED)
def test_generated_tables_take_noise_and_rows(name):
    usual, noisy = bundled_dataset(name), bundled_dataset(name, noise=0.3, rows=200)
    assert (len(noisy.labels), noisy.generated_with) == (200, {"noise": 0.3, "rows": 200})
    assert noisy.digest != bundled_dataset(name, rows=200).digest
    assert bundled_dataset(name, BUNDLED[name].noise, 600) is usual
    assert usual.generated_with == {}


@pytest.mark.parametrize(
    "options",
    [{"noise": -1}, {"noise": float("nan")}, {"noise": "0.1"}, {"rows": 10**9}, {"rows": 50.5}],
)
def test_noise_and_rows_have_limits(options):
    with pytest.raises(InputError, match=next(iter(options))):
        bundled_dataset("spiral", **options)
    with pytest.raises(InputError, match="measured"):
        bundled_dataset("iris", **options)


@pytest.mark.parametrize("name", BUNDLED)
def test_new_rows_may_be_labelled_by_the_classes_names(name):
    dataset = bundled_dataset(name)
    rows = dataset.features.assign(**{dataset.schema.label.name: dataset.labels})
    assert match_rows(rows, dataset.schema).labels.tolist() == dataset.codes.tolist()
