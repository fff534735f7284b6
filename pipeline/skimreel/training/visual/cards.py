"""Drawn titles, credits, slides and blank screens, which the public sets lack."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from skimreel.errors import SkimreelError
from skimreel.training.visual.corpora import Take

_SIZE = (640, 360)
_LETTERS = list("eeeeetttaaaaoooiiinnnsssrrrhhllddcumfpgwybvkj")
_LAYOUTS = {"title": 0.27, "credits": 0.3, "small print": 0.13, "slide": 0.17, "blank": 0.13}


class Lettering:
    def __init__(self, fonts: Path, rng: np.random.Generator) -> None:
        self._fonts = sorted(fonts.glob("*.[ot]tf"))
        self._rng = rng
        if not self._fonts:
            raise SkimreelError(f"{fonts}: no .ttf or .otf font is here")

    def font(self, size: float) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self._fonts[self._rng.integers(len(self._fonts))], size)

    def words(self, most: int, fewest: int = 1) -> str:
        lengths = self._rng.integers(2, 9, self._rng.integers(fewest, most + 1))
        return " ".join("".join(self._rng.choice(_LETTERS, length)) for length in lengths).title()


def card_takes(
    photos: Iterator[Take], lettering: Lettering, rng: np.random.Generator
) -> Iterator[Take]:
    for take in photos:
        layout = str(rng.choice(list(_LAYOUTS), p=list(_LAYOUTS.values())))
        photo = Image.fromarray(take.frames[0])
        card = _background(layout, photo, rng)
        if layout != "blank":
            if rng.random() < 0.3:
                _paste_inset(card, photo, rng)
            _write(card, layout, lettering, rng)
        concept = layout if layout in ("slide", "blank") else "titles"
        yield Take(take.source_name, np.asarray(card)[None], concept=concept)


def _background(layout: str, photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    draw = rng.random()
    if layout == "slide" and draw < 0.75:
        return Image.new("RGB", _SIZE, tuple(rng.integers(225, 256, 3)))
    if draw < 0.3:
        return Image.new("RGB", _SIZE, tuple(rng.integers(0, 14, 3)))
    if layout in ("title", "credits") and draw > (0.65 if layout == "title" else 0.88):
        return photo.resize(_SIZE).filter(ImageFilter.GaussianBlur(rng.uniform(0, 4) ** 2 / 2))
    rows, columns = np.ogrid[-1 : 1 : _SIZE[1] * 1j, -1 : 1 : _SIZE[0] * 1j]
    distance = np.hypot(rows - rng.normal(0, 0.4), columns - rng.normal(0, 0.4))
    shade = np.exp(-rng.uniform(0, 1.2) * distance**2) + rng.normal(0, 0.03 * draw, _SIZE[::-1])
    pixels = shade[..., None] * rng.uniform(10, 255, 3)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _paste_inset(card: Image.Image, photo: Image.Image, rng: np.random.Generator) -> None:
    size = tuple(rng.integers(50, 190, 2).tolist())
    mask = Image.new("L", size, 255 * int(rng.random() < 0.4))
    ImageDraw.Draw(mask).ellipse((0, 0, *size), 255)
    card.paste(photo.resize(size), (int(rng.integers(0, 520)), int(rng.integers(0, 240))), mask)


def _write(card: Image.Image, layout: str, lettering: Lettering, rng: np.random.Generator) -> None:
    is_light = np.asarray(card).mean() > 150
    ink = tuple(rng.integers(0, 70, 3) if is_light else rng.integers(190, 256, 3))
    pen = ImageDraw.Draw(card)
    case = str.upper if rng.random() < 0.35 else str
    if layout == "title":
        lines = "\n".join(case(lettering.words(3)) for _ in range(rng.integers(1, 4)))
        centre = rng.normal(320, 40), rng.normal(175, 40)
        pen.multiline_text(
            centre, lines, ink, lettering.font(rng.uniform(18, 80)), "mm", 6, "center"
        )
        return
    size = rng.uniform(*{"credits": (8, 22), "small print": (7, 13), "slide": (14, 24)}[layout])
    font, middle, has_columns = lettering.font(size), rng.normal(320, 50), rng.random() < 0.5
    top, bottom = rng.uniform(-60, 150), rng.uniform(220, 480)
    if layout == "slide":
        top = 95
        pen.text((40, 25), lettering.words(4), ink, lettering.font(size * 1.7))
    for y in np.arange(top, bottom, size * rng.uniform(1.15, 2)).tolist():
        if rng.random() < 0.18:
            continue
        if layout == "slide":
            pen.text((50, y), f"• {lettering.words(8, 2).capitalize()}", ink, font)
        elif layout == "small print":
            pen.text((320, y), case(lettering.words(17, 13)), ink, font, "mm")
        elif has_columns:
            pen.text((middle - size, y), case(lettering.words(3)), ink, font, "rm")
            pen.text((middle + size, y), case(lettering.words(3, 2)), ink, font, "lm")
        else:
            pen.text((middle, y), case(lettering.words(3, 2)), ink, font, "mm")
