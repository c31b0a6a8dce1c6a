"""Settings as text: as people read them, and as they stand in a link, a flag or a field."""

import re

from banknote_lab.errors import InputError
from banknote_lab.settings import Settings, title

_COUNTS = ("epochs", "batch_size", "patience", "seed", "split_seed")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,\s']\d{3})+")
_SPOKEN = {
    "relu": "ReLU",
    "lbfgs": "L-BFGS",
    "adam": "Adam",
    "muon": "Muon",
    "sgd": "gradient descent",
}


def spoken(value: object) -> str:
    """A setting's value as people read it."""
    if value is None:
        return "all"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(str, value)) or "none"
    if isinstance(value, float):
        return f"{float(f'{value:.3g}'):,.15g}"
    return _SPOKEN.get(str(value), str(value))


def shown(settings: Settings, name: str) -> str:
    """For a table: a dash where the setting has no effect."""
    return "–" if name in settings.ignored else spoken(getattr(settings, name))


def describe(settings: Settings, names: list[str]) -> str:
    values = dict(settings) | {"split_column": settings.split_column or "none"}
    return "; ".join(f"{title(name).lower()} {spoken(values[name])}" for name in names)


def to_text(value: object) -> str:
    """A setting's value as it stands in a link or a text field."""
    if value is None:
        return ""
    if isinstance(value, tuple):
        return ",".join(map(str, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def with_text(settings: Settings, name: str, text: str) -> Settings:
    """The inverse of `to_text`. `Settings` itself turns text into numbers and checks them."""
    value: str | list[str] | None = text.strip().lower()
    if name == "features":
        value = text.split(",")
    elif name == "split_column":
        value = text or None
    elif name in ("layers", "terms") and value != "auto":
        value = [] if value == "none" else text.replace(",", " ").split()
    elif _THOUSANDS.fullmatch(text.strip()) and name in _COUNTS:
        value = re.sub(r"\D", "", text)
    try:
        return settings.changed(**{name: value})
    except InputError as error:
        raise InputError(str(error).replace(str(value)[:40], text[:40], 1)) from None
