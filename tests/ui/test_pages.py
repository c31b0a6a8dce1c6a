"""Every page and tab, on awkward tables and networks. What a visitor sees is in tests/browser."""

import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, read_dataset
from banknote_lab.ui.shell import ICONS
from banknote_lab.ui.state.view import TABS
from tests.ui.visits import open_app, settle, show


def awkward(name):
    random = np.random.default_rng(1)
    label = np.arange(60) % 3 == 0
    signal = np.where(label ^ (random.random(60) < 0.1), "a", "b")
    columns = {
        "only categories": {"kind": signal, "colour": random.choice(["red", "green"], 60)},
        "one feature": {"Row": random.normal(label * 2.0)},
        "wide": {f"f{n}": random.normal(label * 0.3) for n in range(60)},
    }[name]
    table = pd.DataFrame(columns | {"label": np.where(label, "Training", "Together")})
    return read_dataset(table.to_csv(index=False).encode(), "label")


@pytest.mark.parametrize(
    "table, changes",
    [
        ("only categories", {}),
        ("one feature", {"layers": ()}),
        ("wide", {"layers": (9, 3, 2), "activation": "sigmoid", "early_stopping": True}),
        ("only categories", {"test_share": 0.05, "stratify": False, "epochs": 1, "split_seed": 1}),
    ],
)
def test_every_tab_draws(table, changes):
    app = open_app()
    session = app.session_state.session
    session.use(awkward(table))
    session.train(Settings(**changes))
    settle(session)
    show(app, "train")
    show(app, "home")
    for group, tabs in TABS.items():
        for tab in tabs:
            session.tabs = {group: tab}
            show(app, "classify" if group == "why" else group)


@pytest.mark.parametrize("page", ICONS)
def test_with_only_a_model_each_page_works_or_says_what_it_needs(page, recommended):
    app = open_app()
    app.session_state.session.load(recommended.model)
    show(app, page)
    if page == "classify":
        assert [field.label for field in app.text_input][:4] == recommended.model.encoder.names
    else:
        assert "model file holds no rows" in app.info[0].value


@pytest.mark.parametrize("page", ICONS)
def test_each_page_announces_a_lost_upload(page):
    app = show(open_app(data="upload"), page)
    assert "which is not here" in app.info[0].value
    assert not app.metric
