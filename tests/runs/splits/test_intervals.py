import numpy as np
import pytest

from banknote_lab.runs.splits import effective_tests

VISITS = np.arange(600) // 6


def test_rows_on_their_own_count_in_full():
    right = np.arange(600) % 5 > 0
    assert effective_tests(right, None) == effective_tests(right, np.arange(600)) == 600


@pytest.mark.parametrize("right", [VISITS >= 0, VISITS < 0, VISITS % 4 > 0])
def test_groups_that_are_wholly_right_or_wrong_count_once(right):
    assert effective_tests(right, VISITS) == pytest.approx(100)


def test_mistakes_spread_evenly_over_large_groups_lose_little():
    assert effective_tests(np.arange(50_000) % 5 > 0, np.arange(50_000) // 1000) > 30_000


@pytest.mark.parametrize("accuracy", [0.6, 0.9, 0.99])
@pytest.mark.parametrize("likeness", [0.01, 0.3, 0.9])
def test_wilsons_interval_covers_the_true_accuracy(accuracy, likeness):
    random, covered = np.random.default_rng(0), []
    for _ in range(300):
        groups = np.repeat(np.arange(40), random.integers(1, 12, 40))
        chances = random.beta(*np.array([accuracy, 1 - accuracy]) * (1 / likeness - 1), 40)
        right = random.random(len(groups)) < chances[groups]
        reach = 1.96 * np.sqrt(accuracy * (1 - accuracy) / effective_tests(right, groups))
        covered.append(abs(right.mean() - accuracy) <= reach)
    assert np.mean(covered) > 0.91
