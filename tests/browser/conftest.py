import os
import re
import shutil

import pytest

from benchmarks import driver


def require(program, found):
    if not found:
        if os.environ.get("CI"):
            pytest.fail(f"CI must have {program} on PATH")
        pytest.skip(f"{program} is not on PATH")
    return found


@pytest.fixture(scope="session")
def browser():
    require("chromium", driver.CHROMIUM)
    with driver.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def nginx():
    return require("nginx", shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"))


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "log"


@pytest.fixture(scope="session")
def url(browser, server_log):
    with server_log.open("wb") as log, driver.serve(log=log) as server:
        yield server.url


@pytest.fixture
def visit(browser, server_log):
    """Opens a browser of its own. Nothing may crash, or be fetched from another host."""
    visitors, elsewhere = [], []
    server_log.touch()
    logged = server_log.stat().st_size

    def keep_local(route):
        elsewhere.append(route.request.url)
        route.abort()

    def open_visitor(address=None, **options):
        visitor = driver.Visitor(browser, **options)
        visitors.append(visitor)
        visitor.context.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), keep_local)
        if address:
            visitor.open(address)
        return visitor

    yield open_visitor
    crashes = sum(visitor.page.get_by_test_id("stException").count() for visitor in visitors)
    for visitor in visitors:
        visitor.context.close()
    assert b"Traceback" not in server_log.read_bytes()[logged:], server_log.read_text()
    assert (crashes, elsewhere) == (0, [])


@pytest.fixture
def with_loans(visit, url, loans_file):
    visitor = visit(f"{url}/data")
    visitor.press("Your file")
    visitor.upload(loans_file)
    visitor.sees("loans.csv, 600 rows · Run 2")
    return visitor


@pytest.fixture(params=["banknotes", "loans"])
def on_either_table(request, visit, url):
    """A visitor, and the run that they have on show."""
    if request.param == "loans":
        return request.getfixturevalue("with_loans"), request.getfixturevalue("loans_run")
    return visit(url), request.getfixturevalue("recommended")
