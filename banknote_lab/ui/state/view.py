"""What is on show beyond the run: the tabs, and the choices made for charts."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

TABS = {
    "data": {
        "scatter": "Two features",
        "distributions": "Distributions",
        "sizes": "Class sizes",
        "rows": "Preview",
    },
    "evaluate": {
        "scores": "Scores",
        "curves": "Curves",
        "mistakes": "Mistakes",
        "surface": "Surface",
        "importance": "Importance",
        "calibration": "Calibration",
    },
    "classify": {"form": "One at a time", "file": "A whole file", "model": "Model file"},
    "why": {"pushes": "Why", "what-if": "What if", "where": "Where", "similar": "Similar"},
    "compare": {
        "runs": "Your runs",
        "sweep": "Sweep a setting",
        "folds": "Cross-validate",
        "tune": "Find good settings",
    },
    "inside": {"play": "Watch it learn", "units": "What each unit sees", "step": "One step"},
}


class View(BaseModel):
    """None of it affects training."""

    model_config = ConfigDict(validate_assignment=True, extra="forbid", allow_inf_nan=False)

    log_scale: bool = False
    curves: Literal["training", "test"] = "training"
    x: str | None = None
    y: str | None = None
    vary: str | None = None
    mark_test: bool = False
    sweep: Literal["learning_rate", "layers", "penalty", "solver", "members", "bins"] | None = None
    # Inside's place in a version 1 link. Later links give it among the sandbox's parameters.
    row: int | None = Field(None, ge=1)
    step: Literal["forward", "cost", "backward", "update"] = "forward"
    epoch: int = Field(0, ge=0)
    unit: int | None = Field(None, ge=1)
