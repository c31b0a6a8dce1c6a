"""Banknote Lab: train a small neural network on a table, and classify new rows."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from banknote_lab.hosting.allocators import spare_addresses

if TYPE_CHECKING:
    from banknote_lab.analysis.tuning import tune
    from banknote_lab.errors import InputError
    from banknote_lab.models.model import Model
    from banknote_lab.runs.training import train
    from banknote_lab.settings import Settings
    from banknote_lab.tables.bundled import bundled_dataset
    from banknote_lab.tables.reading import read_dataset, read_table

spare_addresses()  # Before anything imports Arrow.

# Imported on first use, so that classifying a file never waits for scikit-learn to load.
_MODULES = {
    "InputError": "errors",
    "Model": "models.model",
    "Settings": "settings",
    "bundled_dataset": "tables.bundled",
    "read_dataset": "tables.reading",
    "read_table": "tables.reading",
    "train": "runs.training",
    "tune": "analysis.tuning",
}

__all__ = [
    "InputError",
    "Model",
    "Settings",
    "bundled_dataset",
    "read_dataset",
    "read_table",
    "train",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
