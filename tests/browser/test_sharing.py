import gzip
import re
import shutil
import subprocess
import sys
import zipfile
from http.client import HTTPConnection
from urllib.parse import parse_qsl, urlsplit

import psutil

from benchmarks.driver import APP, ROOT, STREAMLIT, free_port, serve, wait_for_port

NOTE = {"variance": "0.4", "skewness": "1.25", "kurtosis": "-0.5", "entropy": "-0.44699"}


def shared_link(visitor):
    visitor.click(visitor.main.get_by_test_id("stPopoverButton").filter(has_text="Share"))
    link = visitor.page.get_by_test_id("stPopoverBody").locator("code").inner_text()
    visitor.page.get_by_role("button", name="Copy the link").click()
    visitor.context.grant_permissions(["clipboard-read"])
    assert visitor.page.evaluate("navigator.clipboard.readText()") == link
    visitor.page.keyboard.press("Escape")
    visitor.settle()
    return link


def test_a_link_restores_everything_on_a_fresh_server(visit, url):
    first = visit(f"{url}/train")
    first.choose("Solver", "Adam")
    first.type("Hidden layers", "5, 3")
    first.press("Train")
    curves = first.traces()
    first.go("Evaluate")
    first.click(first.main.get_by_role("button", name="Set a goal"))
    cost = first.page.get_by_label("Or say how many false alarms a missed forgery costs")
    cost.fill("3")
    cost.press("Enter")
    first.settle()
    first.page.keyboard.press("Escape")
    first.go("Compare")
    first.tab("Sweep a setting")
    first.press("Penalty")
    first.sees("Current run")
    first.go("Classify")
    verdict, link = first.classify(**NOTE), shared_link(first)
    assert parse_qsl(urlsplit(link).query) == parse_qsl(urlsplit(first.page.url).query)

    with serve() as fresh:
        second = visit(link.replace(url, fresh.url))
        assert second.page.locator("#verdict").inner_text() == verdict
        assert "25.00%" in verdict
        second.go("Train")
        assert second.traces() == curves
        second.reload()
        second.go("Compare")
        second.sees("Penalty 100")


def test_a_faulty_link_says_what_it_could_not_use(visit, url):
    visitor = visit(f"{url}/train?epochs=-4&activation=![x](planted)")
    visitor.sees("Epochs cannot be -4")
    visitor.sees("Activation cannot be ![x](planted)")


def test_a_link_opens_with_the_overlaid_runs_and_the_one_that_diverged(visit, url):
    first = visit(f"{url}/train?solver=sgd&scaling=none&penalty=0&epochs=40&layers=4")
    for rate in ("0.001", "1000"):
        first.type("Learning rate", rate)
        first.press("Train")
    first.go("Compare")
    first.sees("Diverged")
    second = visit(shared_link(first))
    second.sees("Diverged")
    second.sees("Run 2:")
    assert len(first.traces()) == 3
    assert second.traces() == first.traces()


def test_an_upload_stays_out_of_links(with_loans):
    with_loans.go("Classify")
    with_loans.press("Classify")
    assert urlsplit(with_loans.page.url).query == "v=2&data=upload"
    with_loans.click(with_loans.main.get_by_test_id("stPopoverButton").filter(has_text="Share"))
    offer = with_loans.page.get_by_test_id("stPopoverBody").inner_text()
    assert all(words in offer for words in ("never go into a link", "Download the model", "reveal"))


def test_the_documented_nginx_configuration_works(visit, nginx, loans_file, tmp_path):
    port, large = free_port(), tmp_path / "large.csv"
    header, *rows = loans_file.read_text().splitlines()
    large.write_text("\n".join([header, *rows * 80]))  # Over nginx's default limit of 1 MB.
    with serve([*APP, "--server.baseUrlPath", "banknotes"]) as server:
        site = (ROOT / "docs" / "nginx.conf").read_text().replace("8501", str(server.port))
        site = site.replace("listen 80", f"listen 127.0.0.1:{port}")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; pid pid; events {{}} http {{ access_log off; {folders}\n{site} }}"
        )
        proxy = subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        try:
            wait_for_port(port, proxy)
            public = f"http://127.0.0.1:{port}/banknotes"
            visitor = visit(f"{public}/classify")
            verdict, link = visitor.classify(**NOTE), shared_link(visitor)
            assert link.startswith(f"{public}/classify?v=2&")
            assert visit(link).page.locator("#verdict").inner_text() == verdict

            script = visitor.page.evaluate("document.querySelector('script[src]').src")
            connection = HTTPConnection("127.0.0.1", port)
            connection.request("GET", urlsplit(script).path, headers={"Accept-Encoding": "gzip"})
            body = connection.getresponse().read()
            assert len(body) < len(gzip.decompress(body)) / 2

            visitor.go("Data")
            visitor.press("Your file")
            visitor.upload(large)
            visitor.sees("large.csv, 48,000 rows", 60)
            visitor.page.reload()
            visitor.sees("large.csv, 48,000 rows", 60)
        finally:
            proxy.terminate()
            proxy.wait()


def test_a_read_only_checkout_serves_a_cold_deep_link_on_loopback(visit, tmp_path):
    for name in ("banknote_lab", "nn", "pages", "data", ".streamlit"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "streamlit_app.py", tmp_path)
    files = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    # Root ignores permissions, so the test watches for writes in place of forbidding them.
    environment = {"PYTHONDONTWRITEBYTECODE": "1"}
    with serve([*STREAMLIT, "streamlit_app.py"], environment, tmp_path) as server:
        visit(f"{server.url}/evaluate?data=moons").sees("Moons, 600 rows · Run 1")
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == files


def test_the_wheel_starts_the_app_from_any_folder(visit, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    (tmp_path / "site" / "banknote_lab" / "app" / "pages" / "home.py").write_text(
        "import streamlit as st\nfrom banknote_lab.ui import shell\n"
        "shell.enter_page()\nst.text(shell.__file__)"
    )
    environment = {"PYTHONPATH": str(tmp_path / "site")}
    with serve([sys.executable, "-m", "banknote_lab"], environment, tmp_path) as server:
        visitor = visit(f"{server.url}/evaluate")
        visitor.sees("275 of 275 right")
        visitor.go("Home")
        visitor.sees(re.compile(r"site/banknote_lab/ui/shell\.py"))
        listening = psutil.Process(server.process.pid).net_connections()
        assert {socket.laddr.ip for socket in listening} == {"127.0.0.1"}
