"""A run as one HTML file, which needs no network and holds no row of the table."""

from collections.abc import Mapping
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from banknote_lab.analysis.snippet import python_snippet
from banknote_lab.progress import Progress
from banknote_lab.report import figures, tables
from banknote_lab.report.privacy import without_cells
from banknote_lab.runs.run import Run
from banknote_lab.runs.summary import Summary

_TEMPLATES = Environment(
    loader=PackageLoader(__name__, "web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report_html(
    run: Run, compared: Mapping[int, Run] | None = None, progress: Progress | None = None
) -> str:
    """`compared` holds runs by their numbers, and may include this one."""
    summary, runs = Summary.of(run), _with_own(compared or {}, run)
    several = len(runs) > 1
    return _TEMPLATES.get_template("report.html").render(
        name=run.dataset.name,
        today=date.today(),
        summary=summary,
        scores=tables.scores(summary),
        classes=tables.classes(run),
        charts=figures.of_scores(run, progress or Progress()),
        columns=tables.columns(run),
        notes=without_cells(run.dataset.notes, run.dataset),
        parts=tables.parts(run),
        settings=tables.settings(run),
        costs=figures.of_training(run),
        comparison=tables.comparison(runs, run) if several else None,
        overlaid=figures.of_runs(runs, run) if several else None,
        code=python_snippet(run),
        plotly=get_plotlyjs(),
    )


def _with_own(runs: Mapping[int, Run], run: Run) -> dict[int, Run]:
    """The run takes the place of its copy at another threshold, or else comes last."""
    copies = (number for number, other in runs.items() if other.key == run.key)
    return {**runs, next(copies, max(runs, default=0) + 1): run}
