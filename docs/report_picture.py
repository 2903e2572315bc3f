"""Draws the README's picture of the HTML report. Needs playwright, pillow, and chromium on PATH.

python docs/report_picture.py target/release/reask

The task is tests/bench/orders. The model is scripted, so the figures in the picture measure nothing.
"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests/browser"))
import scene  # noqa: E402

WIDTH, SCALE = 1180, 1.25

with tempfile.TemporaryDirectory() as folder, scene.chromium() as browser:
    report = scene.orders_report(Path(sys.argv[1]), Path(folder), scene.orders())
    page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=SCALE)
    page.goto(report.as_uri())
    charts = page.locator("#errors").bounding_box()
    top = {"x": 0, "y": 0, "width": WIDTH, "height": charts["y"] + charts["height"] + 24}
    picture = Image.open(io.BytesIO(page.screenshot(full_page=True, clip=top)))
    picture.save(DOCS / "report.png", optimize=True)
