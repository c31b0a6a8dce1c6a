import numpy as np
import pytest

from banknote_lab import Settings, bundled_dataset, train
from banknote_lab.analysis import explaining
from banknote_lab.models.metrics import log_loss
from banknote_lab.progress import Progress


@pytest.mark.parametrize("method", [explaining.exact_shapley, explaining.sampled_shapley])
def test_a_linear_models_pushes_are_weight_times_distance_from_the_mean(method):
    random = np.random.default_rng(0)
    weights, row, background = random.normal(size=6), random.normal(size=6), random.random((20, 6))
    found = method(lambda rows: rows @ weights, row, background)
    np.testing.assert_allclose(found.pushes, weights * (row - background.mean(axis=0)))


def test_the_glove_game_has_its_known_values():
    def pairs(rows):
        return rows[:, 2] * np.maximum(rows[:, 0], rows[:, 1])

    expected = [1 / 6, 1 / 6, 2 / 3, 0]
    exact = explaining.exact_shapley(pairs, np.ones(4), np.zeros((1, 4)))
    sampled = explaining.sampled_shapley(pairs, np.ones(4), np.zeros((2000, 4)))
    np.testing.assert_allclose(exact.pushes, expected)
    np.testing.assert_allclose(sampled.pushes, expected, atol=0.02)


def test_pushes_add_up_to_the_prediction(loans_run):
    cancer = train(bundled_dataset("breast-cancer"), Settings())
    for run, exact in ((loans_run, True), (cancer, False)):
        for row in (10, 12, 50):
            found = explaining.shapley(run, run.values(np.array([row]))[0])
            assert found.exact is exact
            assert found.base + found.pushes.sum() == pytest.approx(run.chances[row, 1])


def test_importance_finds_the_feature_that_means_nothing(loans_run):
    rises = explaining.permutation_importance(loans_run, Progress())["rise"]
    assert rises.index[-1] == "shoe size"
    assert rises["income"] > 10 * abs(rises["shoe size"])


def test_the_nearest_rows_are_training_rows_by_scaled_distance(recommended):
    run, training = recommended, recommended.values(recommended.split.train)
    row = run.values(run.split.test[:1])[0]
    expected = np.sort(np.linalg.norm((training - row) / training.std(axis=0), axis=1))[:5]
    rows, distances = explaining.nearest_rows(run, row)
    np.testing.assert_allclose(distances, expected)
    assert set(rows) <= set(run.split.train)


def test_what_if_tries_each_category(loans_run):
    model, row = loans_run.model, loans_run.values(np.array([50]))[0]
    tried, chances = explaining.what_if(model, row, 3)
    probability = chances[:, 1]
    by_name = {model.encoder.inputs[3].text(v): p for v, p in zip(tried, probability, strict=True)}
    assert by_name["rent"] > by_name["own"]
    assert probability[int(row[3])] == pytest.approx(loans_run.chances[50, 1])


@pytest.mark.parametrize("changes", [{"layers": ()}, {"members": 2, "bins": 4, "terms": ("xy",)}])
def test_importance_is_what_shuffling_and_classifying_again_gives(plants, changes):
    run = train(plants, Settings(epochs=10, **changes))
    values, codes = run.values(run.split.test), plants.codes[run.split.test]
    intact, random = log_loss(codes, run.model.chances(values)), np.random.default_rng(0)
    found = explaining.permutation_importance(run, Progress())["rise"]
    for index, name in enumerate(run.model.encoder.names):
        shuffled, costs = values.copy(), []
        for _ in range(explaining.IMPORTANCE_REPEATS):
            shuffled[:, index] = random.permutation(values[:, index])
            costs.append(log_loss(codes, run.model.chances(shuffled)))
        assert found[name] == pytest.approx(np.mean(costs) - intact)
