"""The network as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from nn import fitting, recipe
from nn.activations import Array
from nn.checks import checked_examples, checked_parameters
from nn.defaults import DEFAULTS
from nn.monitor import Watch
from nn.network import Network
from nn.splitting import Splitter
from nn.training import Plan, Trainer

_FLOATS = (np.float64, np.float32)


class NeuralNetClassifier(ClassifierMixin, BaseEstimator):
    """A neural network for two or more classes. Scale the features first.

    Names follow `MLPClassifier`'s; docs/network.md lists where their meanings differ.

    Parameters
    ----------
    hidden_layer_sizes : sequence of int
        The units in each hidden layer. `()` is logistic regression.
    activation : {"relu", "tanh", "sigmoid", "identity"}
        The hidden layers' function. "logistic" is another name for "sigmoid".
    solver : {"auto", "lbfgs", "adam", "sgd"}
        "auto" is L-BFGS, or Adam on a large table.
    learning_rate_init : float
        The size of Adam's and gradient descent's steps.
    momentum : float
        The share of gradient descent's last step that carries over to the next.
    alpha : "auto" or float
        The penalty is alpha·‖W‖² / (2·training rows). "auto" chooses it from the training rows.
    max_iter : "auto" or int
        The most epochs to train for.
    batch_size : "auto", int or None
        The rows in each step of Adam or gradient descent. None is all of them.
    tol : float or None
        Stop when `n_iter_no_change` epochs lower the loss by no more than this. None never does.
    early_stopping : bool
        Hold out some rows, stop when their cost stops falling, and keep the best weights.
    validation_fraction : float
        The share of each class that early stopping holds out.
    n_iter_no_change : int
        How many epochs `tol` and early stopping wait for progress.
    class_weight : "balanced", dict or None
        How much a row of each class counts in the loss.
    init : {"scaled", "small", "zeros"}
        The starting weights: random to suit each layer's size, random × 0.01, or zero.
    random_state : int, RandomState or None
        Decides the starting weights, the held-out rows and the order of batches.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    network_ : Network
    coefs_, intercepts_ : list of ndarray
        Each layer's weights, (in, out), and biases, (out,).
    n_iter_, best_iter_ : int
        The epochs run, and the epoch whose weights were kept.
    loss_curve_, watched_curve_ : list of float
        Entry i is the plain cost after i epochs, on the training rows and on a `Watch`'s rows.
    snapshots_ : list of (int, Network)
        With a `Watch`, the network at up to 30 epochs.
    stop_reason_ : {"converged", "max_iter", "early_stopping", "stopped", "diverged"}
        After "diverged", every prediction raises a ValueError.
    solver_, alpha_, batch_size_, max_iter_
        The values used, with each "auto" settled.
    """

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] = DEFAULTS["hidden_layer_sizes"],
        activation: str = DEFAULTS["activation"],
        *,
        solver: str = DEFAULTS["solver"],
        learning_rate_init: float = DEFAULTS["learning_rate_init"],
        momentum: float = DEFAULTS["momentum"],
        alpha: float | str = DEFAULTS["alpha"],
        max_iter: int | str = DEFAULTS["max_iter"],
        batch_size: int | str | None = DEFAULTS["batch_size"],
        tol: float | None = DEFAULTS["tol"],
        early_stopping: bool = DEFAULTS["early_stopping"],
        validation_fraction: float = DEFAULTS["validation_fraction"],
        n_iter_no_change: int = DEFAULTS["n_iter_no_change"],
        class_weight: dict[Any, float] | str | None = DEFAULTS["class_weight"],
        init: str = DEFAULTS["init"],
        random_state: int | np.random.RandomState | None = DEFAULTS["random_state"],
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.learning_rate_init = learning_rate_init
        self.momentum = momentum
        self.alpha = alpha
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.tol = tol
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.class_weight = class_weight
        self.init = init
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        watch: Watch | None = None,
        splitter: Splitter | None = None,
    ) -> Self:
        """Train on X, (rows, features). A row of weight 2 counts as two rows.

        A `Watch` follows the fit, and can stop it. A `Splitter` says which rows may be held out
        from which, for early stopping and the penalty search.
        """
        table, targets = validate_data(self, X, y, dtype=_FLOATS)
        self.classes_, labels = _numbered(targets)
        parameters = self._parameters()
        self._keep(
            fitting.fit(table, labels, sample_weight, watch=watch, splitter=splitter, **parameters)
        )
        return self

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train for one more epoch, on these rows. The first call needs all the `classes`."""
        first = not self.__sklearn_is_fitted__()
        table, targets = validate_data(self, X, y, dtype=_FLOATS, reset=first)
        labels = self._labels_among(classes, targets, first)
        given = self._parameters_for_one_epoch(first)
        if first:
            untrained: dict[str, Any] = given | {"max_iter": 0}
            count = len(self.classes_)
            self._keep(fitting.fit(table, labels, sample_weight, classes=count, **untrained))

        examples = checked_examples(
            table, labels, len(self.classes_), sample_weight, given["class_weight"]
        )
        plan = recipe.settle(given | {"solver": self.solver_}, len(examples))
        trainer = Trainer(self.network_.copy(), examples, plan, memory=self._memory)
        plan = recipe.settle(given, len(examples))
        trainer.change(solver=plan.solver, batch_size=plan.batch_size)
        trainer.step()
        cost = trainer.measure().cost if plan.batch_size else trainer.score.cost

        self._keep_network(trainer.network, plan)
        self.loss_curve_.append(cost)
        self.n_iter_ = self.best_iter_ = len(self.loss_curve_) - 1
        # A few rows may well cost more than the first ones did, so only an explosion counts.
        self.stop_reason_ = "diverged" if trainer.exploded else "max_iter"
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The log-odds of `classes_[1]`, (rows,). With more classes, logits of (rows, classes)."""
        table = self._checked(X)
        return self.network_.logits(table)

    def predict_proba(self, X: ArrayLike) -> Array:
        """The probability of each class, (rows, classes), in X's precision."""
        table = self._checked(X)
        return self.network_.class_probabilities(table)

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """Their logs, which stay finite where a probability rounds to 0."""
        table = self._checked(X)
        return self.network_.class_log_probabilities(table)

    def predict(self, X: ArrayLike) -> Array:
        """The likeliest class, (rows,)."""
        logits = self.decision_function(X)
        return self.classes_.take(logits > 0 if logits.ndim == 1 else logits.argmax(axis=1))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def _parameters(self) -> dict[str, Any]:
        """The parameters as `fitting` takes them, with classes known by their numbers."""
        given = checked_parameters({name: getattr(self, name) for name in DEFAULTS})
        if isinstance(weights := self.class_weight, Mapping):
            names = self.classes_.tolist()
            # One fold of a table may lack a class. A stray key beside a gap is a slip of the pen.
            if weights.keys() - names and set(names) - weights.keys():
                raise ValueError(f"class_weight names a class that is not among {names}.")
            given["class_weight"] = {names.index(name): weights.get(name, 1) for name in names}
        return given

    def _parameters_for_one_epoch(self, first: bool) -> dict[str, Any]:
        given = self._parameters()
        if self.early_stopping or self.class_weight == "balanced":
            raise ValueError(
                "partial_fit never sees all the rows, which early_stopping and class_weight="
                '"balanced" need.'
            )
        if self.solver == "auto":
            given["solver"] = "adam"
        if self.alpha == "auto":
            given["alpha"] = recipe.FALLBACK_ALPHA if first else self.alpha_
        return given | {"max_iter": 1}

    def _labels_among(self, classes: ArrayLike | None, targets: Array, first: bool) -> Array:
        if first:
            if classes is None:
                raise ValueError("classes must be passed on the first call to partial_fit.")
            self.classes_, _ = _numbered(np.asarray(classes))
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise ValueError(f"classes must stay as they were at first: {self.classes_}.")
        check_classification_targets(targets)
        if not np.isin(targets, self.classes_).all():
            raise ValueError(f"y holds a class that is not among {self.classes_}.")
        return np.searchsorted(self.classes_, targets)

    def _keep(self, fit: fitting.Fit) -> None:
        self._keep_network(fit.network, fit.plan)
        self._memory = fit.memory
        self.loss_curve_, self.watched_curve_ = fit.costs, fit.watched_costs
        self.n_iter_, self.best_iter_ = fit.epochs, fit.kept_epoch
        self.snapshots_, self.stop_reason_ = fit.snapshots, fit.stop_reason

    def _keep_network(self, network: Network, plan: Plan) -> None:
        self.network_ = network
        self.coefs_, self.intercepts_ = network.coefs, network.intercepts
        self.solver_, self.alpha_ = plan.solver, plan.alpha
        self.batch_size_, self.max_iter_ = plan.batch_size, plan.epochs

    def _checked(self, X: ArrayLike) -> Array:
        """X as an array to predict from."""
        if getattr(self, "stop_reason_", None) == "diverged":
            raise ValueError(
                "Training diverged, so there is no model to predict with. "
                "Scale the features, or lower learning_rate_init."
            )
        # scikit-learn's checks take longer than predicting a row, so sound input skips them.
        if (
            type(X) is np.ndarray
            and X.dtype in _FLOATS
            and self.__sklearn_is_fitted__()
            and not hasattr(self, "feature_names_in_")
            and X.shape[1:] == (self.n_features_in_,)
            and len(X) > 0
            and np.isfinite(np.einsum("ij->", X))  # the quickest sum; any NaN or ∞ spoils it
        ):
            return X
        check_is_fitted(self)
        return validate_data(self, X, dtype=_FLOATS, reset=False)


def _numbered(targets: Array) -> tuple[Array, Array]:
    """The classes in order, and each row's number among them."""
    if targets.dtype.kind in "biu" and targets.min() == 0 and targets.max() < len(targets):
        # Counting is much quicker than sorting every row.
        counts = np.bincount(targets.astype(np.intp, copy=False))
        if len(counts) > 1 and counts.all():
            return np.arange(len(counts)).astype(targets.dtype), targets
    check_classification_targets(targets)
    classes, labels = np.unique(targets, return_inverse=True)
    if len(classes) == 1:
        raise ValueError("Training needs at least two classes, but y holds only one class.")
    return classes, labels
