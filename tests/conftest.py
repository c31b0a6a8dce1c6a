import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, bundled_dataset, read_dataset, train


@pytest.fixture(scope="session")
def banknotes():
    return bundled_dataset("banknotes")


@pytest.fixture(scope="session")
def recommended(banknotes):
    return train(banknotes, Settings())


@pytest.fixture(scope="session")
def textbook(banknotes):
    return train(banknotes, Settings.preset("textbook-network"))


@pytest.fixture(scope="session")
def loans_file(tmp_path_factory):
    """An ID, categories (some rare), gaps, a feature that means nothing, and a Yes/No label."""
    random, rows = np.random.default_rng(0), 600
    income, debt = random.normal(50, 12, rows), random.normal(20, 6, rows)
    housing = random.choice(["own", "rent", "family"], rows).astype(object)
    housing[:4] = ["boat", "van", "tent", "hotel"]
    risk = (debt - 20) / 3 - (income - 50) / 5 + 2 * (housing == "rent") - 2
    table = pd.DataFrame(
        {
            "id": [f"L{number:04}" for number in range(rows)],
            "income": income.round(1),
            "debt": debt.round(1),
            "shoe size": random.normal(41, 3, rows).round(1),
            "housing": housing,
            "defaulted": np.where(risk + random.logistic(size=rows) > 0, "Yes", "No"),
        }
    )
    table.loc[10::17, "income"] = np.nan
    table.loc[12::23, "housing"] = None
    path = tmp_path_factory.mktemp("tables") / "loans.csv"
    table.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def loans(loans_file):
    return read_dataset(loans_file)


@pytest.fixture(scope="session")
def loans_run(loans):
    return train(loans, Settings())


@pytest.fixture(scope="session")
def plants_file(tmp_path_factory):
    """Four classes, with a category, and gaps in it and in a number."""
    random, rows = np.random.default_rng(1), 600
    species = random.integers(0, 4, rows)
    soil = np.where(random.random(rows) < 0.7, species % 3, random.integers(0, 3, rows))
    table = pd.DataFrame(
        {
            "height": random.normal(30 + 12 * (species // 2), 4).round(1),
            "leaf": random.normal(5 + 2.5 * (species % 2), 0.8).round(2),
            "soil": np.array(["clay", "sand", "peat"], object)[soil],
            "species": np.array(["aster", "basil", "clover", "daisy"])[species],
        }
    )
    table.loc[5::19, "leaf"] = np.nan
    table.loc[7::29, "soil"] = None
    path = tmp_path_factory.mktemp("tables") / "plants.csv"
    table.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def plants(plants_file):
    return read_dataset(plants_file, "species")


@pytest.fixture(scope="session")
def plants_run(plants):
    return train(plants)
