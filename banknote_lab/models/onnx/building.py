"""The model's arithmetic once more, in ONNX operators. Each function names its original."""

import json
from collections.abc import Callable

import numpy as np

from banknote_lab.models.encoding import Encoder
from banknote_lab.models.inputs import (
    LARGEST_INPUT,
    RARE_STEP,
    SOFT_LIMIT,
    CategoryInput,
    NumberInput,
)
from banknote_lab.models.onnx.graph import NUMBER, TEXT, Graph, Tensor, side_by_side
from banknote_lab.models.onnx.spellings import category_numbers
from banknote_lab.models.stand_ins import DRAWS, FURTHEST, LEVELS, Imputer
from banknote_lab.models.task import Task
from banknote_lab.settings import Term
from banknote_lab.tables.schema import Schema
from nn.network import Network

OUTPUT = "probabilities"
ACTIVATIONS = {"relu": "Relu", "tanh": "Tanh", "sigmoid": "Sigmoid", "identity": "Identity"}
TERMS: dict[Term, Callable[[Tensor, Tensor], Tensor]] = {
    "x2": lambda x, y: x * x,
    "y2": lambda x, y: y * y,
    "xy": lambda x, y: x * y,
    "sinx": lambda x, y: (x * np.pi).then("Sin"),
    "siny": lambda x, y: (y * np.pi).then("Sin"),
}


def onnx_bytes(
    schema: Schema, task: Task, encoder: Encoder, network: Network, imputer: Imputer | None
) -> bytes:
    """Without an imputer, what is unknown in a row takes its feature's `fill`."""

    def chances_of(values: Tensor) -> Tensor:
        return _class_probabilities(network, _encode(encoder, values))

    graph = Graph(encoder.names)
    values = _values(graph, schema, encoder)
    chances = chances_of(values)
    if imputer:
        # As `Model._weigh`: only the rows that need stand-ins are tried with them.
        unknown = values.is_nan() & encoder.unknown(np.full(len(encoder.inputs), np.nan))
        rows = unknown.as_index().over(1, "Max").then("NonZero").then("Transpose")
        incomplete, unknown = (each.then("GatherND", rows) for each in (values, unknown))
        completed = unknown.new_axis(1).where(
            _stand_ins(imputer, incomplete), incomplete.new_axis(1)
        )
        tried = chances_of(completed.then("Flatten", axis=2))
        means = tried.then("Reshape", [-1, DRAWS, len(task.classes)]).over(1, "Mean")
        chances = chances.then("ScatterND", rows, means)
    facts = {"features": encoder.names, "classes": task.classes, "threshold": task.threshold}
    metadata = {name: json.dumps(fact) for name, fact in facts.items()}
    return graph.serialised(chances, OUTPUT, len(task.classes), metadata)


def _values(graph: Graph, schema: Schema, encoder: Encoder) -> Tensor:
    """`Encoder.values`. An input cannot share the output's name, so that one gains a `_`."""
    features, columns = {feature.name: feature for feature in schema.features}, []
    stand_in = OUTPUT + "_"
    while stand_in in features:
        stand_in += "_"
    for learned in encoder.inputs:
        name = stand_in if learned.name == OUTPUT else learned.name
        if isinstance(learned, CategoryInput):
            columns.append(
                category_numbers(graph.column(name, TEXT), learned, features[learned.name])
            )
        else:
            columns.append(graph.column(name, NUMBER))
    values = side_by_side(columns)
    return values.then("IsInf").where(np.nan, values)


def _encode(encoder: Encoder, values: Tensor) -> Tensor:
    """`Encoder.encode`"""
    count = len(encoder.inputs)
    columns = values.graph.apply_for(count, "Split", values, axis=1, num_outputs=count)
    own, numbers, effects, pieces = [], [], [], []
    for feature, column in zip(encoder.inputs, columns, strict=True):
        filled = column.filled(feature.fill)
        if isinstance(feature, CategoryInput):
            own.append(filled.as_index().then("Equal", np.arange(feature.width)).as_number())
            effects += [_effects(feature, filled.take(0, 1))] if feature.effects else []
            continue
        numbers.append(z := _scaled(feature, filled))
        own += [z, column.is_nan().as_number()] if feature.learned_gaps else [z]
        if feature.pieces:
            low, high, mean = np.transpose(feature.pieces)
            pieces.append(((z - low) / (high - low)).clip(0, 1) - mean)
    terms = [TERMS[it](*numbers[:2]).clip(-LARGEST_INPUT, LARGEST_INPUT) for it in encoder.terms]
    return side_by_side([*own, *terms, *effects, *pieces])


def _scaled(feature: NumberInput, numbers: Tensor) -> Tensor:
    """`NumberInput.scaled`"""
    z = (numbers.clip(*feature.bounds) - feature.center) / feature.scale
    z = z.clip(-LARGEST_INPUT, LARGEST_INPUT)
    return z / (z * z / float(SOFT_LIMIT**2) + 1.0).then("Sqrt") if feature.soft else z


def _effects(feature: CategoryInput, values: Tensor) -> Tensor:
    """`CategoryInput.effects_of`. A value's fraction says which rare category it is, if any."""
    whole, rare = values.as_index(), feature.effects[len(feature.categories) :]
    fraction = ((values - whole.as_number()) / RARE_STEP).as_index()
    common = whole.look_up_in(feature.effects_of(np.arange(feature.width, dtype=float)))
    return common + fraction.look_up_in([np.zeros(feature.effect_count), *rare])


def _class_probabilities(network: Network, A: Tensor) -> Tensor:
    """`Network.class_probabilities`, averaged over the members. A lone network is one member."""
    for layer, (W, b) in enumerate(zip(network.coefs, network.intercepts, strict=True)):
        A = A.then(ACTIVATIONS[network.activation]) if layer else A
        A = A @ W.reshape(-1, *W.shape[-2:]) + b.reshape(-1, 1, b.shape[-1])
    if network.sizes[-1] == 1:
        A = A * [0.0, 1.0]  # A sigmoid is the softmax of 0 and its logit.
    return A.then("Softmax").over(0, "Mean")


def _stand_ins(imputer: Imputer, values: Tensor) -> Tensor:
    """`Imputer.completions`: rows × draws × features."""
    encoder, evidence = imputer.encoder, []
    if encoder.numeric:
        numbers = values.take(encoder.numeric, 1).new_axis(1)
        distances = ((numbers - imputer.means) / imputer.spreads).clip(-FURTHEST, FURTHEST)
        misfits = distances * distances / 2.0 + np.log(imputer.spreads)
        evidence.append(numbers.is_nan().where(0.0, misfits).over(2, "Sum") * -1.0)
    for index, shares in zip(encoder.categorical, imputer.shares, strict=True):
        then_unknown = np.vstack([np.log(shares).T, np.zeros(len(shares))])
        evidence.append(values.take(index, 1).filled(-1.0).as_index().look_up_in(then_unknown))
    odds = sum(evidence[1:], evidence[0]) * imputer.trust + imputer.log_sizes
    reached = odds.then("Softmax").then("CumSum", 1).new_axis(1)
    groups = (reached < LEVELS[:, None]).as_index().over(2, "Sum")
    return (groups * DRAWS + np.arange(DRAWS)).look_up_in(np.concatenate(imputer.draws))
