import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from banknote_lab import InputError, Model, Settings, bundled_dataset, read_dataset, train
from banknote_lab.runs.summary import Summary, as_lines


def table_of(random, logits, **columns):
    label = np.where(logits > random.logistic(size=len(logits)), "sold", "kept")
    noise = random.normal(size=len(logits)).round(3)
    return pd.DataFrame({"noise": noise, **columns, "label": label})


@pytest.fixture(scope="module")
def shops():
    random = np.random.default_rng(0)
    shop = random.integers(0, 1500, 12_000)
    return table_of(random, 2 * random.normal(size=1500)[shop], shop=[f"s{n}" for n in shop])


@pytest.fixture(scope="module")
def shops_run(shops):
    return train(read_dataset(shops, roles={"shop": "category"}), Settings(split="random"))


def shape(run):
    settings = run.resolved
    return settings.members, settings.bins, settings.layers, settings.solver


@pytest.mark.parametrize("name", ["banknotes", "iris", "moons", "circles", "xor", "spiral"])
def test_a_table_that_one_plain_network_solves_keeps_it(name):
    dataset = bundled_dataset(name)
    run = train(dataset)
    assert shape(run) == (1, 0, (64,), "lbfgs")
    assert run.recipe.startswith("Auto kept one plain network")
    np.testing.assert_array_equal(run.chances, train(dataset, Settings(layers=(64,))).chances)


def test_it_is_the_rows_that_decide_and_not_the_tables_name():
    run = train(bundled_dataset("moons", noise=0.4))
    assert shape(run) == (4, 16, (48, 24), "muon")
    assert any(line.startswith("Auto chose 4 networks") for line in as_lines(Summary.of(run)))


@pytest.mark.parametrize(
    "asked, expected",
    [
        ({"layers": (64,)}, (1, 0, (64,), "lbfgs")),
        ({"solver": "adam"}, (1, 0, (64,), "adam")),
        ({"solver": "muon"}, (1, 0, (48, 24), "muon")),
        ({"early_stopping": True}, (1, 0, (64,), "lbfgs")),
        ({"members": 1, "bins": 0}, (1, 0, (64,), "lbfgs")),
        ({"members": 2}, (2, 16, (48, 24), "muon")),
        ({"bins": 0}, (4, 0, (48, 24), "muon")),
        ({"layers": (), "members": 3}, (3, 0, (), "muon")),
        ({"solver": "lbfgs", "members": 2, "bins": 4}, (2, 4, (64,), "lbfgs")),
    ],
)
def test_what_is_stated_is_trained_and_can_be_repeated_and_saved(loans, asked, expected):
    run = train(loans, Settings(**asked))
    assert shape(run) == expected
    assert (run.model.members, run.model.network.sizes[1:-1]) == (expected[0], expected[2])
    assert run.ranking.auc > 0.85
    assert "auto" not in run.resolved.model_dump(exclude={"date_order"}).values()
    assert train(loans, run.resolved).trained.to_json() == run.trained.to_json()
    loaded = Model.from_json(run.model.to_json())
    np.testing.assert_array_equal(loaded.predict_proba(loans.features), run.chances)


@pytest.mark.parametrize(
    "change",
    [
        {"activation": "tanh"},
        {"learning_rate": 0.003},
        {"epochs": 2},
        {"batch_size": "all"},
        {"penalty": 5},
        {"scaling": "minmax"},
        {"momentum": 0.5},
        {"class_weight": "balanced"},
        {"init": "small"},
        {"seed": 1},
    ],
)
def test_the_recipe_heeds_each_setting(loans, loans_run, change):
    run = train(loans, Settings(**change))
    assert shape(run) == shape(loans_run)
    assert np.abs(run.chances - loans_run.chances).max() > 0.01


def test_a_model_is_the_mean_of_its_members(plants, plants_run):
    model = plants_run.model
    each = [model.member(number).predict_proba(plants.features) for number in range(model.members)]
    np.testing.assert_allclose(np.mean(each, axis=0), plants_run.chances)
    assert len(model.encoder.input_names) == len(model.encoder.owners) == model.network.sizes[0]


@pytest.mark.parametrize("kind", ["long tail", "code", "huge code"])
def test_long_tails_and_codes_keep_their_signal(kind):
    random = np.random.default_rng(0)
    size, coded = random.normal(size=3000), random.random(3000) < 0.05
    amount = {
        "long tail": np.exp(4 * size),
        "code": np.where(coded, 999_999, (50 + 10 * size).round(2)),
        "huge code": np.where(coded, -1e30, size.round(3)),
    }[kind]
    assert train(read_dataset(table_of(random, 3 * size, amount=amount))).ranking.auc > 0.88


def test_thousands_of_categories_keep_their_signal(shops, shops_run):
    assert shops_run.ranking.auc > 0.77
    loaded = Model.from_json(shops_run.model.to_json())
    np.testing.assert_allclose(loaded.predict_proba(shops), shops_run.chances)
    feature = loaded.encoder.inputs[1]
    values = feature.values(shops_run.dataset.features.shop.iloc[shops_run.split.train])
    assert [*map(feature.text, values)] == shops.shop.iloc[shops_run.split.train].tolist()


def test_categories_that_mean_nothing_are_not_trusted():
    random = np.random.default_rng(0)
    table = table_of(random, np.zeros(3000), shop=[f"s{n}" for n in random.integers(0, 900, 3000)])
    run = train(read_dataset(table, roles={"shop": "category"}), Settings(split="random"))
    assert run.model.encoder.inputs[1].effects
    assert run.ranking.log_loss < 0.71


def test_pieces_do_not_multiply_the_tables_memory():
    random = np.random.default_rng(0)
    columns = {f"x{n}": random.normal(size=60_000).round(3) for n in range(20)}
    dataset = read_dataset(table_of(random, columns["x0"], **columns))
    tracemalloc.start()
    run = train(dataset, Settings(epochs=1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 60_000 * run.model.encoder.width * 0.75


def test_the_widest_table_gets_as_many_networks_as_the_limit_allows(monkeypatch, loans, loans_run):
    weights = loans_run.model.network.parameters.shape[1]
    monkeypatch.setattr("banknote_lab.runs.recipe.MAX_WEIGHTS", 2 * weights + 1)
    assert train(loans).model.members == 2


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda file: file["networks"].pop(), "do not describe its networks"),
        (lambda file: file["settings"].update(layers="auto"), "do not describe its networks"),
        (lambda file: file["networks"][3][0]["weights"].pop(), "shapes"),
        (lambda file: file["encoder"]["inputs"][0]["pieces"].pop(), "shapes"),
        (lambda file: file["encoder"]["inputs"][0]["pieces"][0].reverse(), "piece is reversed"),
        (lambda file: file["encoder"]["inputs"][1]["effects"].pop(), "effects do not fit"),
        (lambda file: file["encoder"]["inputs"][1]["effects"][9].pop(), "effects do not fit"),
    ],
)
def test_a_damaged_file_of_several_networks_is_refused(shops_run, damage, message):
    file = json.loads(shops_run.model.to_json())
    damage(file)
    with pytest.raises(InputError, match=message):
        Model.from_json(json.dumps(file))
