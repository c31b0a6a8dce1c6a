import base64
import json

import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, bundled_dataset, read_dataset, train
from banknote_lab.analysis.sandbox.sandbox import Sandbox
from banknote_lab.analysis.sandbox.setup import Setup
from banknote_lab.ui.live import exchange as exchanges
from banknote_lab.ui.live.exchange import Exchange, Request


def unpacked(text):
    return np.frombuffer(base64.b64decode(text), "<f4")


def opened(run, **changes):
    exchange = Exchange(Sandbox(run, Setup.of_run(run).changed(**changes)), "Run 1")
    return exchange, exchange.answer(Request())


def act(exchange, **action):
    epoch, version = exchange.sandbox.setup.epoch, exchange.version
    return exchange.answer(Request(id=version, version=version, epoch=epoch, action=action))


def test_a_request_that_is_sent_again_acts_once_and_gets_the_whole_scene(recommended):
    exchange, first = opened(recommended)
    request = {"id": "a", "version": first["version"], "action": {"do": "deepen", "by": 1}}
    answers = [exchange.answer(Request(**request)) for _ in range(2)]
    assert [answer["scene"]["sizes"] for answer in answers] == [(4, 64, 8, 1)] * 2


def test_only_what_the_browser_lacks_is_sent(textbook):
    exchange, first = opened(textbook, epoch=10)
    asked = Request(id="a", version=first["version"], epoch=10, known=11, start=11, count=5)
    answer = exchange.answer(asked)
    assert "scene" not in answer
    assert unpacked(answer["weights"]).size == 5 * 25
    assert unpacked(answer["scores"])[::3] == pytest.approx(textbook.train_costs[11:16])
    assert act(exchange, do="set", name="penalty", value="1")["validBefore"] == 10
    assert act(exchange, do="set", name="show_test", value="yes")["validBefore"] > 10
    assert act(exchange, do="set", name="activation", value="relu")["validBefore"] == 0


def test_a_distant_epoch_is_approached_in_pieces_and_not_for_ever(textbook, monkeypatch):
    monkeypatch.setattr(exchanges, "ANSWER_SECONDS", 0.01)
    exchange, first = opened(textbook, epoch=100_000)
    assert first["start"] < first["epoch"] == 100_000
    monkeypatch.setattr(exchanges, "CATCH_UP_SECONDS", 0)
    last = exchange.answer(Request(id="a", version=first["version"], epoch=100_000, start=100_000))
    assert first["start"] < last["start"] == last["epoch"] < 100_000


def test_a_rate_moves_lbfgs_on_to_adam_without_starting_again(recommended):
    exchange, _ = opened(recommended)
    answer = act(exchange, do="set", name="learning_rate", value="0.1")
    assert (answer["epoch"], exchange.sandbox.setup.settings.solver) == (
        recommended.kept_epoch,
        "adam",
    )


def test_one_step_starts_on_a_mistake_even_if_it_has_to_go_back(recommended, textbook):
    for run, goes_back in ((recommended, True), (textbook, False)):
        exchange, _ = opened(run)
        answer = act(exchange, do="set", name="view", value="step")
        assert answer["step"]["about"].endswith("gets it wrong.")
        assert (answer["epoch"] < run.kept_epoch, bool(answer["notice"])) == (goes_back,) * 2


def test_a_member_that_gets_no_row_wrong_is_followed_where_it_is_least_sure():
    table = pd.DataFrame(
        {"size": np.sqrt(np.r_[0:100, 400:500]), "kind": ["a"] * 100 + ["b"] * 100}
    )
    run = train(read_dataset(table, label="kind"), Settings(members=2, bins=4))
    answer = act(opened(run)[0], do="set", name="view", value="step")
    rows = run.split.train
    own = run.model.member(0).chances(run.values(rows))[np.arange(160), run.dataset.codes[rows]]
    assert answer["step"]["row"] == rows[own.argmin()] + 1
    assert "least sure" in answer["notice"]


def test_rows_have_the_numbers_that_their_file_gives_them():
    kinds = ["a", None, None, *["a", "b"] * 30]
    table = pd.DataFrame({"size": np.sqrt(np.arange(63) * 7 % 64), "kind": kinds})
    exchange, _ = opened(train(read_dataset(table, label="kind"), Settings(layers=(2,), epochs=2)))
    step = act(exchange, do="follow", number=5)["step"]
    assert (step["row"], exchange.sandbox.setup.row) == (5, 3)
    assert step["about"].startswith("Row 5 is")
    assert "left out" in act(exchange, do="follow", number=2)["notice"]


def test_a_tap_adds_a_point_where_it_fell_and_the_axes_swap(loans_run):
    exchange, _ = opened(loans_run, x="income", y="debt")
    rows = act(exchange, do="add", x=0.25, y=0.75, code=1)["scene"]["rows"]
    at = rows["numbers"].index(0)
    assert unpacked(rows["places"]).reshape(-1, 2)[at] == pytest.approx([0.25, 0.75])
    rows = act(exchange, do="set", name="x", value="debt")["scene"]["rows"]
    assert unpacked(rows["places"]).reshape(-1, 2)[at] == pytest.approx([0.25, 0.75])
    assert exchange.square.names == ("debt", "income")


def test_a_refusal_is_told(recommended):
    exchange, _ = opened(recommended, layers=(512, 512, 400), epoch=0)
    assert "the limit is 500,000" in act(exchange, do="resize", layer=2, by=112)["notice"]
    exchange, _ = opened(recommended, solver="sgd", learning_rate=1000, scaling="none")
    assert "would diverge" in act(exchange, do="train")["notice"]
    assert not exchange.wants_training


def test_it_opens_on_a_real_member_and_draws_each_feature_once(loans_run):
    exchange, first = opened(loans_run)
    assert first["scene"]["member"]["title"] == "Network 1 of the 4 in Run 1"
    tiles = first["scene"]["inputTiles"]
    assert [tile["name"] for tile in tiles] == loans_run.model.encoder.names
    sources = sorted(source for tile in tiles for source in tile["sources"])
    assert sources == list(range(loans_run.model.encoder.width))

    answer, member = act(exchange, do="set", name="member", value="3"), loans_run.model.member(2)
    assert unpacked(answer["weights"]) == pytest.approx(member.network.parameters)
    rows = loans_run.split.test
    chances, codes = member.chances(loans_run.values(rows)), loans_run.dataset.codes[rows]
    own = chances[np.arange(len(rows)), codes]
    assert answer["scene"]["member"]["scores"]["test"] == pytest.approx(-np.log(own).mean())
    for row, chance in zip(rows[:8].tolist(), chances[:, 1], strict=False):
        output = act(exchange, do="pick", row=row + 1)["step"]["lines"][-1]["terms"][0]
        printed = output["cells"][0][0].translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
        assert float(printed.replace("×10", "e")) == pytest.approx(chance, rel=6e-3)

    assert "no network 5" in act(exchange, do="set", name="member", value="5")["notice"]
    edit = {"layer": 0, "unit": 0, "source": 0, "value": 1}
    assert "cannot be edited" in act(exchange, do="edit", **edit)["notice"]
    assert exchange.sandbox.setup.member == 3


@pytest.mark.parametrize(
    "action",
    [
        {"do": "reset"},
        {"do": "set", "name": "solver", "value": "adam"},
        {"do": "set", "name": "penalty", "value": "1"},
        {"do": "add", "x": 0.5, "y": 0.5, "code": 1},
        {"do": "deepen", "by": -1},
    ],
)
def test_a_change_to_a_member_starts_a_plain_network_with_a_way_back(loans_run, action):
    exchange, _ = opened(loans_run)
    answer = act(exchange, **action)
    scene = answer["scene"]
    assert (answer["epoch"], scene["member"], scene["reopen"]) == (0, None, "Back to Run 1")
    assert scene["sizes"][0] < loans_run.model.encoder.width
    base, setup = Setup.of_run(loans_run), exchange.sandbox.setup
    assert Sandbox(loans_run, Setup.from_query(setup.to_query(base), base)[0]).setup == setup
    assert act(exchange, do="reopen")["scene"]["member"]


def test_it_says_when_the_weights_are_not_the_runs(loans):
    exchange, _ = opened(train(loans, Settings(members=3, bins=4, epochs=2)))
    scene = act(exchange, do="reset")["scene"]
    assert scene["question"] == "Not Run 1's own weights."
    assert "the run averages 3 networks, cuts numbers into pieces" in scene["story"]

    settings = Settings(layers=(3,), epochs=3, penalty=0, early_stopping=True)
    run = train(bundled_dataset("moons", rows=5000), settings)
    exchange, first = opened(run)
    assert first["scene"]["member"]["title"] == "Run 1's network"
    assert unpacked(first["weights"]) == pytest.approx(run.model.network.parameters)
    scene = act(exchange, do="reset")["scene"]
    assert scene["question"] == "Not Run 1's own weights."
    assert "the run stops early" in scene["story"]
    assert "a sample of 2,000 of the 4,000 training rows" in scene["story"]


@pytest.mark.parametrize("members", [1, 2])
def test_of_many_inputs_those_that_span_the_plane_come_first(members):
    settings = Settings(layers=(3,), members=members, bins=2 * members - 2, epochs=1, penalty=0)
    _, message = opened(train(bundled_dataset("digits"), settings), x="pixel_5_5", y="pixel_4_2")
    names = [tile["name"] for tile in message["scene"]["inputTiles"]]
    assert names[:3] == ["pixel_4_2", "pixel_5_5", "pixel_0_1"]


RANDOM = np.random.default_rng(0)
ODD_TABLES = {
    "one feature": {"a": RANDOM.normal(size=500)},
    "categories alone": {name: RANDOM.choice(["<b>", "x y", "é"], 500) for name in "ab"},
    "huge and tiny": {"a": RANDOM.normal(size=500) * 1e100, "b": RANDOM.normal(size=500) * 1e-100},
    "far from zero": {"a": 1e9 + RANDOM.normal(size=500), "b": RANDOM.choice([1, 2, np.nan], 500)},
}


@pytest.mark.parametrize("classes", [2, 50])
@pytest.mark.parametrize("name", ODD_TABLES)
def test_any_table_can_be_drawn_and_followed(name, classes):
    labels = [f"class {row % classes}" for row in range(500)]
    dataset = read_dataset(pd.DataFrame(ODD_TABLES[name] | {"kind": labels}), label="kind")
    exchange, _ = opened(train(dataset, Settings(layers=(3,), epochs=3, penalty=1)))
    scene = act(exchange, do="add", x=0.9, y=0.1, code=1)["scene"]
    json.dumps(scene, allow_nan=False)
    assert np.ptp(unpacked(scene["rows"]["places"]).reshape(-1, 2), axis=0).min() > 0.5
    ticks = [text for _, text in scene["plane"]["x"]["ticks"]]
    assert len(set(ticks)) == len(ticks) > 1
    act(exchange, do="set", name="view", value="step")
    for stage in ("forward", "cost", "backward", "update"):
        assert act(exchange, do="set", name="stage", value=stage)["step"]["lines"]
