"""Reading a report: in Chromium, or just the data that its explorer is given."""

import base64
import gzip
import json
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from qforecast_assets.reporting.report import rendering


def packed_data(path):
    packed = re.search(r'<script id="packed"[^>]*>(.*?)</script>', path.read_text())[1]
    data = json.loads(gzip.decompress(base64.b64decode(packed)))
    columns = data["questions"]
    rows = [
        {name: values[i] for name, values in columns.items() if values[i] is not None}
        for i in range(len(columns["id"]))
    ]
    for number, cohort in enumerate(data["cohorts"]):
        cohort["questions"] = [row for row in rows if row["cohort"] == number]
    return data


@contextmanager
def blank_page(*scripts, width=1200):
    """Fails if a script throws, the page's policy blocks anything, or the network is asked."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": width, "height": 800})
        trouble = []
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))
        for name in scripts:
            page.add_script_tag(path=Path(rendering.__file__).parent / f"templates/scripts/{name}.js")
        yield page
        assert not trouble


@contextmanager
def in_browser(path, width=1200):
    with blank_page(width=width) as page:
        visit(page, path.as_uri())
        yield page


def listed_ids(page):
    """Of the whole list, in its order."""
    while page.is_visible("#more"):
        page.click("#more")
    ids = "links => links.map(link => new URLSearchParams(link.hash.slice(1)).get('open'))"
    return page.eval_on_selector_all("#questions tbody .question > a", ids)


def downloaded(page, button):
    """The name and the content of the file that it saves."""
    with page.expect_download() as started:
        button.click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def visit(page, url):
    """Afresh, as someone does who is sent the link."""
    page.goto("about:blank")
    page.goto(url)
    page.wait_for_selector("#count b", state="attached")
