"""Photograph the signature figure at each setting of its switch, for the README: `python -m tools.signature`."""

import io
import shutil

from PIL import Image
from playwright.sync_api import sync_playwright

from attncourse.figures.live import live
from tools.launcher import ROOT

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 740, "height": 410}, device_scale_factor=1.5)
        page.set_content(f'<body style="font-family:sans-serif;color:#222">{live("signature")}')
        frames = []
        for choice in page.get_by_role("radio").all():
            choice.check()
            frames.append(Image.open(io.BytesIO(page.screenshot())))
    frames[0].save(ROOT / "book/signature.png", save_all=True, append_images=frames[1:], duration=[2500, 2500, 4000])
