"""Work outlasts a reload, in its own tab only."""

import re
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.probe import serve_with_probe
from tests.browser.test_live_picture import Picture

ENDLESS = "solver=sgd&batch_size=8&epochs=100000&tolerance=0&penalty=0&layers=8"
# Notes all text that is ever on the page, from before its first script.
RECORD_TEXT = """window.seen = new Set();
new MutationObserver(() => seen.add(document.body?.textContent)).observe(
    document, {subtree: true, childList: true, characterData: true})"""
COLLECT_OFTEN = """import gc, threading, time
def collect():
    while True: time.sleep(2); gc.collect()
threading.Thread(target=collect, daemon=True).start()"""
REFUSE_STORAGE = """Object.defineProperty(window, "sessionStorage", {
    get() { throw new DOMException("Access is denied", "SecurityError") }})"""


def key_of(visitor):
    return visitor.page.evaluate("sessionStorage.getItem('banknote-lab')")


def forget(visitor):
    visitor.main.get_by_role("button", name="Forget my data").click()
    visitor.page.get_by_role("button", name="Forget it all now").click()
    visitor.sees("Your files and runs are forgotten")


def upload_loans(visitor, loans_file):
    visitor.press("Your file")
    visitor.upload(loans_file)
    visitor.sees("loans.csv, 600 rows · Run 2", 60)
    return visitor


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_files_and_runs_come_back_without_a_flash_and_only_in_their_tab(
    with_loans, loans_file, visit
):
    visitor = with_loans
    visitor.go("Classify")
    visitor.tab("A whole file")
    visitor.upload(loans_file)
    expect(visitor.button("Download the results")).to_be_visible(timeout=60_000)
    visitor.settle()
    before = visitor.text()

    visitor.page.add_init_script(RECORD_TEXT)
    visitor.reload()
    expect(visitor.button("Download the results")).to_be_visible()
    expect(visitor.main).to_have_text(before, use_inner_text=True)
    seen = visitor.page.evaluate("[...seen].join()")
    assert "loans.csv" in seen
    assert not re.search("Banknotes|not here|no longer here|No table", seen)

    key = key_of(visitor)
    assert len(key) >= 32
    assert urlsplit(visitor.page.url).query == "v=2&data=upload"
    assert key not in str(visitor.context.cookies())
    visitor.page = visitor.context.new_page()  # Even the same browser, with the same cookies.
    visitor.open(address := visitor.context.pages[0].url)
    for other in (visitor.page, visit(address).page):
        expect(other.get_by_test_id("stMain")).to_contain_text("which is not here")
        assert "loans" not in other.content()


def test_a_training_goes_on_through_a_reload_and_a_stopped_run_stays(visit, url):
    visitor = visit(f"{url}/train?{ENDLESS}")
    visitor.button("Train").click()

    def epoch():
        visitor.sees(re.compile(r"Epoch \d"))
        return int(re.search(r"Epoch ([\d,]+)", visitor.text())[1].replace(",", ""))

    reached = epoch()
    visitor.page.reload()
    eventually(lambda: epoch() > reached)
    visitor.button("Stop").click()
    visitor.sees("Stopped at epoch")
    stopped = re.search(r"Stopped at epoch [\d,]+", visitor.text())[0]
    address = visitor.page.url
    visitor.page.goto("about:blank")  # As when a phone discards the page.
    visitor.page.go_back()
    visitor.sees(stopped)
    assert visitor.page.url == address


def test_forgetting_in_the_middle_of_a_training_leaves_nothing_of_it(with_loans):
    visitor = with_loans
    visitor.go("Train")
    visitor.choose("Solver", "gradient descent")
    visitor.unfold("More settings")
    for label, text in (("Batch size", "8"), ("Tolerance", "0"), ("Epochs", "100000")):
        visitor.type(label, text)
    visitor.button("Train").dblclick()
    visitor.sees(re.compile(r"Epoch \d"))
    forget(visitor)
    visitor.sees("Banknotes, 1,372 rows · Run 1")
    visitor.go("Compare")
    expect(visitor.button("Stop")).to_have_count(0)
    assert "loans" not in visitor.text()


def test_the_sandbox_a_search_and_a_loaded_model_come_back(visit, url, loans_run, tmp_path):
    visitor = visit(f"{url}/inside?data=moons&rows=100&layers=3&solver=adam&epochs=40&penalty=0")
    picture = Picture(visitor)
    picture.go_to(12)
    picture.choose("Learning rate", "0.1")  # A change on the way, which no address holds.
    visitor.reload()
    picture.sees("Epoch 12")
    visitor.click(visitor.main.get_by_role("button", name="Share"))
    expect(visitor.page.get_by_test_id("stPopoverBody")).to_contain_text("changes made on the way")
    visitor.page.keyboard.press("Escape")

    visitor.go("Compare")
    visitor.tab("Find good settings")
    visitor.button("Start the search").click()
    visitor.sees("Best", 120)
    visitor.reload()
    expect(visitor.button("Search again")).to_be_visible()

    loans_run.model.save(tmp_path / "model.json")
    visitor.go("Classify")
    visitor.tab("Model file")
    visitor.upload(tmp_path / "model.json")
    visitor.sees("A model from a file")
    visitor.reload()
    visitor.sees("A model from a file")


def test_a_link_opens_in_a_tab_that_has_work_and_the_work_is_kept(with_loans, url):
    visitor = with_loans
    visitor.open(f"{url}/evaluate?v=2&data=moons")
    visitor.sees("Moons, 600 rows · Run 1")
    visitor.reload()
    visitor.sees("Moons, 600 rows · Run 1")
    visitor.open(f"{url}/evaluate?v=2&data=xor")
    visitor.sees("Your earlier work on loans.csv is still kept")
    visitor.button("Back to my work").click()
    visitor.sees("loans.csv, 600 rows · Run 2")


def test_a_duplicated_tab_takes_the_work_and_the_first_says_so(with_loans):
    first = with_loans.page
    with first.expect_popup() as opened:
        first.evaluate("open(location.href)")  # This copies sessionStorage, as duplicating does.
    second = opened.value.get_by_test_id("stMain")
    expect(second).to_contain_text("loans.csv, 600 rows", timeout=60_000)
    with_loans.sees("Your work has moved to another tab")
    with_loans.button("Bring it back here").click()
    with_loans.sees("loans.csv, 600 rows")
    second.get_by_role("button", name="Start afresh in this tab").click()
    expect(second).to_contain_text("Banknotes, 1,372 rows", timeout=60_000)
    with_loans.go("Train")
    with_loans.sees("loans.csv, 600 rows")


@pytest.mark.parametrize("streamlit_waits", ["3600", "0"])
def test_work_outlasts_a_dropped_connection(visit, loans_file, streamlit_waits):
    environment = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": streamlit_waits}
    with serve_with_probe(environment=environment) as probe:
        visitor, sockets = visit(), []
        visitor.page.route_web_socket(
            re.compile("stream"), lambda page: sockets.append((page, page.connect_to_server()))
        )
        visitor.open(f"{probe.server.url}/data")
        upload_loans(visitor, loans_file)
        for end in sockets.pop():
            end.close()
        visitor.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        eventually(lambda: visitor.page.evaluate("1") and sockets)
        visitor.link("Evaluate").click()
        visitor.sees(re.compile(r"loans\.csv, 600 rows · Run 2"))
        visitor.settle()
        visitor.go("Evaluate")
        visitor.sees("of 120 right")
        assert probe.read()["kept"] == 1


def test_forgetting_frees_the_memory_and_expiry_is_told(visit, loans_file):
    brief = "from banknote_lab.hosting import limits; limits.KEPT_MINUTES = 0.25"
    with serve_with_probe(brief) as probe:
        visitor = visit(f"{probe.server.url}/data")
        at_first = probe.read()
        upload_loans(visitor, loans_file).reload()
        visitor.go("Evaluate")
        assert probe.read()["uploads"] == 1
        forget(visitor)
        assert probe.read() == at_first

        visitor.go("Data")
        upload_loans(visitor, loans_file)
        visitor.page.goto("about:blank")
        eventually(lambda: probe.read()["sessions"] == probe.read()["uploads"] == 0)
        visitor.page.go_back()
        visitor.sees("Your earlier work is no longer here. It is kept for 0.25 minutes")


def test_a_replaced_upload_is_let_go(visit, loans_file, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("\n".join(loans_file.read_text().splitlines()[:301]))
    with serve_with_probe(COLLECT_OFTEN) as probe:
        visitor = upload_loans(visit(f"{probe.server.url}/data"), loans_file)
        visitor.upload(other)
        visitor.sees("other.csv, 300 rows · Run 3", 60)
        visitor.go("Train")
        visitor.go("Evaluate")
        eventually(lambda: probe.read()["uploads"] == 1)


def test_a_browser_that_refuses_storage_still_gets_the_app(visit, url):
    visitor = visit()
    visitor.page.add_init_script(REFUSE_STORAGE)
    visitor.open(f"{url}/evaluate?data=moons")
    visitor.go("Train")
    visitor.reload()
    visitor.sees("Moons, 600 rows · Run 1")
