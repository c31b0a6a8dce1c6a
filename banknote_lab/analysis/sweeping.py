"""One setting tried at several values, with the others held."""

from collections.abc import Callable
from typing import Any

from banknote_lab.progress import Part, Progress, Stopped
from banknote_lab.runs.run import Run
from banknote_lab.setting_text import spoken
from banknote_lab.settings import Settings

SWEEPS: dict[str, tuple[str, tuple[Any, ...]]] = {
    "learning_rate": ("Learning rate", (0.0001, 0.001, 0.01, 0.1, 1.0)),
    "layers": ("Width", (2, 4, 16, 64)),
    "penalty": ("Penalty", (0.0, 0.1, 1.0, 10.0, 100.0)),
    "solver": ("Solver", ("sgd", "adam", "lbfgs")),
    "members": ("Networks", (1, 2, 4, 8)),
    "bins": ("Pieces", (0, 4, 16, 32)),
}


def sweep_settings(held: Settings, name: str) -> list[Settings]:
    """`held` should have no `auto` left, or more than the one setting would move."""
    values = SWEEPS[name][1]
    if name == "layers":
        values = tuple((width,) * max(len(held.layers), 1) for width in values)
    if name == "learning_rate" and held.solver == "lbfgs":
        held = held.changed(solver="adam")  # L-BFGS has no rate to vary.
    if name == "solver" and (held.members != 1 or held.bins or held.solver == "muon"):
        # Muon's few epochs without a penalty would be no fair test of the others.
        held = held.changed(epochs="auto", batch_size="auto", penalty="auto")
        values = (*values, "muon")
    return [held.changed(**{name: value}) for value in values]


def sweep_remark(held: Settings, name: str) -> str:
    """What a sweep could not hold as it was."""
    first = sweep_settings(held, name)[0]
    if name != "solver" and first.solver != held.solver:
        return "L-BFGS has no learning rate, so this sweep uses Adam."
    if first.epochs != held.epochs:
        return "Each solver gets its own epochs, batch size and penalty."
    return ""


def named_runs(swept: list[Run], name: str) -> dict[str, Run]:
    """By the value tried. The one with the lowest log loss on the test rows is marked."""
    working = [run for run in swept if not run.diverged]
    best = min(working, key=lambda run: run.ranking.log_loss, default=None)
    return {
        f"{SWEEPS[name][0]} {spoken(getattr(run.settings, name))}{' (best)' * (run is best)}": run
        for run in swept
    }


def sweep(
    trainer: Callable[[Settings, Progress], Run], variants: list[Settings], progress: Progress
) -> list[Run]:
    """If stopped, the runs made so far."""
    runs: list[Run] = []
    try:
        for number, settings in enumerate(variants):
            progress.advance(number / len(variants), f"Run {number + 1} of {len(variants)}")
            progress.raise_if_stopped()
            runs.append(trainer(settings, Part(progress)))
    except Stopped:
        if not runs:
            raise
    return runs
