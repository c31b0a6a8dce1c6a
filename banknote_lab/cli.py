"""The `banknote-lab` command."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from banknote_lab.errors import InputError
from banknote_lab.paths import APP_FOLDER

if TYPE_CHECKING:
    from banknote_lab.runs.run import Run
    from banknote_lab.tables.dataset import Dataset

# Each command imports what it needs, so that none waits for another's libraries.

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
LAYOUT_OPTIONS = ("encoding", "separator", "decimal", "header", "skip_lines", "sheet")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _add_layout_options(command: argparse.ArgumentParser) -> None:
    layout = command.add_argument_group("if the file is misread")
    layout.add_argument("--encoding", help="such as utf-8 or cp1252")
    layout.add_argument(
        "--separator", type=lambda name: SEPARATORS.get(name, name), help=", ".join(SEPARATORS)
    )
    layout.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    layout.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    layout.add_argument("--skip-lines", type=int, metavar="N", help="lines above the table")
    layout.add_argument("--sheet", help="of a workbook")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="banknote-lab",
        description="Without a command, start the app. Options are then passed on to Streamlit, "
        "as in: banknote-lab --server.port 8600",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    train = commands.add_parser("train", help="train on the banknotes or on a file")
    train.set_defaults(command=_train)
    train.add_argument("file", nargs="?", metavar="FILE", help="default: the banknotes")
    train.add_argument("--label", metavar="COLUMN", help="the column that holds the classes")
    train.add_argument("--positive", metavar="CLASS", help="the class to look for")
    train.add_argument(
        "--preset",
        default="recommended",
        metavar="NAME",
        help="recommended (the default), textbook-network or textbook-logistic",
    )
    train.add_argument("--tune", action="store_true", help="search for good settings first")
    train.add_argument("--out", metavar="MODEL", help="write the model to this file")
    train.add_argument("--json", action="store_true", help="print the results as JSON")
    train.add_argument(
        "--role",
        action="append",
        default=[],
        metavar="COLUMN=ROLE",
        help="read a column as number or category, or ignore it",
    )
    _add_layout_options(train)

    classify = commands.add_parser("classify", help="print a file's rows with verdicts, as CSV")
    classify.set_defaults(command=_classify)
    classify.add_argument("model", metavar="MODEL")
    classify.add_argument("file", metavar="FILE")
    classify.add_argument("--threshold", type=float, metavar="P", help="default: the model's own")
    _add_layout_options(classify)
    return parser


def _layout(options: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(options, name) for name in LAYOUT_OPTIONS}
    return {name: value for name, value in given.items() if value is not None}


def _printable(text: str) -> str:
    """One line, in which a file's contents cannot steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _tell(*lines: str) -> None:
    for line in lines:
        print(_printable(line), file=sys.stderr)


def _dataset(options: argparse.Namespace) -> "Dataset":
    from banknote_lab import bundled_dataset, read_dataset

    if options.file is None:
        if options.label or options.positive or options.role or _layout(options):
            raise InputError("Those options describe a file, but no file was given.")
        return bundled_dataset()
    if not all("=" in role for role in options.role):
        raise InputError("--role takes COLUMN=ROLE, such as zip=category.")
    roles = dict(role.rsplit("=", 1) for role in options.role)
    dataset = read_dataset(
        options.file, options.label, positive=options.positive, roles=roles, **_layout(options)
    )
    if options.out and Path(options.out).exists() and Path(options.out).samefile(options.file):
        raise InputError("--out names the table itself, which would be overwritten.")
    return dataset


def _train(options: argparse.Namespace) -> None:
    import banknote_lab
    from banknote_lab.runs.diagnosis import diagnose
    from banknote_lab.runs.summary import report_data, report_lines

    settings = banknote_lab.Settings.preset(options.preset)
    dataset = _dataset(options)
    if options.tune:
        settings = banknote_lab.tune(dataset, settings)
    run: Run = banknote_lab.train(dataset, settings)
    if run.diverged:
        raise InputError(f"Training diverged, so there is no model. {diagnose(run)[0].advice}")
    if options.out:
        run.model.save(options.out)
    _tell(*dataset.notes)
    if options.json:
        print(json.dumps(report_data(run), allow_nan=False))
    else:
        print("\n".join(map(_printable, report_lines(run))))


def _classify(options: argparse.Namespace) -> None:
    from banknote_lab.analysis.scoring import score_table
    from banknote_lab.models.model import Model
    from banknote_lab.tables.export import to_csv
    from banknote_lab.tables.reading import Layout, open_table

    model = Model.load(options.model)
    if options.threshold is not None:
        model = model.with_threshold(options.threshold)
    table = open_table(options.file, Layout(**_layout(options)), schema=model.schema)
    scored = score_table(model, table.frame)
    _tell(*table.notes, *scored.summary)
    sys.stdout.buffer.write(to_csv(scored.table))
    sys.stdout.buffer.flush()


def _start_app(streamlit_options: list[str]) -> None:
    from streamlit.web import cli

    script = str(APP_FOLDER / "streamlit_app.py")
    cli.main(["run", script, *streamlit_options], prog_name="streamlit")


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        _start_app(arguments)
        return 0
    try:
        options = _parser().parse_args(arguments)
        options.command(options)
    except InputError as error:
        _tell(f"banknote-lab: {error}")
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has enough. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0
