"""The browser's forward pass gives what NumPy's does, for every unit at every place."""

import json

import numpy as np
import pytest

from banknote_lab import Settings, train
from banknote_lab.analysis.sandbox.sandbox import Sandbox
from banknote_lab.analysis.sandbox.setup import Setup
from banknote_lab.ui.live.component import web_files
from banknote_lab.ui.live.exchange import Exchange, Request
from nn.trace import trace_step

ANSWERS = """async ({scene, weights}) => {
    const {Answers} = await import("./answers.js"), {unpack} = await import("./dom.js");
    const answers = new Answers(scene);
    answers.update(unpack(weights));
    const spread = unit => unit.length ? [...unit] : Array(answers.grid ** 2).fill(unit);
    return JSON.stringify(answers.forward.layers.map(layer => layer.map(spread)));
}"""


@pytest.fixture(scope="module")
def page(browser):
    def serve(route):
        name = route.request.url.rpartition("/")[2]
        kind = "text/javascript" if name else "text/html"
        route.fulfill(body=web_files().get(name, ""), content_type=kind)

    page = browser.new_page()
    page.route("**/*", serve)
    page.goto("http://127.0.0.1/")
    yield page
    page.close()


@pytest.mark.parametrize(
    ("table", "changes"),
    [
        ("spiral", {"activation": "tanh", "terms": ("x2", "y2", "xy", "sinx", "siny")}),
        ("spiral-3", {"activation": "relu", "x": "y", "y": "x", "terms": ("xy",)}),
        ("iris", {"activation": "identity", "scaling": "none"}),
        ("banknotes", {"layers": (), "x": "entropy", "terms": ("xy", "y2")}),
        ("upload", {"activation": "sigmoid", "x": "housing", "y": "income"}),
        ("upload", {"features": ("income",)}),
    ],
)
def test_it_equals_numpys(page, loans_run, table, changes):
    sandbox = Sandbox(loans_run)
    sandbox.change(table=table)
    sandbox.change(**{"layers": (5, 3)} | changes)
    sandbox.timeline.weights(10, 1)
    sandbox.show(min(10, sandbox.timeline.last))
    exchange = Exchange(sandbox, "Run 1")
    message = exchange.answer(Request())
    layers = [
        np.array(layer).T
        for layer in json.loads(page.evaluate(ANSWERS, json.loads(json.dumps(message))))
    ]

    line = (np.arange(grid := message["scene"]["plane"]["grid"]) + 0.5) / grid
    inputs = sandbox.material.encoder.encode(exchange.square.values_at(line, line[:, np.newaxis]))
    network = sandbox.timeline.network(sandbox.setup.epoch)
    chances = network.class_probabilities(inputs)
    assert np.ptp(chances, axis=0).max() > 0.1
    np.testing.assert_allclose(layers[0], inputs, atol=1e-5)
    np.testing.assert_allclose(layers[-1], chances[:, -network.sizes[-1] :], atol=1e-4)
    for place in range(0, len(inputs), 397):
        step = trace_step(network, inputs[place], 0, 0.1)
        for drawn, layer in zip(layers[1:], step.layers, strict=True):
            np.testing.assert_allclose(drawn[place], layer.outputs.ravel(), atol=1e-4)


@pytest.mark.parametrize("terms", [(), ("xy",)])
@pytest.mark.parametrize("x", ["housing", "debt"])
def test_a_members_plane_is_that_members_chances(page, loans, terms, x):
    run = train(loans, Settings(members=2, bins=8, epochs=5, terms=terms))
    exchange = Exchange(Sandbox(run, Setup.of_run(run).changed(member=2, x=x, y="income")), "Run 1")
    message = json.loads(json.dumps(exchange.answer(Request())))
    [drawn] = json.loads(page.evaluate(ANSWERS, message))[-1]
    line = (np.arange(grid := message["scene"]["plane"]["grid"]) + 0.5) / grid
    chances = run.model.member(1).chances(exchange.square.values_at(line, line[:, np.newaxis]))
    assert np.ptp(chances[:, 1]) > 0.1
    np.testing.assert_allclose(drawn, chances[:, 1], atol=1e-4)
