"""Grading, bars and subtitles: what films do to a picture without changing what it shows."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from skimreel.training.visual.cards import Lettering


def as_in_a_film(
    picture: Image.Image, lettering: Lettering, rng: np.random.Generator
) -> Image.Image:
    width, height = picture.size
    if rng.random() < 0.15:
        picture = picture.filter(ImageFilter.MedianFilter(3))
    if rng.random() < 0.5:
        picture = ImageEnhance.Color(picture).enhance(max(rng.uniform(-0.3, 2), 0))
        tint = np.exp(rng.normal(0, 0.1, 3)) * min(rng.uniform(0.2, 1.6), 1.15)
        picture = Image.fromarray((np.asarray(picture) * tint).clip(0, 255).astype(np.uint8))
    if rng.random() < 0.2:
        x, y = rng.uniform(0.08, 0.14) * np.array([width, height]) * rng.permutation(2)
        inner = picture.resize((round(width - 2 * x), round(height - 2 * y)))
        picture = Image.new("RGB", picture.size)
        picture.paste(inner, (round(x), round(y)))
    if rng.random() < 0.15:
        line, font = lettering.words(7, 2), lettering.font(rng.uniform(6, 10))
        place = width / 2, height * rng.uniform(0.82, 0.94)
        pen = ImageDraw.Draw(picture)
        pen.text(place, line, "white", font, "mm", stroke_width=0.5, stroke_fill="black")
    return picture
