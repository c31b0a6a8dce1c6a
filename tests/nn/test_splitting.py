import numpy as np
import pytest

from nn.splitting import Splitter


def awkward(seed):
    """Few or many rows, classes, groups and times, all uneven."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([3, 12, 60, 700]))

    def uneven(most):
        count = random.integers(1, most + 1)
        return random.choice(count, rows, p=random.dirichlet(np.full(count, 0.6)))

    groups, order = uneven(random.choice([3, 10, 200])), uneven(random.choice([3, 300]))
    strata = uneven(6)
    return (strata[groups % rows] if seed % 2 else strata), groups, order


def divisions(splitter, seed):
    held_out = [splitter.hold_out(share, seed, part) for share in (0.05, 0.3) for part in (0, 1, 7)]
    return held_out + splitter.folds(5, seed)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("timed", [False, True])
def test_no_group_crosses_and_no_row_is_learned_from_the_future(grouped, timed):
    for seed in range(120):
        strata, groups, order = awkward(seed)
        splitter = Splitter(strata, groups if grouped else None, order if timed else None)
        for rest, held in divisions(splitter, seed):
            assert set(strata[rest]) == set(strata)
            assert not set(rest) & set(held)
            assert timed or len(rest) + len(held) == len(strata)
            assert not grouped or not set(groups[rest]) & set(groups[held])
            assert not timed or (order[held] > order[rest].max()).all()
        held = [row for _, rows in splitter.folds(5, seed) for row in rows]
        assert len(held) == len(set(held))


def test_two_classes_hold_out_the_rows_that_saved_links_expect():
    labels = np.arange(20) % 3 == 0
    held = [Splitter(labels).hold_out(0.25, 7, part)[1].tolist() for part in (0, 1)]
    assert held == [[0, 4, 13, 15, 16], [2, 5, 6, 17, 18]]


@pytest.mark.parametrize("pure", [False, True])
def test_groups_keep_the_mix_of_classes(pure):
    random = np.random.default_rng(0)
    groups = random.integers(0, 1500, 9000)
    strata = random.choice(3, 9000, p=[0.8, 0.18, 0.02])
    strata = strata[groups] if pure else strata
    splitter = Splitter(strata, groups)
    for _, held in [splitter.hold_out(0.2, 0), *splitter.folds(5, 0)]:
        assert np.bincount(strata[held]) / np.bincount(strata) == pytest.approx(0.2, abs=0.04)


def test_a_class_of_two_groups_is_on_both_sides_however_uneven_they_are():
    groups = np.repeat(np.arange(12), [90, 2, *[10] * 10])
    for seed in range(20):
        rest, held = Splitter(groups < 2, groups).hold_out(0.2, seed)
        assert (groups[rest] < 2).any()
        assert (groups[held] < 2).any()


@pytest.mark.parametrize("groups", [None, np.arange(200) // 4])
def test_parts_take_turns_and_then_start_afresh(groups):
    splitter = Splitter(np.arange(200) // 100, groups)
    parts = [splitter.hold_out(0.2, 0, part)[1].tolist() for part in range(10)]
    assert sorted(np.concatenate(parts[:5])) == sorted(np.concatenate(parts[5:])) == [*range(200)]
    assert parts[5] not in parts[:5]


def test_in_time_parts_shorten_and_folds_go_forward():
    splitter = Splitter(np.arange(600) % 2, order=np.arange(600))
    assert [len(splitter.hold_out(0.2, 0, part)[1]) for part in range(3)] == [120, 80, 60]
    sizes = [(len(rest), len(held)) for rest, held in splitter.folds(3, 0)]
    assert sizes == [(300, 100), (400, 100), (500, 100)]


def test_a_sample_keeps_every_class_and_a_subset_its_groups():
    strata, groups = np.repeat([0, 1, 2], [5000, 3, 1]), np.arange(5004) // 100
    splitter = Splitter(strata, groups)
    rows = splitter.sample(500, 0)
    assert np.bincount(strata[rows]).tolist() == [500, 1, 1]
    rest, held = splitter.subset(rows).hold_out(0.2, 0)
    assert len(held)
    assert not set(groups[rows[rest]]) & set(groups[rows[held]])


def test_arrays_of_other_lengths_are_refused():
    with pytest.raises(ValueError, match="each row"):
        Splitter(np.zeros(4), np.zeros(3))
