"""Make the docs' pictures from the sample video and from drawn scenes. Needs Chromium.

python tools/make_pictures.py docs
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright

import skimreel
from skimreel.media.probe import probe
from skimreel.media.stills import read_stills

SAMPLE = Path(skimreel.__file__).with_name("sample.mp4")
METHODS = ("deep-shallow", "gaze", "multiview", "rbd", "itti", "spectral", "frequency")
SIZE, CELL = (400, 225), (176, 99)


def balloon(picture, x, y, radius, colour):
    pen = ImageDraw.Draw(picture)
    pen.polygon(
        [
            (x - radius * 0.7, y + radius * 0.7),
            (x + radius * 0.7, y + radius * 0.7),
            (x, y + radius * 1.5),
        ],
        colour,
    )
    pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)
    pen.ellipse((x - radius / 3, y - radius, x + radius / 3, y + radius), "ivory")
    pen.rectangle((x - radius / 5, y + radius * 1.5, x + radius / 5, y + radius * 1.8), "#5b3a1e")
    return picture


def scenes():
    noise = Image.fromarray(np.random.default_rng(2).normal(0, 1, (7, 9)).astype(np.float32))
    clouds = np.asarray(noise.resize(SIZE, Image.Resampling.BICUBIC)).clip(0)[..., None]
    blue = np.linspace((70, 125, 205), (175, 205, 235), SIZE[1])[:, None]
    sky = Image.fromarray((blue + 28 * clouds).clip(0, 255).astype(np.uint8))
    yield from map(Image.fromarray, read_stills(probe(SAMPLE), (8, 16), SIZE))
    yield balloon(sky.copy(), 360, 38, 27, "crimson")
    yield balloon(balloon(sky.copy(), 90, 110, 42, "darkorange"), 310, 80, 30, "seagreen")
    yield sky


def gallery(path):
    rows, (width, height) = list(scenes()), np.add(CELL, 4).tolist()
    sheet = Image.new("RGB", (width * (len(METHODS) + 1), 24 + height * len(rows)), "white")
    for column, name in enumerate(("picture", *METHODS)):
        ImageDraw.Draw(sheet).text(
            (column * width + 2, 3), name, "black", ImageFont.load_default(15)
        )
        for row, picture in enumerate(rows):
            if column:
                picture = Image.fromarray(
                    255 * skimreel.saliency_map(np.asarray(picture), method=name)
                )
            sheet.paste(
                picture.convert("RGB").resize(CELL), (column * width + 2, 24 + row * height)
            )
    sheet.save(path, quality=88)


def report(path):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page_path = Path(folder, "sample.html")
        skimreel.summarize(shutil.copy(SAMPLE, folder), report=page_path, length="12s")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1300, "height": 720})
        page.goto(page_path.as_uri())
        page.evaluate("document.querySelector('video').currentTime = 16")
        page.wait_for_timeout(1500)
        page.screenshot(path=path, quality=85)


if __name__ == "__main__":
    gallery(Path(sys.argv[1], "gallery.jpg"))
    report(Path(sys.argv[1], "report.jpg"))
