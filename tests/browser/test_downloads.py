"""What a visitor takes away: pictures, the ONNX file and the report."""

import numpy as np
import onnxruntime
import pytest
from playwright.sync_api import expect

from benchmarks.driver import PHONE


@pytest.mark.parametrize("phone", [False, True])
def test_a_chart_is_saved_as_a_picture_but_a_table_has_no_unguarded_export(visit, url, phone):
    visitor = visit(f"{url}/evaluate?data=iris", **{"size": PHONE, "touch": True} if phone else {})
    chart = visitor.main.locator(".js-plotly-plot")
    with visitor.page.expect_download() as started:
        if phone:
            chart.locator(".modebar-btn").first.tap()
        else:
            chart.hover()
            chart.locator(".modebar-btn").first.click()
    assert started.value.suggested_filename == "confusion-matrix.png"
    assert started.value.path().read_bytes().startswith(b"\x89PNG")
    table = visitor.main.get_by_test_id("stDataFrame")
    table.hover()
    expect(table.get_by_role("button", name="Search", include_hidden=True)).to_have_count(1)
    expect(table.get_by_role("button", name="Download", include_hidden=True)).to_have_count(0)


def test_the_onnx_file_and_the_report_are_those_of_the_run_on_show(visit, url, recommended):
    visitor = visit(f"{url}/classify?tabs=model")
    visitor.sees("It withholds no verdict")
    runtime = onnxruntime.InferenceSession(visitor.download("Download as ONNX").read_bytes())
    columns = recommended.dataset.features.items()
    [chances] = runtime.run(None, {name: np.array(each)[:, None] for name, each in columns})
    assert chances == pytest.approx(recommended.chances, abs=1e-5)
    visitor.go("Evaluate")
    assert "275 of 275 right" in visitor.download("Download the report").read_text()
