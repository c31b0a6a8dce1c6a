import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# A part may import only from itself and from those before it.
ORDER = [
    "nn",
    "banknote_lab.errors",
    "banknote_lab.output",
    "banknote_lab.paths",
    "banknote_lab.progress",
    "banknote_lab.hosting",
    "banknote_lab.settings",
    "banknote_lab.setting_text",
    "banknote_lab.tables",
    "banknote_lab.models",
    "banknote_lab.runs",
    "banknote_lab.analysis",
    "banknote_lab.charts",
    "banknote_lab.report",
    "banknote_lab.ui",
    "banknote_lab.cli",
]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("nn", "banknote_lab")
    for path in (ROOT / package).rglob("*.py")
}
ENTRY_POINTS = {"nn", "banknote_lab", "banknote_lab.__main__"}


def imported_by(module):
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                yield whole if whole in FILES else node.module


IMPORTS = {module: set(imported_by(module)) for module in FILES.keys() - ENTRY_POINTS}
# The one exception: `Run.save_report` imports the report when it is called.
IMPORTS["banknote_lab.runs.run"].discard("banknote_lab.report")


def level(module):
    [place] = [place for place, part in enumerate(ORDER) if f"{module}.".startswith(f"{part}.")]
    return place


def test_imports_point_against_the_flow_of_data():
    backwards = [
        (module, imported)
        for module, imports in IMPORTS.items()
        for imported in imports & IMPORTS.keys()
        if level(imported) > level(module)
    ]
    assert backwards == []


def test_no_modules_import_each_other():
    assert IMPORTS.keys() <= set(TopologicalSorter(IMPORTS).static_order())


@pytest.mark.parametrize(
    ("library", "users"), [("streamlit", {"ui", "hosting"}), ("plotly", {"charts", "report", "ui"})]
)
def test_only_the_upper_parts_draw(library, users):
    drawing = {
        module.split(".")[1]
        for module, imports in IMPORTS.items()
        if library in {name.split(".")[0] for name in imports}
    }
    assert drawing <= users
