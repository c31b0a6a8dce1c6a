"""How far each feature pushes each of many rows towards a class, from the model alone.

This is DeepLIFT's rescale rule (Shrikumar et al., 2017), averaged over a few typical rows. Going
from a typical row to the real one changes the probability. A backward pass shares that change out
among the inputs exactly, if each unit's slope is taken between the two rows and not at one. The
shares come close to Shapley values, and take no pass for each feature.
"""

import numpy as np

from banknote_lab.models.encoding import TERMS, Encoder, Values
from banknote_lab.models.grouping import groups_of
from banknote_lab.models.metrics import Codes, Floats
from banknote_lab.models.model import BLOCK_CELLS, Model
from banknote_lab.models.stand_ins import DRAWS, LEVELS
from nn.activations import ACTIVATIONS, Array

TYPICAL_ROWS = 8
"""At least one for each class, though."""
_TINY = np.float32(1e-30)


class Attribution:
    """As in `nn.passes`, a layer's values are (members, units, rows)."""

    def __init__(self, model: Model) -> None:
        self._model, network = model, model.network
        coefs = [W.reshape(-1, *W.shape[-2:]) for W in network.coefs]
        biases = [b.reshape(-1, b.shape[-1], 1) for b in network.intercepts]
        first = np.concatenate(coefs[0], axis=1)  # (inputs, members × units)
        self.block_rows = max(BLOCK_CELLS // max(first.shape), DRAWS)

        typical, self._shares = _typical_rows(model, first)
        # Inputs are measured from their mean, so that float32 will do even for unscaled ones.
        self._mean = self._shares @ typical
        biases[0] = biases[0] + (self._mean @ coefs[0])[..., None]
        self._coefs = [W.astype(np.float32) for W in coefs]
        self._biases = [b.astype(np.float32) for b in biases]

        self._inputs, parts, self._starts = _inputs_by_feature(model.encoder)
        self._first = (first[self._inputs] * parts[:, None]).astype(np.float32)
        offsets = (typical - self._mean).astype(np.float32)[:, :, None]
        self._typical_passes = [self._forward(X) for X in offsets]
        self._typical_sums = [self._by_feature(self._first * X[self._inputs]) for X in offsets]

    def pushes(self, values: Values, classes: Codes) -> Array:
        """Rows × features. A row's add up to its class's probability, less a typical row's."""
        X = (self._encoded(values) - self._mean).T.astype(np.float32)
        sums, outputs, logs = self._forward(X)
        is_class = np.arange(logs.shape[1])[:, None] == classes
        mean_slopes = np.zeros((self._first.shape[1], len(values)), np.float32)
        pushes = np.zeros((values.shape[1], len(values)), np.float32)
        for share, (their_sums, their_outputs, their_logs), their_first in zip(
            self._shares, self._typical_passes, self._typical_sums, strict=True
        ):
            slopes = _output_slopes(logs, their_logs, is_class)[:, -self._coefs[-1].shape[2] :]
            slopes = (slopes * (share / len(slopes))).astype(np.float32)
            for layer in reversed(range(len(sums))):
                slopes = self._coefs[layer + 1] @ slopes
                rise, run = outputs[layer] - their_outputs[layer], sums[layer] - their_sums[layer]
                run += _TINY
                slopes *= np.divide(rise, run, out=rise)
            # Σ slope·W·(x − typical x), in two halves: the wide product with x is then needed once.
            slopes = slopes.reshape(mean_slopes.shape)
            mean_slopes += slopes
            pushes -= their_first @ slopes
        return (pushes + self._by_feature(self._first @ mean_slopes * X[self._inputs])).T

    def _by_feature(self, by_input: Array) -> Array:
        return np.add.reduceat(by_input, self._starts)

    def _encoded(self, values: Values) -> Floats:
        """A row with something unknown in it stands as the mean of its completions."""
        encoder = self._model.encoder
        encoded = encoder.encode(values)
        incomplete = np.flatnonzero(encoder.unknown(values).any(axis=1))
        step = self.block_rows // DRAWS
        for start in range(0, len(incomplete) * self._model.stand_ins.averaged, step):
            rows = incomplete[start : start + step]
            completed = encoder.encode(
                np.concatenate(self._model.imputer.completions(values[rows]))
            )
            encoded[rows] = completed.reshape(len(rows), DRAWS, -1).mean(axis=1)
        return encoded

    @np.errstate(over="ignore")
    def _forward(self, A: Array) -> tuple[list[Array], list[Array], Floats]:
        """The hidden layers' sums and outputs, and the log of each class's probability."""
        network, sums, outputs = self._model.network, [], []
        for W, b in zip(self._coefs[:-1], self._biases, strict=False):
            sums.append(Z := W.mT @ A + b)
            outputs.append(A := ACTIVATIONS[network.activation].function(Z, np.empty_like(Z)))
        logits = self._coefs[-1].mT @ A + self._biases[-1]
        return sums, outputs, network.output.log_probabilities(logits.astype(np.float64))


def _output_slopes(logs: Floats, other_logs: Floats, is_class: Array) -> Floats:
    """The softmax's slope p·(1 − p), or −p·q, between two rows.

    It is exact with the logarithmic mean of the two rows' probabilities in place of each.
    """
    apart = np.maximum(np.abs(logs - other_logs), 1e-30)
    means = np.exp(np.maximum(logs, other_logs)) * -np.expm1(-apart) / apart
    own = (means * is_class).sum(axis=1, keepdims=True)
    return own * (is_class - means / means.sum(axis=1, keepdims=True))


def _stand_in_rows(model: Model) -> Values:
    """Rows like the training rows, with gaps where the model learned from gaps."""
    encoder, draws = model.encoder, model.imputer.draws.copy()
    turns = np.random.default_rng(0).permuted(np.tile(LEVELS, (len(encoder.numeric), 1)), axis=1)
    for group, rows in zip(model.stand_ins.groups, draws, strict=True):
        for index, share, levels in zip(encoder.numeric, group.gaps, turns, strict=False):
            if encoder.inputs[index].learned_gaps:
                rows[levels < share, index] = np.nan
    return np.concatenate(draws)


def _typical_rows(model: Model, first_layer: Floats) -> tuple[Floats, Floats]:
    """Mean inputs of the stand-ins that the network sees alike, and their shares of all rows."""
    values = _stand_in_rows(model)
    encoded, sizes = model.encoder.encode(values), np.exp(model.imputer.log_sizes).repeat(DRAWS)
    likeliest = model.chances(values).argmax(axis=1)
    groups = groups_of(encoded @ first_layer, likeliest, TYPICAL_ROWS, 1)
    means = [np.average(encoded[rows], axis=0, weights=sizes[rows]) for rows in groups]
    return np.array(means), np.array([sizes[rows].sum() for rows in groups]) / sizes.sum()


def _inputs_by_feature(encoder: Encoder) -> tuple[Array, Floats, Array]:
    """The inputs in their features' order, the feature's part in each, and where each one starts.

    The product x·y is listed under both of its features, with half for each.
    """
    owners = encoder.owners
    listed = [(owner, place, 1.0) for place, owner in enumerate(owners) if owner >= 0]
    for place, term in zip(np.flatnonzero(owners < 0).tolist(), encoder.terms, strict=True):
        pairs = zip(("{x}", "{y}"), encoder.numeric, strict=False)
        used = [feature for mark, feature in pairs if mark in TERMS[term][0]]
        listed += [(feature, place, 1 / len(used)) for feature in used]
    features, inputs, parts = map(np.array, zip(*sorted(listed), strict=True))
    return inputs, parts, np.unique(features, return_index=True)[1]
