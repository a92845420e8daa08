"""Reading a report: in Chromium, or just the data that its explorer is given."""

import base64
import gzip
import json
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


def packed_data(path):
    packed = re.search(r'<script id="packed"[^>]*>(.*?)</script>', path.read_text())[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


@contextmanager
def in_browser(path, width=1200):
    """Fails if a script throws, the page's policy blocks anything, or the network is asked."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": width, "height": 800})
        trouble = []
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))
        visit(page, path.as_uri())
        yield page
        assert not trouble


def visit(page, url):
    """Afresh, as someone does who is sent the link."""
    page.goto("about:blank")
    page.goto(url)
    page.wait_for_selector("#count b", state="attached")
