import numpy as np
from sklearn.model_selection import train_test_split

from banknote_lab import Settings
from banknote_lab.runs.splits import sample_rows
from banknote_lab.runs.splits.shuffling import shuffled_split


def test_the_random_split_is_scikit_learns():
    for seed in range(200):
        random = np.random.default_rng(seed)
        rows, share = random.integers(30, 400), random.choice([0.1, 0.2, 0.33, 0.5])
        # Classes of one size tie, and the tie is broken by a draw.
        codes = (random.random(rows) < 0.35 if seed % 3 else np.arange(rows) % 2).astype(np.int8)
        strata = codes != codes[0] if seed % 5 else None
        theirs = train_test_split(
            np.arange(rows), test_size=share, random_state=seed, stratify=strata
        )
        settings = Settings(test_share=share, split_seed=seed, stratify=strata is not None)
        assert all(map(np.array_equal, shuffled_split(codes, settings), theirs))


def test_every_one_of_many_classes_is_shared_out_and_keeps_rows_to_learn_from():
    codes = np.repeat(np.arange(4, dtype=np.int8), [100, 50, 10, 2])
    train, test = shuffled_split(codes, Settings(test_share=0.5))
    assert np.bincount(codes[train]).tolist() == [50, 25, 5, 2]
    assert sorted([*train, *test]) == list(range(162))


def test_every_one_of_many_classes_stays_in_a_sample():
    codes = np.repeat(np.arange(50), [50_000, *[6] * 49])
    rows = sample_rows(np.arange(len(codes)), codes, 300)
    assert len(set(rows)) == 300
    assert np.bincount(codes[rows]).tolist() == [153, *[3] * 49]
