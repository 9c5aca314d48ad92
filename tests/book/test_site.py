"""The built book in a real browser, served from a sub-path, with every outside request blocked."""

import shutil
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tools.launcher import JUPYTER_BOOK, ROOT
from tools.serving import serve

pytestmark = pytest.mark.extra
PAGES = [
    path.relative_to(ROOT).with_suffix(".html").as_posix()
    for path in sorted([*ROOT.glob("book/*.md"), *ROOT.glob("notebooks/*.ipynb")])
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build = [sys.executable, "-c", JUPYTER_BOOK, "build", ROOT, "-W", "-q"]
    subprocess.run([*build, "--path-output", folder], check=True)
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
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.faults = []

    def block(route):
        page.faults.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", block)
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("response", lambda response: response.status >= 400 and page.faults.append(response.url))
    yield page
    page.close()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole(site, page, name):
    folder, address = site
    page.goto(address + name, wait_until="networkidle")
    assert page.faults == []
    assert page.locator(".math:not(:has(.katex)), .katex-error").count() == 0
    assert "$" not in " ".join(page.locator("article p").all_inner_texts())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(
        "[...document.querySelectorAll('article img')].every(i => i.naturalWidth && i.alt.length > 40)"
    )
    for link in page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)"):
        assert not link.startswith(address) or (folder / unquote(urlsplit(link).path)[1:]).exists(), link


def test_maths_and_hindi_fonts_come_from_the_site_and_still_views_show(site, page):
    page.goto(site[1] + "notebooks/03-context-vectors.html", wait_until="networkidle")
    loaded = page.evaluate("[...document.fonts].filter(font => font.status == 'loaded').map(font => font.family)")
    assert {"KaTeX_Main", "Course Devanagari"} <= {family.strip('"') for family in loaded}
    expect(page.get_by_text("Still views")).to_be_visible()


def test_the_phone_menu_opens(site, page):
    page.goto(site[1] + "book/welcome.html")
    link = page.get_by_role("link", name="Primer: three tools").filter(visible=True).first
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    expect(link).to_be_in_viewport()


def test_the_browser_checks_can_fail(site, page):
    (site[0] / "broken.html").write_bytes(b"<img src=missing.png><script>nothing()</script>")
    page.goto(site[1] + "../../broken.html", wait_until="networkidle")
    assert any("missing.png" in fault for fault in page.faults) and any("nothing" in fault for fault in page.faults)
