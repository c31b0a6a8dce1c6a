"""Every choice that shapes a run. Widgets, links and model files all derive from this."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_EPOCHS, MAX_LAYERS, MAX_ROWS, MAX_UNITS
from nn.defaults import DEFAULTS

Auto = Literal["auto"]
Seed = Annotated[int, Field(ge=0, le=2**32 - 1)]
Units = Annotated[int, Field(ge=1, le=MAX_UNITS)]

Term = Literal["x2", "y2", "xy", "sinx", "siny"]

MAX_MEMBERS, MAX_BINS = 16, 64
SPLIT_FIELDS = (
    "features",
    "test_share",
    "split_seed",
    "stratify",
    "split",
    "split_column",
    "date_order",
)
AUTO_FIELDS = (
    "members", "bins", "layers", "scaling", "solver", "epochs", "batch_size", "penalty",
)  # fmt: skip
STOPPING_FIELDS = ("tolerance", "early_stopping", "validation_share", "patience")
"""Muon has no use for these: its networks always stop by their held-out rows."""
AS_IN_VERSION_1: dict[str, Any] = {
    "split": "random",
    "split_column": None,
    "date_order": "auto",
    "terms": (),
    "members": 1,
    "bins": 0,
}
"""What a model file or link of version 1 means by the settings that it does not name."""


def _field(default: Any, title: str, description: str, **limits: Any) -> Any:
    return Field(default, title=title, description=description, **limits)


class Settings(BaseModel):
    """The defaults are the `recommended` preset. A bad value raises `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    features: tuple[str, ...] | None = _field(
        None, "Features", "The columns that the network may look at.", min_length=1
    )
    test_share: float = _field(
        0.2, "Test share", "The part of the rows kept back to judge the model.", ge=0.05, le=0.5
    )
    split_seed: Seed = _field(42, "Split seed", "Another seed keeps back other rows.")
    stratify: bool = _field(True, "Stratified", "Give both parts the same mix of classes.")
    split: Literal["auto", "random", "group", "time"] = _field(
        "auto", "Split", "Test on random rows, on whole groups of rows, or on the latest rows."
    )
    split_column: str | None = _field(
        None, "Split column", "The column that holds the groups or the dates.", min_length=1
    )
    date_order: Literal["auto", "day-first", "month-first"] = _field(
        "auto", "Date order", "How to read a date such as 03/04/2025."
    )

    layers: Annotated[tuple[Units, ...], Field(max_length=MAX_LAYERS)] | Auto = _field(
        "auto",
        "Hidden layers",
        "Units in each layer, such as 16, 8, or auto. None is logistic regression.",
    )
    activation: Literal["relu", "tanh", "sigmoid", "identity"] = _field(
        DEFAULTS["activation"], "Activation", "The bend in each unit that lets boundaries curve."
    )
    solver: Literal["auto", "lbfgs", "adam", "sgd", "muon"] = _field(
        DEFAULTS["solver"], "Solver", "How the slope of the cost is turned into a step."
    )
    learning_rate: float = _field(
        DEFAULTS["learning_rate_init"],
        "Learning rate",
        "The size of a step: too small crawls, too large overshoots.",
        gt=0,
        le=1000,
    )
    epochs: Annotated[int, Field(ge=1, le=MAX_EPOCHS)] | Auto = _field(
        DEFAULTS["max_iter"], "Epochs", "The most passes over the training rows, or auto."
    )
    batch_size: Annotated[int, Field(ge=1, le=MAX_ROWS)] | Literal["auto", "all"] = _field(
        DEFAULTS["batch_size"] or "all", "Batch size", "Rows in each step: a number, all or auto."
    )
    penalty: Annotated[float, Field(ge=0, le=1e6)] | Auto = _field(
        DEFAULTS["alpha"], "Penalty", "Keeps weights small (L2) to curb overfitting, or auto."
    )
    scaling: Literal["auto", "standard", "robust", "minmax", "none"] = _field(
        "auto", "Scaling", "Puts features on one scale, so that none drowns the rest."
    )
    momentum: float = _field(
        DEFAULTS["momentum"], "Momentum", "How much of the last step carries on.", ge=0, le=0.999
    )
    class_weight: Literal["none", "balanced"] = _field(
        "none", "Class weights", "Balanced makes the rarer class count as much as the other."
    )
    init: Literal["scaled", "small", "zeros"] = _field(
        DEFAULTS["init"], "Starting weights", "From zeros, hidden units can never come to differ."
    )
    tolerance: float = _field(
        DEFAULTS["tol"] or 0.0,
        "Tolerance",
        "Finish once the cost improves by less than this. 0 runs every epoch.",
        ge=0,
        le=1,
    )
    early_stopping: bool = _field(
        DEFAULTS["early_stopping"],
        "Early stopping",
        "Set some training rows aside, and keep the weights that did best on them.",
    )
    validation_share: float = _field(
        DEFAULTS["validation_fraction"],
        "Validation share",
        "The part of the training rows that early stopping sets aside.",
        ge=0.05,
        le=0.5,
    )
    patience: int = _field(
        DEFAULTS["n_iter_no_change"],
        "Patience",
        "Epochs without improvement before training ends.",
        ge=1,
        le=MAX_EPOCHS,
    )
    seed: Seed = _field(0, "Seed", "Fixes the starting weights and the order of batches.")
    members: Annotated[int, Field(ge=1, le=MAX_MEMBERS)] | Auto = _field(
        "auto", "Networks", "How many networks are trained and averaged, or auto."
    )
    bins: Annotated[int, Field(ge=0, le=MAX_BINS)] | Auto = _field(
        "auto", "Pieces", "Also gives each number as this many straight pieces: 0 or more, or auto."
    )
    terms: tuple[Term, ...] = _field(
        (), "Extra inputs", "Made from the first two numeric features: x2, y2, xy, sinx or siny."
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            if name not in Settings.model_fields:
                raise InputError(f"There is no setting called {name}.") from None
            or_auto = ", or auto" * (name in AUTO_FIELDS and name not in ("solver", "scaling"))
            needed = requirement(first["msg"]) + or_auto
            raise InputError(
                f"{title(name)} cannot be {str(values[name])[:40]}: {needed}."
            ) from None

    @classmethod
    def preset(cls, name: str) -> Self:
        """One of `recommended`, `textbook-network` and `textbook-logistic`."""
        if name not in PRESETS:
            raise InputError(f"There is no preset called {name}. Pick {', '.join(PRESETS)}.")
        return cls(**PRESETS[name])

    def changed(self, **changes: Any) -> Self:
        return type(self)(**{**dict(self), **changes})

    @property
    def split_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SPLIT_FIELDS}

    @property
    def preset_name(self) -> str | None:
        """The preset that these settings are, whatever their split."""
        for name, values in PRESETS.items():
            if Settings(**{**values, **self.split_values}) == self:
                return name
        return None

    @property
    def ignored(self) -> set[str]:
        """The settings that have no effect, given the others."""
        unused = {
            "split_column": self.split_column is None,
            "activation": not self.layers,
            "learning_rate": self.solver == "lbfgs",
            "batch_size": self.solver == "lbfgs",
            "momentum": self.solver not in ("sgd", "muon"),
            "validation_share": not self.early_stopping,
            "patience": not self.early_stopping and not self.tolerance,
        }
        if self.solver == "muon":
            unused |= dict.fromkeys(STOPPING_FIELDS, True)
        return {name for name, is_unused in unused.items() if is_unused}

    @property
    def plain(self) -> Self:
        """The nearest settings for one network on plain inputs, as `nn.fitting` trains it."""
        return self.changed(
            members=1,
            bins=0,
            layers=DEFAULTS["hidden_layer_sizes"] if self.layers == "auto" else self.layers,
            scaling="standard" if self.scaling == "auto" else self.scaling,
            solver="adam" if self.solver == "muon" else self.solver,
        )

    def differences(self, other: "Settings") -> list[str]:
        return [name for name, value in self if value != getattr(other, name)]

    def network_parameters(self) -> dict[str, Any]:
        """The arguments of `NeuralNetClassifier`."""
        return {
            "hidden_layer_sizes": self.plain.layers if self.layers == "auto" else self.layers,
            "activation": self.activation,
            "solver": self.solver,
            "learning_rate_init": self.learning_rate,
            "max_iter": self.epochs,
            "batch_size": None if self.batch_size == "all" else self.batch_size,
            "alpha": self.penalty,
            "momentum": self.momentum,
            "class_weight": None if self.class_weight == "none" else self.class_weight,
            "init": self.init,
            "tol": self.tolerance or None,
            "early_stopping": self.early_stopping,
            "validation_fraction": self.validation_share,
            "n_iter_no_change": self.patience,
            "random_state": self.seed,
        }


_TEXTBOOK: dict[str, Any] = {
    "split": "random",
    "stratify": False,
    "scaling": "none",
    "solver": "sgd",
    "learning_rate": 0.01,
    "epochs": 1000,
    "batch_size": "all",
    "penalty": 0,
    "momentum": 0,
    "tolerance": 0,
    "early_stopping": False,
}
PRESETS: dict[str, dict[str, Any]] = {
    "recommended": {},
    "textbook-network": {
        **_TEXTBOOK,
        "layers": (4,),
        "activation": "tanh",
        "init": "small",
        "seed": 2,
    },
    "textbook-logistic": {**_TEXTBOOK, "layers": (), "init": "zeros"},
}


def title(name: str) -> str:
    return Settings.model_fields[name].title or name


def requirement(message: str) -> str:
    """Pydantic's account of a failed check, as the end of a sentence."""
    if message.startswith("Value error, "):  # One of our own checks.
        return message.removeprefix("Value error, ").rstrip(".")
    _, should, rest = message.partition(" should ")
    needed = rest.split(", unable")[0].replace(" after validation", "")
    return f"it should {needed}" if should else message.lower()
