import re
import shutil
import subprocess
import tarfile
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from playwright.sync_api import expect

from tools.launcher import ROOT

pytestmark = pytest.mark.extra
PAGES = [
    path.relative_to(ROOT).with_suffix(".html").as_posix()
    for path in sorted([*ROOT.glob("book/*.md"), *ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("notebooks/exe*/*.ipynb")])
]
SERIOUS = """axe.run({resultTypes: ["violations"]}).then(found => found.violations
    .filter(fault => ["serious", "critical"].includes(fault.impact))
    .map(fault => `${fault.id}: ${fault.nodes.length} such as ${fault.nodes[0].html.slice(0, 200)}`))"""
UNMARKED_HINDI = """[...document.querySelectorAll("article *:not(script)")].filter(node => !node.closest("[lang=hi]")
    && [...node.childNodes].some(child => child.nodeType == 3 && /[\\u0900-\\u097f]/.test(child.data))).length"""


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    subprocess.run([shutil.which("npm"), "pack", "axe-core@4.14.1"], cwd=folder, check=True, capture_output=True)
    with tarfile.open(next(folder.iterdir())) as archive:
        return archive.extractfile("package/axe.min.js").read().decode()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_light_and_accessible(site, page, axe, name):
    folder, address = site
    page.goto(address + name, wait_until="networkidle")
    assert page.faults == []
    assert page.locator(".math:not(:has(.katex)), .katex-error").count() == 0
    assert "$" not in " ".join(page.locator("article p").all_text_contents())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(
        "[...document.querySelectorAll('article img')].every(i => i.naturalWidth && i.alt.length > 40)"
    )
    for link in page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)"):
        assert not link.startswith(address) or (folder / unquote(urlsplit(link).path)[1:]).exists(), link
        assert not re.search("github.com|colab|mybinder", urlsplit(link).netloc)
    assert page.evaluate(UNMARKED_HINDI) == 0
    sizes = page.evaluate("performance.getEntries().map(entry => entry.decodedBodySize ?? 0)")
    assert 1e5 < sum(sizes) < 1.5e6
    page.evaluate(axe)
    for theme in ("light", "dark"):
        page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        page.add_style_tag(content="* { transition: none !important }")
        assert page.evaluate(SERIOUS) == [], theme
    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("name", [name for name in PAGES if re.match(r"notebooks/\d", name)])
def test_a_chapter_prints_with_nothing_clipped(site, page, name):
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    page.goto(site[1] + name)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    parts = page.locator("article :is(pre, table, img, .katex-display, .live-figure)")
    clipped = "nodes => nodes.filter(n => n.scrollWidth > n.clientWidth + 2 || n.getBoundingClientRect().right > 702)"
    assert parts.count() and parts.evaluate_all(clipped + ".map(n => n.textContent.slice(0, 80))") == []


def test_with_an_address_and_no_runtime_the_book_builds_and_points_onward(site, page, build):
    folder = site[0] / "other"
    said = build(folder, GITHUB_REPOSITORY="owner/name", GITHUB_SHA="abc123", ATTNCOURSE_RUNTIME="off")
    assert "Python will not run in the pages" in said
    page.goto(site[1] + "../../other/_build/html/notebooks/exercises/04-bahdanau.html", wait_until="networkidle")
    expect(page.locator("#in-page")).to_contain_text("attncourse start")
    colab, binder = (page.get_by_role("link", name=f"Open in {it}").get_attribute("href") for it in ("Colab", "Binder"))
    assert "owner/name/abc123" in binder and page.locator("textarea").count() == 0 and page.faults == []
    first = nbformat.read(folder / "_build" / colab.partition("owner/name/blob/")[2], 4).cells[0]
    assert "%pip install" in first.source and "owner/name@abc123" in first.source


def test_maths_and_hindi_fonts_come_from_the_site_and_still_views_show(site, page):
    page.goto(site[1] + "notebooks/03-context-vectors.html", wait_until="networkidle")
    loaded = page.evaluate("[...document.fonts].filter(font => font.status == 'loaded').map(font => font.family)")
    assert {"KaTeX_Main", "Course Devanagari"} <= {family.strip('"') for family in loaded}
    expect(page.get_by_text("Still views")).to_be_visible()


def test_search_finds_a_chapter(site, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(site[1] + "book/welcome.html")
    page.locator(".search-button-field:visible").first.click()
    page.locator("input[type=search]:visible").press_sequentially("induction")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("What do BERT and GPT-2 attend to?")
    assert page.faults == []


def test_the_phone_menu_opens(site, page):
    page.goto(site[1] + "book/welcome.html")
    link = page.get_by_role("link", name="Primer: three tools").filter(visible=True).first
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    expect(link).to_be_in_viewport()


def test_the_browser_checks_can_fail(site, page, axe):
    (site[0] / "broken.html").write_bytes(b"<img src=missing.png><script>nothing()</script>")
    page.goto(site[1] + "../../broken.html", wait_until="networkidle")
    assert any("missing.png" in fault for fault in page.faults) and any("nothing" in fault for fault in page.faults)
    page.evaluate(axe)
    assert any(fault.startswith("image-alt") for fault in page.evaluate(SERIOUS))
