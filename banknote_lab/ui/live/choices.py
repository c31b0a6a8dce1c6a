"""The sandbox's drop-downs."""

from collections.abc import Iterable
from typing import Any

from banknote_lab.analysis.sandbox.sandbox import Sandbox
from banknote_lab.analysis.sandbox.setup import UPLOAD
from banknote_lab.setting_text import spoken, to_text
from banknote_lab.settings import Settings, title
from banknote_lab.tables.bundled import BUNDLED, SHAPE_ROWS
from banknote_lab.ui.live.component import Message
from banknote_lab.ui.live.square import Square

NOISES = (0, 0.025, 0.05, 0.08, 0.12, 0.2, 0.3, 0.4, 0.5)
ROW_COUNTS = (50, 100, 200, 400, SHAPE_ROWS, 1000, 2000)
OFFERED: dict[str, tuple[Any, ...]] = {
    "solver": ("sgd", "adam", "lbfgs"),
    "learning_rate": (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30),
    "batch_size": (1, 4, 8, 16, 32, 64, 128, 256, "all"),
    "momentum": (0, 0.5, 0.9, 0.99),
    "penalty": (0, 0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30),
    "activation": ("relu", "tanh", "sigmoid", "identity"),
    "init": ("scaled", "small", "zeros"),
    "scaling": ("standard", "robust", "minmax", "none"),
}
STEP_SETTINGS = ("learning_rate", "batch_size")
"""L-BFGS has no use for these, so choosing one changes to Adam."""


def _choice(name: str, label: str, about: str, value: str, options: dict[str, str]) -> Message:
    return {
        "name": name,
        "label": label,
        "help": about,
        "value": value,
        "options": [*options.items()],
    }


def _options(offered: Iterable[Any], value: Any) -> dict[str, str]:
    """The value in use is always among them."""
    values = list(offered)
    if value not in values:
        values = sorted([*values, value], key=lambda each: (isinstance(each, str), each))
    return {to_text(each): spoken(each) for each in values}


def _setting(settings: Settings, name: str) -> Message:
    value, about = getattr(settings, name), Settings.model_fields[name].description or ""
    about = about.replace(", or auto", "").replace(", all or auto", ", or all")
    options = _options(OFFERED[name], value)
    if settings.solver == "lbfgs" and name in STEP_SETTINGS:
        about = "L-BFGS sizes its own steps, on all the rows. Choose a value to go on with Adam."
        return _choice(name, title(name), about, "", {"": "–"} | options)
    return _choice(name, title(name), about, to_text(value), options)


def settings_choices(sandbox: Sandbox) -> list[Message]:
    setup, own = sandbox.setup, sandbox.run.dataset
    tables = {} if own.bundled else {UPLOAD: own.name}
    tables |= {name: entry.title for name, entry in BUNDLED.items()}
    bundled = BUNDLED.get(setup.table)
    choices = [_choice("table", "Table", bundled.about if bundled else "", setup.table, tables)]
    if bundled and bundled.noise is not None:
        noise = bundled.noise if setup.noise is None else setup.noise
        rows = setup.rows or SHAPE_ROWS
        choices += [
            _choice(
                "noise", "Noise", "How far points stray.", to_text(noise), _options(NOISES, noise)
            ),
            _choice(
                "rows", "Rows", "Few are easy to overfit.", str(rows), _options(ROW_COUNTS, rows)
            ),
        ]
    names = [name for name in OFFERED if name != "momentum" or setup.settings.solver == "sgd"]
    settings = sandbox.run.resolved if setup.member else setup.settings
    return choices + [_setting(settings, name) for name in names]


def axis_choices(square: Square) -> list[Message]:
    names = square.material.encoder.names
    if len(names) <= 2 and square.names == ("x", "y"):
        return []
    about, options = "A feature that spans the plane.", {name: name for name in names}
    axes = zip(("x", "y"), ("Across", "Up"), square.names, strict=False)
    return [_choice(name, label, about, value, options) for name, label, value in axes]
