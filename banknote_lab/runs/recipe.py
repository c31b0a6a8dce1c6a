"""What `auto` builds: several networks on pieces, or one plain network where that is as good."""

import numpy as np
import pandas as pd

from banknote_lab.hosting.limits import MAX_WEIGHTS
from banknote_lab.models.encoding import Encoder
from banknote_lab.models.inputs import FEWEST_ROWS
from banknote_lab.models.task import Task
from banknote_lab.runs.fitting import Design, Places, check_size, weights_of
from banknote_lab.settings import STOPPING_FIELDS, Settings
from nn.fitting import try_out
from nn.splitting import Splitter

MEMBERS, LAYERS = 4, (48, 24)
UNITS_PER_CLASS, MOST_UNITS = 4, 96
"""Many classes need wider layers."""
BINS, MOST_PIECES = 16, 1000
"""Pieces of each number, and of all together: a wide table gets fewer of each."""
SMALL_ROWS, SMALL_FEATURES = 2000, 4
"""Beyond these, trying one plain network first would seldom repay its time."""
NEARLY_PERFECT = 0.2
"""A held-out cost below this share of guessing's leaves several networks little to gain."""

_DEFAULT = Settings()


def designed(
    settings: Settings, features: pd.DataFrame, rows: Places, splitter: Splitter, task: Task
) -> Design:
    """The networks and their inputs for these training rows, whose classes the splitter has."""
    features = _with_values(features, rows)
    if may_stay_plain(settings, features, len(rows)):
        settings = _plain_if_enough(settings, features, rows, splitter, task)
    chosen = spelt_out(settings, features, len(task.classes))
    assert chosen.bins != "auto"
    codes = splitter.strata if chosen.bins else None
    encoder = Encoder.learn(features, rows, chosen.scaling, chosen.terms, chosen.bins, codes)
    if settings.members == "auto":
        room = MAX_WEIGHTS // weights_of(encoder, chosen.changed(members=1), task)
        chosen = chosen.changed(members=int(np.clip(room, 1, chosen.members)))
    check_size(encoder, chosen, task)
    return Design(chosen, encoder)


def states_a_network(settings: Settings) -> bool:
    """Whether the user has asked for something that describes one plain network."""
    return _has_set(settings, "layers", "solver", "terms", *STOPPING_FIELDS)


def may_stay_plain(settings: Settings, features: pd.DataFrame, rows: int) -> bool:
    """A trial is worth its time only on a small table of a few numbers."""
    is_open = settings.members in ("auto", 1) and settings.bins in ("auto", 0)
    is_small = rows <= SMALL_ROWS and _numbers(features) == features.shape[1] <= SMALL_FEATURES
    is_chosen = states_a_network(settings) or "auto" not in (settings.members, settings.bins)
    return is_open and is_small and not is_chosen


def spelt_out(settings: Settings, features: pd.DataFrame, classes: int) -> Settings:
    """The networks' number, shape and inputs, unless a trial finds one plain network enough."""
    bins = min(BINS, MOST_PIECES // max(_numbers(features), 1))
    usual = (1, 0) if states_a_network(settings) else (MEMBERS, bins)
    settings = _filled(settings, members=usual[0], bins=usual[1])
    if (settings.members != 1 or settings.bins) and not _has_set(settings, *STOPPING_FIELDS):
        settings = _filled(settings, solver="muon")
    if settings.solver == "muon":
        layers = np.maximum(LAYERS, min(UNITS_PER_CLASS * classes, MOST_UNITS)).tolist()
        return _filled(settings, layers=layers, scaling="robust")
    plain = settings.plain
    return _filled(
        settings, layers=plain.layers, scaling="robust" if settings.bins else plain.scaling
    )


def explained(asked: Settings, resolved: Settings, has_pieces: bool) -> str:
    """What was built, and why. Empty for one plain network that the user described."""
    is_auto = "auto" in (asked.members, asked.bins) and not states_a_network(asked)
    if resolved.members == 1 and not resolved.bins and resolved.solver != "muon":
        reason = "since it was already nearly perfect on held-out training rows"
        return f"Auto kept one plain network, {reason}." if is_auto and asked.members != 1 else ""
    several = resolved.members != 1
    what = f"{resolved.members} networks, whose answers are averaged" if several else "one network"
    sentence = f"Auto chose {what}." if is_auto and asked.members == "auto" else f"It is {what}."
    facts = []
    if has_pieces:
        facts.append(f"also sees numbers cut into up to {resolved.bins} straight pieces")
    if resolved.solver == "muon":
        facts.append("kept the weights that did best on training rows that it held out")
    return sentence + f" {'Each' if several else 'It'} {', and '.join(facts)}." * bool(facts)


def _plain_if_enough(
    settings: Settings, features: pd.DataFrame, rows: Places, splitter: Splitter, task: Task
) -> Settings:
    """The trial is the usual network's search for its penalty, so a plain result wastes nothing."""
    usual = Settings(class_weight=settings.class_weight, seed=settings.seed).plain
    encoder = Encoder.learn(features, rows, usual.scaling)
    inputs, codes = encoder.encode(encoder.values(features.iloc[rows]), np.float32), splitter.strata
    penalty, cost = try_out(
        inputs, codes, classes=len(task.classes), splitter=splitter, **usual.network_parameters()
    )
    shares = np.bincount(codes) / len(codes)
    if cost > NEARLY_PERFECT * -shares @ np.log(shares):
        return settings
    if {"scaling", "activation", "init"} & set(settings.plain.differences(usual)):
        return settings.plain
    return _filled(settings.plain, penalty=penalty)


def _with_values(features: pd.DataFrame, rows: Places) -> pd.DataFrame:
    """Without the numbers that these rows hardly ever have. Their weights would stay as they were
    drawn, and garble the answer for a row that has a value."""
    sparse = features.columns[features.iloc[rows[:100]].count() < FEWEST_ROWS]
    empty = sparse[features[sparse].iloc[rows].count() < FEWEST_ROWS]
    empty = [name for name in empty if features[name].dtype == np.float64]
    return features.drop(columns=empty) if 0 < len(empty) < features.shape[1] else features


def _filled(settings: Settings, **values: object) -> Settings:
    """With these values wherever the settings say auto."""
    return settings.changed(**{k: v for k, v in values.items() if getattr(settings, k) == "auto"})


def _has_set(settings: Settings, *names: str) -> bool:
    return not set(names).isdisjoint(settings.differences(_DEFAULT))


def _numbers(features: pd.DataFrame) -> int:
    return sum(not isinstance(dtype, pd.CategoricalDtype) for dtype in features.dtypes)
