"""What can be known to be wrong with a command's output files before its work begins."""

import os
from itertools import combinations, product
from pathlib import Path

from banknote_lab.errors import InputError


def check_targets(written: list[str | None], read: list[str | None]) -> None:
    targets, sources = ([name for name in names if name is not None] for names in (written, read))
    for target in targets:
        if not target:
            raise InputError("The name of a file to write is empty.")
        if os.path.isdir(target):  # noqa: PTH112 (Path.is_dir may raise.)
            raise InputError(f"Cannot write {target}: it is a folder.")
        if not os.path.isdir(Path(target).parent):  # noqa: PTH112
            raise InputError(f"Cannot write {target}: there is no such folder.")
    for target, source in product(targets, sources):
        if _same_file(target, source):
            raise InputError(f"{target} is being read, and would be overwritten.")
    for one, other in combinations(targets, 2):
        if _same_file(one, other):
            raise InputError(f"Two outputs would both be written to {other}. Name a file for each.")


def _same_file(one: str, other: str) -> bool:
    try:
        return Path(one).samefile(other)
    except OSError:  # One is yet to be written.
        return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))
