from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_classification

from nn.network import Network


@pytest.fixture(scope="session")
def banknotes():
    path = Path(__file__).parents[2] / "data" / "banknote.csv"
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table[:, :4], table[:, 4].astype(int)


@pytest.fixture(scope="session")
def noisy():
    return make_classification(400, 6, weights=[0.75], flip_y=0.15, random_state=0)


@pytest.fixture(scope="session")
def four_classes():
    return make_classification(
        400, 6, n_informative=4, n_classes=4, weights=[0.4, 0.3, 0.2], flip_y=0.1, random_state=0
    )


@pytest.fixture(params=["noisy", "four_classes"])
def table(request):
    """Two classes, and then four."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def random_network():
    """Makes a float64 network whose biases are not zero either."""

    def make(sizes, activation):
        network = Network.start(sizes, activation, "zeros", np.random.RandomState(0))
        parameters = np.random.default_rng(0).normal(0, 0.6, network.parameters.size)
        return Network(sizes, activation, parameters)

    return make
