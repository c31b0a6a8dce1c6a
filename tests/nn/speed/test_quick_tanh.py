import numpy as np
import pytest

from nn import NeuralNetClassifier
from nn.speed import quick_tanh


def in_place(values):
    Z = np.array(values, np.float32)
    return quick_tanh.tanh(Z, Z)


def test_it_is_tanh_to_float32_precision():
    sizes = np.concatenate([np.geomspace(1e-15, 1, 100_000), np.linspace(1, 12, 400_000)])
    Z = np.concatenate([sizes, -sizes]).astype(np.float32)
    np.testing.assert_allclose(in_place(Z), np.tanh(Z.astype(float)), rtol=5e-7, atol=0)


def test_it_saturates_exactly_and_passes_nan_on():
    expected = [0, 1, -1, 1, -1, np.nan]
    np.testing.assert_array_equal(in_place([0, 9, -1e30, np.inf, -np.inf, np.nan]), expected)


def test_it_can_leave_its_input_alone():
    Z = np.linspace(-20, 20, 9, dtype=np.float32)
    before, out = Z.copy(), np.empty_like(Z)
    assert quick_tanh.tanh(Z, out) is out
    np.testing.assert_array_equal(out, in_place(Z))
    np.testing.assert_array_equal(Z, before)


def test_training_follows_the_same_curve_with_either_tanh(monkeypatch):
    X = np.random.default_rng(0).normal(size=(2_000, 4))
    model = NeuralNetClassifier((8,), "tanh", solver="sgd", alpha=0, batch_size=None, tol=None)
    curves = []
    for on_avx2 in (False, True):
        monkeypatch.setattr(quick_tanh, "_ON_AVX2", on_avx2)
        curves.append(model.fit(X, X[:, 0] * X[:, 1] > 0).loss_curve_)
    assert curves[0] == pytest.approx(curves[1], abs=1e-5)
