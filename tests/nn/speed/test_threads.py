import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from nn import NeuralNetClassifier
from nn.speed.threads import second_thread, share

# The limit is process-wide, and the app's tests may have set it for good, so these run apart.
PRELUDE = """
import numpy
from threadpoolctl import threadpool_info
from nn.speed.threads import hold_blas_to_one_thread, one_blas_thread
def threads():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}
before = threads()
"""
SCENES = {
    "only the last holder lifts the limit": """
first, second = one_blas_thread(), one_blas_thread()
first.__enter__(); second.__enter__(); first.__exit__(None, None, None)
assert threads() <= {1}
second.__exit__(None, None, None)
assert threads() == before
""",
    "threads can take turns at holding it": """
from concurrent.futures import ThreadPoolExecutor
def held():
    with one_blas_thread():
        return threads()
assert held() <= {1}
assert ThreadPoolExecutor().submit(held).result() <= {1}
assert threads() == before
""",
    "a lasting hold spreads to a library loaded later": """
hold_blas_to_one_thread()
import scipy.linalg
with one_blas_thread():
    pass
assert threads() <= {1}
""",
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_blas_limit(scene):
    root = Path(__file__).parents[3]
    subprocess.run([sys.executable, "-c", PRELUDE + SCENES[scene]], check=True, cwd=root)


def test_fits_side_by_side_equal_fits_alone():
    X = np.random.default_rng(0).normal(size=(16_000, 8))
    y = X[:, 0] * X[:, 1] > 0

    def fit(seed):
        model = NeuralNetClassifier(alpha=1, max_iter=12, random_state=seed).fit(X, y)
        return model.predict_proba(X[:2000])

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(fit, range(6)))
    np.testing.assert_array_equal(together, [fit(seed) for seed in range(6)])


def test_the_halves_are_fixed():
    here, there = [], []
    share(second_thread(), range(5), here.extend, there.extend)
    assert (here, there) == ([0, 1, 2], [3, 4])


def test_a_failure_on_the_other_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        share(second_thread(), [2, 1, 1, 0], list, lambda half: [1 / number for number in half])
