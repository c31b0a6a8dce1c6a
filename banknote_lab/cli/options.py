"""The command's options. Those for the settings are made from their declarations."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any, Literal, NoReturn, get_args, get_origin

from banknote_lab.errors import InputError
from banknote_lab.output import write_output
from banknote_lab.setting_text import to_text, with_text
from banknote_lab.settings import PRESETS, Settings

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
LAYOUT_OPTIONS = ("encoding", "separator", "decimal", "header", "skip_lines", "sheet")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")

    def print_help(self, file: Any = None) -> None:
        write_output(self.format_help())


def parser() -> ArgumentParser:
    whole = _Parser(
        prog="banknote-lab",
        description="Without a command, start the app. Options are then passed on to Streamlit, "
        "as in: banknote-lab --server.port 8600",
    )
    commands = whole.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_train(
        commands.add_parser(
            "train", help="train on the banknotes or on a file", usage="%(prog)s [FILE] [options]"
        )
    )
    _add_classify(commands.add_parser("classify", help="print a file's rows with verdicts, as CSV"))
    _add_export(commands.add_parser("export", help="write a model as ONNX, for other programs"))
    return whole


def _add_train(train: ArgumentParser) -> None:
    train.add_argument("file", nargs="?", metavar="FILE", help="default: the banknotes")
    train.add_argument("--label", metavar="COLUMN", help="the column that holds the classes")
    train.add_argument("--positive", metavar="CLASS", help="a class to look for against the rest")
    train.add_argument(
        "--role",
        action="append",
        default=[],
        metavar="COLUMN=ROLE",
        help="read a column as number, category, id or date, or ignore it",
    )
    train.add_argument("--test", metavar="FILE", help="test on this file, and train on every row")
    train.add_argument("--preset", default="recommended", metavar="NAME", help=", ".join(PRESETS))
    train.add_argument("--tune", action="store_true", help="search for good settings first")
    train.add_argument("--out", metavar="MODEL", help="write the model to this file")
    train.add_argument("--report", metavar="HTML", help="write a report of the run to this file")
    train.add_argument("--json", action="store_true", help="print the results as JSON")

    threshold = train.add_argument_group("the threshold, with two classes")
    one = threshold.add_mutually_exclusive_group()
    one.add_argument("--threshold", type=float, metavar="P", help="answer positive above this")
    one.add_argument("--recall", type=float, metavar="R", help="aim to find this share, as 0.9")
    one.add_argument("--miss-cost", type=float, metavar="N", help="a miss costs N false alarms")
    _add_layout(train)
    _add_settings(train)


def _add_classify(classify: ArgumentParser) -> None:
    classify.add_argument("model", metavar="MODEL")
    classify.add_argument("file", metavar="FILE")
    classify.add_argument("--threshold", type=float, metavar="P", help="default: the model's own")
    classify.add_argument("--reasons", action="store_true", help="add each verdict's main reasons")
    _add_layout(classify)


def _add_export(export: ArgumentParser) -> None:
    export.add_argument("model", metavar="MODEL")
    export.add_argument("out", metavar="OUT.onnx")


def _add_layout(command: ArgumentParser) -> None:
    layout = command.add_argument_group("if the file is misread")
    layout.add_argument("--encoding", help="such as utf-8 or cp1252")
    layout.add_argument(
        "--separator", type=lambda name: SEPARATORS.get(name, name), help=", ".join(SEPARATORS)
    )
    layout.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    layout.add_argument(
        "--header", action=BooleanOptionalAction, help="whether a row names the columns"
    )
    layout.add_argument("--skip-lines", type=int, metavar="N", help="lines above the table")
    layout.add_argument("--sheet", help="of a workbook")


def _add_settings(command: ArgumentParser) -> None:
    group = command.add_argument_group("settings, which change the preset's")
    for name, declared in Settings.model_fields.items():
        kind = declared.annotation
        form: dict[str, Any] = {"metavar": "VALUE"}
        if kind is bool:
            form = {"action": BooleanOptionalAction}
        elif get_origin(kind) is Literal:
            form = {"metavar": "|".join(get_args(kind))}
        default = "" if declared.default is None else f" Default: {to_text(declared.default)}."
        meaning = f"{declared.description}{default}".replace("%", "%%")
        group.add_argument(f"--{name.replace('_', '-')}", help=meaning, **form)


def settings_of(options: Namespace) -> Settings:
    settings = Settings.preset(options.preset)
    for name in Settings.model_fields:
        if (given := getattr(options, name)) is not None:
            settings = with_text(settings, name, to_text(given))
    return settings


def layout_of(options: Namespace) -> dict[str, Any]:
    given = {name: getattr(options, name) for name in LAYOUT_OPTIONS}
    return {name: value for name, value in given.items() if value is not None}
