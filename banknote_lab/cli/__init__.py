"""The `banknote-lab` command."""

import sys

from banknote_lab.errors import InputError
from banknote_lab.output import write_notes


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Each branch imports what it needs, so that neither waits for the other's libraries.
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        from banknote_lab.hosting.launch import start_app

        start_app(arguments)
        return 0
    try:
        from banknote_lab.cli.options import parser

        options = parser().parse_args(arguments)
        from banknote_lab.cli.commands import COMMANDS

        COMMANDS[options.command](options)
    except InputError as error:
        write_notes(f"banknote-lab: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
