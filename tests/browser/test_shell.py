"""What the app adjusts in Streamlit's frontend, or relies on."""

import pytest
from playwright.sync_api import expect

from benchmarks.driver import PHONE

CONTRAST = """caption => {
    const channels = colour => colour.match(/[\\d.]+/g).map(Number);
    const back = channels(getComputedStyle(document.querySelector('.stApp')).backgroundColor);
    const text = channels(getComputedStyle(caption).color);
    let opacity = text[3] ?? 1;
    for (let each = caption; each; each = each.parentElement) opacity *= getComputedStyle(each).opacity;
    const light = colour => [0.2126, 0.7152, 0.0722].reduce(
        (sum, weight, i) => sum + weight * ((colour[i] / 255 + 0.055) / 1.055) ** 2.4, 0.05);
    const ratio = light(back) / light(back.map((value, i) => value + opacity * (text[i] - value)));
    return Math.max(ratio, 1 / ratio);
}"""  # noqa: E501


def test_each_press_of_back_goes_to_the_page_before(visit, url):
    visitor = visit(f"{url}/data")
    visitor.go("Train")
    visitor.go("Evaluate")
    visitor.tab("Mistakes")
    visitor.tab("Calibration")
    assert "calibration" in visitor.page.url
    for title in ("Train", "Data"):
        visitor.page.go_back()
        expect(visitor.main.locator("h1")).to_have_text(title)
        visitor.settle()
    visitor.page.go_back()
    assert visitor.page.url == "about:blank"


def test_the_menu_on_a_phone_closes_after_a_pick(visit, url):
    visitor = visit(f"{url}/data", size=PHONE, touch=True)
    visitor.page.get_by_test_id("stExpandSidebarButton").tap()
    visitor.page.get_by_test_id("stSidebarNavLink").filter(has_text="Train").tap()
    expect(visitor.main.locator("h1")).to_have_text("Train")
    expect(visitor.page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")


def test_on_a_phone_no_toolbar_covers_the_tabs_above_a_table(visit, url):
    visitor = visit(f"{url}/data?tabs=rows", size=PHONE, touch=True)
    toolbar = visitor.main.get_by_test_id("stDataFrame").get_by_test_id("stElementToolbar")
    expect(toolbar).to_be_attached(timeout=20_000)
    expect(toolbar).to_have_css("display", "none")


@pytest.mark.parametrize("dark", [False, True])
def test_captions_stand_out_enough(visit, url, dark):
    captions = visit(f"{url}/data", dark=dark).main.get_by_test_id("stCaptionContainer")
    assert min(each.evaluate(CONTRAST) for each in captions.locator("p").all()) >= 4.5
