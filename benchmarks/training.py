"""Training and prediction speed against scikit-learn and PyTorch: `python -m benchmarks.training`.

All rivals train in float32, their quickest, and each uses its own threading. They start from the
same weights, take the same steps and record the cost of every epoch. Their last costs are compared,
to show that they did the same work.
"""

import argparse
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from banknote_lab.tables.bundled import bundled_dataset
from benchmarks.timing import (
    describe_machine,
    format_seconds,
    median_seconds,
    print_table,
    verdict,
)
from nn import NeuralNetClassifier
from nn.activations import Array

OURS, SKLEARN, TORCH = "nn", "scikit-learn", "PyTorch"
Predictor = Callable[[Array], Array]


@dataclass(frozen=True)
class Work:
    shape: tuple[int, int] | None
    """The rows and features of a generated table, or None for the banknotes."""
    hidden: tuple[int, ...]
    activation: str
    epochs: int
    solver: str = "sgd"
    batch_size: int | None = None
    target: float = 2
    classes: int = 2

    def __str__(self) -> str:
        table = f"{self.shape[0]:,} × {self.shape[1]}" if self.shape else "banknotes"
        table += f", {self.classes} classes" * (self.classes > 2)
        layers = "-".join(map(str, self.hidden))
        network = f"{layers} {self.activation}" if layers else "no hidden layer"
        steps = f"{self.epochs:,} full-batch steps"
        if self.batch_size:
            steps = f"{self.epochs} epochs in batches of {self.batch_size}"
        return f"{table}, {network}, {'Adam, ' * (self.solver == 'adam')}{steps}"

    @property
    def rate(self) -> float:
        return 0.001 if self.solver == "adam" else 0.05

    def table(self) -> tuple[Array, Array]:
        if self.shape is None:
            notes = bundled_dataset("banknotes")
            return np.ascontiguousarray(scale(notes.features)), notes.codes.astype(int)
        random = np.random.default_rng(0)
        X = random.standard_normal(self.shape)
        score = X[:, 0] * X[:, 1] + X[:, 2] + random.normal(0, 0.5, len(X))
        return X, np.digitize(score, np.quantile(score, np.arange(1, self.classes) / self.classes))

    def classifier(self) -> NeuralNetClassifier:
        return NeuralNetClassifier(
            self.hidden,
            self.activation,
            solver=self.solver,
            learning_rate_init=self.rate,
            momentum=0,
            alpha=0,
            max_iter=self.epochs,
            batch_size=self.batch_size,
            tol=None,
        )


TUNED_ON = [
    Work(None, (4,), "tanh", 1000, target=5),
    Work(None, (64,), "tanh", 1000, target=2.5),
    Work((100_000, 20), (32,), "tanh", 20),
    Work((1_000_000, 4), (8,), "tanh", 10, target=2.5),
    Work((100_000, 20), (64, 32), "relu", 3, "adam", 256),
]
NOT_TUNED_ON = [
    Work((300, 60), (16,), "sigmoid", 500),
    Work((5_000, 10), (24, 24, 24), "relu", 100, "adam"),
    Work((10_000, 30), (100,), "relu", 3, "adam", 32),
    Work((200_000, 50), (), "relu", 30),
    Work((30_000, 12), (48, 12), "sigmoid", 5, "sgd", 1024),
    Work((20_000, 300), (256, 128), "relu", 5),
]
MANY_CLASSES = [
    Work((150, 4), (16,), "tanh", 1000, classes=3),
    Work((100_000, 20), (32,), "tanh", 10, classes=3),
    Work((1_800, 64), (64,), "relu", 200, classes=10),
    Work((100_000, 20), (32,), "relu", 10, classes=10),
    Work((50_000, 20), (64, 32), "relu", 3, "adam", 256, classes=10),
]


class MLPFromStart(MLPClassifier):
    """`MLPClassifier`, starting from given weights in place of its own random ones."""

    start: list[Array]

    def _init_coef(self, fan_in: int, fan_out: int, dtype: Any) -> tuple[Array, Array]:
        return self.start[len(self.coefs_)].astype(dtype, order="C"), np.zeros(fan_out, dtype)


def fit_ours(work: Work, X: Array, y: Array) -> Predictor:
    return work.classifier().fit(X, y).predict_proba


def fit_sklearn(work: Work, start: list[Array], X: Array, y: Array) -> Predictor:
    model = MLPFromStart(
        work.hidden,
        work.activation.replace("sigmoid", "logistic"),
        solver=work.solver,
        learning_rate_init=work.rate,
        momentum=0,
        nesterovs_momentum=False,
        alpha=0,
        max_iter=work.epochs,
        batch_size=work.batch_size or len(X),
        shuffle=work.batch_size is not None,
        n_iter_no_change=work.epochs,
        random_state=0,
    )
    model.start = start
    model.fit(X, y)
    assert model.n_iter_ == work.epochs
    return model.predict_proba


def fit_torch(work: Work, start: list[Array], X: Array, y: Array) -> Predictor:
    import torch

    torch.manual_seed(0)
    activation = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU, "sigmoid": torch.nn.Sigmoid}
    layers = []
    for W in start:
        linear = torch.nn.Linear(*W.shape)
        linear.load_state_dict({"weight": torch.tensor(W.T), "bias": torch.zeros(W.shape[1])})
        layers += [linear, activation[work.activation]()]
    model = torch.nn.Sequential(*layers[:-1])
    solver = torch.optim.Adam if work.solver == "adam" else torch.optim.SGD
    optimizer = solver(model.parameters(), lr=work.rate, fused=True)
    inputs, labels = torch.from_numpy(X), torch.from_numpy(y)
    cross_entropy: Any = torch.nn.functional.cross_entropy
    output: Any = partial(torch.softmax, dim=1)
    if work.classes == 2:
        cross_entropy, output = torch.nn.functional.binary_cross_entropy_with_logits, torch.sigmoid
        labels = labels.float()[:, None]
    curve = []
    for _ in range(work.epochs):
        batches = torch.randperm(len(X)).split(work.batch_size) if work.batch_size else [...]
        costs = []
        for rows in batches:
            optimizer.zero_grad()
            logits = model(inputs[rows])
            cost = cross_entropy(logits, labels[rows])
            cost.backward()
            optimizer.step()
            costs.append(cost.item())
        curve.append(sum(costs) / len(costs))
    return lambda rows: output(model(torch.from_numpy(rows))).detach().numpy()


def race(work: Work, rounds: int) -> list[str]:
    X, y = work.table()
    X_32 = X.astype(np.float32)
    start = work.classifier().set_params(max_iter=0).fit(X, y).coefs_
    rivals = {
        OURS: partial(fit_ours, work, X_32, y),
        SKLEARN: partial(fit_sklearn, work, start, X_32, y),
    }
    if find_spec("torch"):
        rivals[TORCH] = partial(fit_torch, work, start, X_32, y)

    # This also warms each rival up. With batches, each shuffles the rows in its own way.
    costs = {name: log_loss(y, fit()(X_32)) for name, fit in rivals.items()}
    gap = max(abs(cost - costs[OURS]) for cost in costs.values())
    if gap > (0.02 if work.batch_size else 1e-3):
        raise SystemExit(f"The rivals did not do the same work on {work}: {costs}")

    times = median_seconds(rivals, rounds)
    ratio = min(taken for name, taken in times.items() if name != OURS) / times[OURS]
    shown = [format_seconds(taken) for taken in times.values()]
    shown += ["not installed"] * (TORCH not in times)
    target = f"{work.target}×, {verdict(ratio >= work.target)}"
    return [str(work), *shown, f"{ratio:.1f}×", target, f"{gap:.0e}"]


def prediction(rounds: int) -> Iterator[list[str]]:
    for features, hidden, activation in [(4, (8,), "tanh"), (20, (64, 32), "relu")]:
        work = Work((1_000_000, features), hidden, activation, epochs=1)
        table, y = work.table()
        start = work.classifier().set_params(max_iter=0).fit(table[:1000], y[:1000]).coefs_
        for dtype in (np.float64, np.float32):
            X = table.astype(dtype)
            ours = fit_ours(work, X[:1000], y[:1000])
            theirs = fit_sklearn(work, start, X[:1000], y[:1000])
            np.testing.assert_allclose(ours(X), theirs(X), atol=1e-5)
            for rows, calls in [(X, 1), (X[:1], 1000)]:
                rivals = {"ours": partial(ours, rows), "theirs": partial(theirs, rows)}
                times = median_seconds(rivals, rounds, calls)
                ratio = times["theirs"] / times["ours"]
                yield [
                    f"{len(rows):,} × {features}, {'-'.join(map(str, hidden))} {activation}",
                    X.dtype.name,
                    *map(format_seconds, times.values()),
                    f"{ratio:.1f}×",
                    f"2×, {verdict(ratio >= 2)}",
                ]


def scaling(rounds: int) -> Iterator[list[str]]:
    for small in (TUNED_ON[2], TUNED_ON[4], replace(TUNED_ON[3], shape=(300_000, 4))):
        assert small.shape
        large = replace(small, shape=(10 * small.shape[0], small.shape[1]))
        rivals = {str(work): partial(fit_ours, work, *work.table()) for work in (small, large)}
        before, after = median_seconds(rivals, rounds).values()
        ratio, times = after / before, map(format_seconds, (before, after))
        yield [str(small), *times, f"{ratio:.1f}×", f"at most 12×, {verdict(ratio <= 12)}"]


def peak_megabytes(job: Callable[[], object]) -> str:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.1f} MB"


def memory() -> Iterator[list[str]]:
    for rows in (50_000, 500_000):
        for units in (16, 256):
            work = Work((rows, 20), (units,), "tanh", epochs=2)
            X, y = work.table()
            X = X.astype(np.float32)
            start = work.classifier().set_params(max_iter=0).fit(X, y).coefs_
            yield [
                str(work),
                f"{X.nbytes / 1e6:.1f} MB",
                peak_megabytes(partial(fit_ours, work, X, y)),
                peak_megabytes(partial(fit_ours(work, X, y), X)),
                peak_megabytes(partial(fit_sklearn, work, start, X, y)),
            ]


def main() -> None:
    parts = ["tuned", "untuned", "classes", "prediction", "scaling", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=3, help="timings behind each median")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    rounds = options.rounds

    rivals = [OURS, SKLEARN, TORCH]
    header = ["work", *rivals, "against the fastest", "target", "largest gap in cost"]
    tables = {
        "tuned": ("Training", header, (race(work, rounds) for work in TUNED_ON)),
        "untuned": (
            "Training, on shapes that were not tuned on",
            header,
            (race(work, rounds) for work in NOT_TUNED_ON),
        ),
        "classes": ("Training, on many classes", header, (race(w, rounds) for w in MANY_CLASSES)),
        "prediction": (
            "`predict_proba`",
            ["work", "precision", OURS, "scikit-learn", "ratio", "target"],
            prediction(rounds),
        ),
        "scaling": (
            "Ten times the rows",
            ["work", "time", "with ten times the rows", "ratio", "target"],
            scaling(rounds),
        ),
        "memory": (
            "Peak memory beyond the table",
            ["work", "table", "nn fit", "nn predict", f"{SKLEARN} fit"],
            memory(),
        ),
    }
    print(describe_machine())
    for part in options.only:
        print_table(*tables[part])


if __name__ == "__main__":
    main()
