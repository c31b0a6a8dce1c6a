"""The Python that repeats a run."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from banknote_lab.runs.run import Run
from banknote_lab.tables.reading import Layout

UNNAMED = "table"
"""What the readers call a DataFrame, or bytes."""


def _call(function: str, first: list[str], keywords: Mapping[str, Any]) -> str:
    """Every value goes through `repr`, so a user's text can only ever be a string."""
    lines = [""]
    for argument in first + [f"{name}={value!r}" for name, value in keywords.items()]:
        if lines[-1] and len(lines[-1]) + len(argument) > 72:
            lines.append("")
        lines[-1] += argument + ", "
    if len(lines) == 1:
        return f"{function}({lines[0].removesuffix(', ')})"
    return "\n".join([f"{function}(", *(f"    {line.rstrip()}" for line in lines), ")"])


def _file(name: str, variable: str) -> str:
    """Rows that came from no named file are the user's to supply."""
    return variable if name == UNNAMED else repr(name)


def python_snippet(run: Run) -> str:
    dataset, training = run.dataset, ["dataset", "settings"]
    if bundled := dataset.bundled or dataset.read_with.get("bundled"):
        source = _call("bundled_dataset", [repr(bundled)], dataset.generated_with)
    else:
        source = _call("read_dataset", [_file(dataset.name, "table")], dataset.read_with)
    imported = {"Settings", source.partition("(")[0], "train"}
    if dataset.test_from is not None:
        test = _file(dataset.test_name, "test_table")
        layout = asdict(dataset.test_layout or Layout())
        if corrections := {name: value for name, value in layout.items() if value is not None}:
            test = _call("read_table", [test], corrections)
            imported.add("read_table")
        training.append(f"test={test}")
    lines = [f"from banknote_lab import {', '.join(sorted(imported))}", ""]
    unnamed = {"table": dataset.name, "test_table": dataset.test_name}
    lines += [
        f"# Set `{it}` to your DataFrame or file." for it in unnamed if unnamed[it] == UNNAMED
    ]
    lines += [
        f"dataset = {source}",
        f"settings = {_call('Settings', [], dict(run.resolved))}",
        f"run = train({', '.join(training)})",
    ]
    if run.task.threshold is not None:
        lines.append(f"run = run.with_threshold({run.task.threshold!r})")
    lines += ["model = run.model", "print(run.test.right_of, 'test rows right')"]
    return "\n".join(lines)
