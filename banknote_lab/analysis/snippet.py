"""The Python that repeats a run."""

from collections.abc import Mapping
from typing import Any

from banknote_lab.runs.run import Run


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


def python_snippet(run: Run, reading: Mapping[str, Any]) -> str:
    """`reading` holds the keywords that an uploaded file was read with."""
    dataset = run.dataset
    reader = "bundled_dataset" if dataset.bundled else "read_dataset"
    keywords = dataset.generated_with if dataset.bundled else reading
    source = _call(reader, [repr(dataset.bundled or dataset.name)], keywords)
    lines = [
        f"from banknote_lab import Settings, {reader}, train",
        "",
        f"dataset = {source}",
        f"settings = {_call('Settings', [], dict(run.resolved))}",
        "run = train(dataset, settings)",
    ]
    if run.task.threshold is not None:
        lines.append(f"run = run.with_threshold({run.task.threshold!r})")
    lines += ["model = run.model", "print(run.test.right_of, 'test rows right')"]
    return "\n".join(lines)
