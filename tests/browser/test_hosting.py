import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.driver import APP, Visitor, serve

HOSTING = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text(encoding="utf-8")
# The lowest contrast of any caption, whose opacity blends it into what lies behind.
CONTRAST = """() => {
    const colour = text => text.match(/[\\d.]+/g).map(Number);
    const light = rgb => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * (
        rgb[i] <= 10 ? rgb[i] / 3294.6 : ((rgb[i] / 255 + 0.055) / 1.055) ** 2.4), 0.05);
    const captions = [...document.querySelectorAll('[data-testid=stCaptionContainer] p')];
    return Math.min(...captions.map(caption => {
        const text = colour(getComputedStyle(caption).color);
        let share = text[3] ?? 1, behind;
        for (let box = caption; !behind; box = box.parentElement) {
            const style = getComputedStyle(box), background = colour(style.backgroundColor);
            share *= style.opacity;
            if ((background[3] ?? 1) === 1) behind = background;
        }
        const ratio = light(behind.map((b, i) => b + share * (text[i] - b))) / light(behind);
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.fixture
def embed(browser, tmp_path):
    """Opens an address in an iframe. To a browser, localhost is another site than 127.0.0.1."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as parent:
        threading.Thread(target=parent.serve_forever).start()
        page = Visitor(browser).page

        def open_frame(address):
            frame = f'<iframe src="{address}" width="1200" height="800"></iframe>'
            (tmp_path / "index.html").write_text(frame)
            page.goto(f"http://localhost:{parent.server_port}/")
            return page, page.frame_locator("iframe").get_by_test_id("stMain")

        yield open_frame
        page.context.close()
        parent.shutdown()


def upload(page, main, path):
    main.get_by_text("Your file", exact=True).click(timeout=60_000)
    with page.expect_response(re.compile("upload_file"), timeout=60_000) as answer:
        main.locator("input[type=file]").first.set_input_files(path)
    return answer.value


def test_the_documented_options_allow_uploads_inside_another_site(embed, loans_file):
    options = " ".join(re.findall(r"--server\.xsrf\w+ \w+", HOSTING)).split()
    with serve([*APP, *options]) as server:
        page, main = embed(f"{server.url}/data")
        answer = upload(page, main, loans_file)
        expect(main).to_contain_text("loans.csv, 600 rows", timeout=60_000)
        # The protection is still on: the same address takes no file without the token.
        file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"1,2"}
        assert page.request.put(answer.url, multipart={"file": file}).status == 403


def test_without_them_another_site_cannot_upload(embed, url, loans_file):
    assert upload(*embed(f"{url}/data"), loans_file).status == 403


@pytest.mark.parametrize("dark", [False, True])
def test_captions_are_easy_to_read(visit, url, dark):
    visitor = visit(f"{url}/evaluate", dark=dark)
    visitor.main.get_by_test_id("stCaptionContainer").first.wait_for()
    assert 4.5 <= visitor.page.evaluate(CONTRAST) <= 21
