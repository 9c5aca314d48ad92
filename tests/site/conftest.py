"""The built book in a real browser, served from a sub-path, with every outside request blocked."""

import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tools.launcher import JUPYTER_BOOK, ROOT
from tools.serving import serve


@pytest.fixture(scope="session")
def build():
    def run(folder, **settings):
        command = [sys.executable, "-c", JUPYTER_BOOK, "build", ROOT, "-W", "-q", "--path-output", folder]
        environment = os.environ | {"GITHUB_REPOSITORY": ""} | settings
        ran = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
        assert ran.returncode == 0, ran.stderr
        return ran.stderr

    return run


@pytest.fixture(scope="session")
def site(tmp_path_factory, build):
    folder = tmp_path_factory.mktemp("site")
    assert "will not run" not in build(folder)
    with serve(folder, 0) as server:
        yield folder, f"http://127.0.0.1:{server.server_port}/_build/html/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A phone-sized page that records outside requests, failed requests and script errors in `page.faults`."""
    context = browser.new_context(viewport={"width": 390, "height": 800})
    page = context.new_page()
    page.faults = []

    def block(route):
        page.faults.append(f"outside request: {route.request.url}")
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), block)
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("response", lambda response: response.status >= 400 and page.faults.append(response.url))
    yield page
    context.close()
