"""What the Inside page shows of a sandbox, apart from the weights and the costs."""

from dataclasses import asdict

import numpy as np

from banknote_lab.analysis.sandbox.lessons import LESSONS
from banknote_lab.analysis.sandbox.material import can_repeat
from banknote_lab.analysis.sandbox.member import Member
from banknote_lab.analysis.sandbox.sandbox import Sandbox
from banknote_lab.analysis.walkthrough import Walkthrough
from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_LAYERS, MAX_UNITS
from banknote_lab.models import phrases
from banknote_lab.models.encoding import TERMS
from banknote_lab.models.task import Task
from banknote_lab.runs.separate_test import row_name, row_numbers
from banknote_lab.tables.phrases import listed
from banknote_lab.ui.live.choices import axis_choices, settings_choices
from banknote_lab.ui.live.component import Message
from banknote_lab.ui.live.square import MOST_DRAWN, Square
from nn.trace import trace_step

STAGES = {"forward": "1 Forward", "cost": "2 Cost", "backward": "3 Backward", "update": "4 Update"}
HOW_TO_READ = (
    "Each small square shows what one unit answers over the plane: point at it to enlarge it. "
    "Click a link to edit its weight."
)


def describe(sandbox: Sandbox, square: Square, run_name: str) -> Message:
    setup, timeline, encoder = sandbox.setup, sandbox.timeline, sandbox.material.encoder
    settings = setup.settings
    is_the_run = sandbox.is_as_opened and (bool(setup.member) or can_repeat(sandbox.run))
    terms = TERMS if len(encoder.numeric) >= 2 else {}
    return square.picture(timeline, settings.activation) | {
        "rows": square.rows(sandbox.points, setup.row),
        "row": setup.row if setup.view == "step" else None,
        "hasPoints": bool(sandbox.points),
        "showTest": setup.show_test,
        "view": setup.view,
        "furthest": sandbox.furthest,
        "marks": sorted({change.epoch for change in timeline.changes}),
        "replaysAt": sandbox.run.kept_epoch if is_the_run and not setup.lesson else None,
        "reopen": "" if is_the_run else f"Back to {run_name}",
        "member": _member(sandbox, run_name),
        "most": {"layers": MAX_LAYERS, "units": MAX_UNITS},
        "choices": settings_choices(sandbox),
        "axes": axis_choices(square),
        "terms": [
            {"name": name, "text": text.format(x="x", y="y"), "on": name in settings.terms}
            for name, (text, _) in terms.items()
        ],
        "lessons": [
            {"name": name, "text": lesson.title, "on": name == setup.lesson}
            for name, lesson in LESSONS.items()
        ],
        "slice": _slice(square),
        **_story(sandbox, run_name),
    }


def _member(sandbox: Sandbox, run_name: str) -> Message | None:
    if not isinstance(sandbox.timeline, Member):
        return None
    number, count = sandbox.setup.member, sandbox.run.model.members
    return {
        "title": f"Network {number} of the {count} in {run_name}"
        if count > 1
        else f"{run_name}'s network",
        "scores": sandbox.timeline.own_scores,
        "chips": [
            {"name": str(each), "text": str(each), "label": f"Network {each}", "on": each == number}
            for each in range(1, count + 1)
            if count > 1
        ],
    }


def _slice(square: Square) -> str:
    material, notes = square.material, []
    if len(material.encoder.names) > 2:
        notes.append(
            "A slice, with the other features held at typical values: a row on another colour "
            "may still be right."
        )
    if len(material.train) > MOST_DRAWN:
        notes.append(f"{MOST_DRAWN:,} rows are drawn.")
    return " ".join(notes)


def _story(sandbox: Sandbox, run_name: str) -> Message:
    if lesson := LESSONS.get(sandbox.setup.lesson or ""):
        story, twist = lesson.story(sandbox.setup)
        return {"question": lesson.question, "story": story, "twist": twist}
    if sandbox.setup.member:
        heading, story = _about_member(sandbox, run_name)
    else:
        heading, story = _origin(sandbox, run_name)
        story += f" {HOW_TO_READ}" * (sandbox.setup.view == "network")
    return {"question": heading, "story": story, "twist": ""}


def _about_member(sandbox: Sandbox, run_name: str) -> tuple[str, str]:
    material, count = sandbox.material, sandbox.run.model.members
    sentences = {
        f"The run averages the answers of {count} such networks.": count > 1,
        "Each small square shows what one unit answers over the plane.": True,
        "A feature is drawn once, however many inputs it makes.": material.encoder.width
        > len(material.encoder.names) + len(material.encoder.terms),
        "Its scores here are from a sample of the rows.": material.is_sample
        or len(material.test) < len(sandbox.run.split.test),
        "To watch learning, press Play or change a setting: that trains one plain network with "
        "these layers from the start.": True,
    }
    story = " ".join(sentence for sentence, holds in sentences.items() if holds)
    return f"{run_name}'s own weights, as trained.", story


def _origin(sandbox: Sandbox, run_name: str) -> tuple[str, str]:
    """Whose weights these are."""
    material, resolved = sandbox.material, sandbox.run.resolved
    sample = f"on a sample of {len(material.train):,} of the {material.available:,} training rows"
    if not sandbox.is_as_opened:
        story = "This is one plain network, trained here. " * (not can_repeat(sandbox.run))
        story += f"Nothing here changes {run_name}."
        return "A sandbox.", story + f" It trains {sample}." * material.is_sample
    differences = {
        f"averages {resolved.members} networks": resolved.members != 1,
        "cuts numbers into pieces": resolved.bins != 0,
        "trains with Muon": resolved.solver == "muon",
        "stops early": resolved.early_stopping,
    }
    unlike = [words for words, holds in differences.items() if holds]
    if unlike or material.is_sample:
        story = "This is one plain network with its layers, trained afresh"
        story += f" {sample}" * material.is_sample + f"; the run {listed(unlike)}" * bool(unlike)
        return f"Not {run_name}'s own weights.", f"{story}."
    story = f"It ended at epoch {sandbox.run.kept_epoch:,}. Press Play to watch, or try a lesson."
    return f"How {run_name} learned.", story


def one_step(sandbox: Sandbox, square: Square) -> Message:
    setup, dataset, settings = sandbox.setup, sandbox.dataset, sandbox.setup.settings
    assert setup.row is not None
    rows = np.array([setup.row - 1])
    label = int(dataset.codes[rows[0]])
    encoder, values = sandbox.material.encoder, sandbox.material.values(rows)
    inputs = encoder.encode(values)[0]
    step = trace_step(sandbox.timeline.network(setup.epoch), inputs, label, settings.learning_rate)
    walk = Walkthrough(step, settings.activation, label, settings.learning_rate)
    try:
        lines = [asdict(line) for line in walk.lines(setup.stage)]
        verdict = "right" if step.probabilities.argmax() == label else "wrong"
        name = Task.of(dataset.classes, dataset.schema).worded[label]
        who = "This network" if setup.member else f"At epoch {setup.epoch:,}, the network"
        about = (
            f"{row_name(dataset, setup.row - 1)} is {name}. {who} gives that a probability of "
            f"{phrases.chance(step.probabilities[label])}, and gets it {verdict}."
        )
        if encoder.unknown(values).any():
            about += " Here a typical value stands in for one that is missing or unknown."
    except InputError as error:
        lines, about = [], str(error)
    return {
        "row": int(row_numbers(dataset, rows)[0]),
        "about": about,
        "fits": walk.fits,
        "canShrink": sandbox.shrunk(square.names) != setup,
        "stage": setup.stage,
        "stages": [
            {"name": name, "text": text, "on": name == setup.stage} for name, text in STAGES.items()
        ],
        "lines": lines,
    }
