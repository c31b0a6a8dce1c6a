"""A small neural network that classifies, written in NumPy.

Read it in this order: `activations`, `outputs`, `passes` (forward, cost and backward), `solvers`
(the update) and `training`. `fitting` runs them to the end, and `estimator` wraps that for
scikit-learn. `speed` can be skipped.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nn.estimator import NeuralNetClassifier

__all__ = ["NeuralNetClassifier"]


def __getattr__(name: str) -> Any:
    # Importing scikit-learn is slow, and predicting with a saved network does not need it.
    if name == "NeuralNetClassifier":
        from nn.estimator import NeuralNetClassifier

        return NeuralNetClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
