import pandas as pd
import pytest

from banknote_lab import Settings, read_dataset, train
from banknote_lab.report import report_html
from benchmarks.driver import PHONE, WIDE

IMAGE, SCRIPT, LINK = "<img src=x onerror=alert(1)>", "</script><u>'\"", "<a href=x>go</a>"
ALL_DRAWN = """() => [...document.querySelectorAll('.chart')].every(
    chart => chart.querySelector('.main-svg[viewBox]'))"""


@pytest.fixture(scope="module", params=["two classes", "many"])
def report(request, plants_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    table = pd.read_csv(plants_file).rename(columns={"leaf": IMAGE, "species": SCRIPT})
    table.replace("aster", LINK).to_csv(folder / f"{IMAGE}.csv", index=False)
    positive = LINK if request.param == "two classes" else None
    dataset = read_dataset(folder / f"{IMAGE}.csv", SCRIPT, positive=positive)
    other = train(dataset, Settings(features=(IMAGE,), epochs=5))
    page = folder / "report.html"
    page.write_text(report_html(train(dataset), {1: other}), encoding="utf-8")
    return page


@pytest.mark.parametrize(("size", "scheme"), [(WIDE, "light"), (PHONE, "dark")])
def test_the_report_draws_offline_and_text_stays_text(browser, report, size, scheme):
    viewport = {"width": size[0], "height": size[1]}
    with browser.new_context(viewport=viewport, color_scheme=scheme, offline=True) as context:
        page, events = context.new_page(), []
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(error))
        page.on("console", lambda message: events.append(message.text))
        page.goto(report.as_uri())
        page.wait_for_function(ALL_DRAWN)
        assert events == [report.as_uri()]
        assert page.locator("h1").inner_text() == f"{IMAGE}.csv"
        assert page.locator("body :is(img, u, a[href=x], a[*|href=x])").count() == 0
        drawn = page.locator(".chart text").all_text_contents()
        assert IMAGE in drawn and any(LINK in text for text in drawn)
        assert SCRIPT in page.locator("tbody th").all_inner_texts()
        assert page.evaluate("() => document.documentElement.scrollWidth") <= size[0]
