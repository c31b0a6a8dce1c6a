"""What each command does."""

import json
from argparse import Namespace

from banknote_lab.analysis.scoring import score_table
from banknote_lab.analysis.tuning import tune
from banknote_lab.cli.options import layout_of, settings_of
from banknote_lab.cli.targets import check_targets
from banknote_lab.errors import InputError
from banknote_lab.models.model import Model
from banknote_lab.models.task import Task
from banknote_lab.output import printable, write_notes, write_output
from banknote_lab.progress import Progress
from banknote_lab.runs import thresholds
from banknote_lab.runs.diagnosis import diagnose
from banknote_lab.runs.run import Run
from banknote_lab.runs.separate_test import with_test_file
from banknote_lab.runs.splits import used_features
from banknote_lab.runs.summary import Summary, as_data, as_lines
from banknote_lab.runs.training import train
from banknote_lab.tables.bundled import bundled_dataset
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.export import to_csv
from banknote_lab.tables.reading import Layout, open_table, read_dataset


def _train(options: Namespace) -> None:
    settings = settings_of(options)
    check_targets(written=[options.out, options.report], read=[options.file, options.test])
    dataset = _dataset(options)
    if options.test is not None:
        dataset = with_test_file(
            dataset, options.test, names=list(used_features(dataset, settings))
        )
    if (options.threshold, options.recall, options.miss_cost) != (None, None, None):
        # A threshold that cannot be used is refused before the wait for training.
        thresholds.check_goal(options.recall, options.miss_cost)
        task = Task.of(dataset.classes, dataset.schema)
        task.with_threshold(0.5 if options.threshold is None else options.threshold)
    if options.tune:
        settings = tune(dataset, settings)
    run = train(dataset, settings)
    if run.diverged and (diagnosis := diagnose(run)):
        raise InputError(f"Training diverged, so there is no model. {diagnosis.advice}")
    run = _at_threshold(run, options)
    if options.out:
        run.model.save(options.out)
    if options.report:
        run.save_report(options.report)
    write_notes(*dataset.notes)
    if options.json:
        write_output(json.dumps(as_data(run), allow_nan=False) + "\n")
    else:
        write_output("".join(f"{printable(line)}\n" for line in as_lines(Summary.of(run))))


def _dataset(options: Namespace) -> Dataset:
    layout = layout_of(options)
    if options.file is None:
        if options.label or options.positive or options.role or layout:
            raise InputError("Those options describe a file, but no file was given.")
        return bundled_dataset()
    if not all("=" in role for role in options.role):
        raise InputError("--role takes COLUMN=ROLE, such as zip=category.")
    roles = dict(role.rsplit("=", 1) for role in options.role)
    return read_dataset(
        options.file, options.label, positive=options.positive, roles=roles, **layout
    )


def _at_threshold(run: Run, options: Namespace) -> Run:
    if options.threshold is not None:
        return run.with_threshold(options.threshold)
    if options.recall is not None:
        choice = thresholds.for_recall(thresholds.held_out_curve(run, Progress()), options.recall)
    elif options.miss_cost is not None:
        choice = thresholds.for_cost(run, options.miss_cost)
    else:
        return run
    return run.with_threshold(choice.threshold, choice.reason)


def _classify(options: Namespace) -> None:
    model = Model.load(options.model)
    if options.threshold is not None:
        model = model.with_threshold(options.threshold)
    table = open_table(options.file, Layout(**layout_of(options)), schema=model.schema)
    scored = score_table(model, table, reasons=options.reasons)
    write_notes(*scored.notes, *scored.summary)
    write_output(to_csv(scored.table))


def _export(options: Namespace) -> None:
    check_targets(written=[options.out], read=[options.model])
    Model.load(options.model).save_onnx(options.out)


COMMANDS = {"train": _train, "classify": _classify, "export": _export}
