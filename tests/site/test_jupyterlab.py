import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.extra


def test_a_chapter_runs_and_its_control_and_its_figure_move(page, lab):
    _, port, token = lab
    page.set_viewport_size({"width": 1200, "height": 12000})  # JupyterLab draws only the cells in view
    page.goto(f"http://127.0.0.1:{port}/lab/tree/03-context-vectors.ipynb?token={token}")
    expect(page.get_by_text("A still. Run this cell")).to_be_visible(timeout=90_000)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=90_000)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu [data-command='runmenu:run-all']").click()
    expect(page.get_by_label("across")).to_be_visible(timeout=90_000)
    page.get_by_label("across").fill("-2")
    expect(page.locator(".view")).to_contain_text("(−2.00, 1.00)")
    likeliest = page.locator(".widget-html table").last.locator("tbody tr").first
    expect(likeliest).to_contain_text("(lights)")
    readout = page.locator(".widget-readout").nth(1)
    readout.fill("6")
    readout.press("Enter")
    expect(likeliest).to_contain_text("(shut)", timeout=30_000)
