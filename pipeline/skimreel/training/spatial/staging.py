"""Examples made afresh from the labelled pictures.

Photographs have one subject, near the middle. So subjects are also cut out and put anywhere,
several at a time, and some scenes have none.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps, ImageStat

from skimreel.arrays import Floats
from skimreel.training.examples import Columns
from skimreel.training.spatial.backdrops import backdrop, shape, tiled
from skimreel.training.spatial.labelling import OSIE, THINGS

_LEAST_CONTRAST = 45  # levels, between a shape and what it lies on


@dataclass(frozen=True)
class Scene:
    earlier: Image.Image
    picture: Image.Image
    mask: Image.Image
    gaze: Image.Image


class Stage:
    def __init__(self, pictures: Columns, size: tuple[int, int]) -> None:
        self._pictures, self._size = pictures, size
        is_usable = ~pictures["held_out"] & (pictures["source"] <= OSIE)
        is_inside = pictures["mask"][:] > 0.5
        is_clear = ~is_inside[:, 0].any(axis=1) & ~is_inside[:, :, [0, -1]].any(axis=(1, 2))
        is_whole = (pictures["source"] == THINGS) & is_clear & (is_inside.mean(axis=(1, 2)) > 0.06)
        self._photos = np.flatnonzero(is_usable)
        self._subjects = np.flatnonzero(is_usable & (is_whole | pictures["is_outlined"]))

    def framed(self, place: int, rng: np.random.Generator | None, closest: float = 1) -> Scene:
        """A picture through a random frame that holds at least `closest` of each side."""
        layers = self._layers(place)
        if rng is None:
            return Scene(*(layer.resize(self._size) for layer in layers))
        stretch = (self._size[0] / self._size[1] / float(self._pictures["aspect"][place])) ** 0.4
        extent = rng.uniform(closest, 1.1) * np.exp(rng.normal(0, 0.08, 2)) * (stretch, 1 / stretch)
        extent = np.minimum(extent, 1)
        corner = rng.random(2) * (1 - extent)
        layers = [self._cropped(layer, corner, extent) for layer in layers]
        if rng.random() < 0.5:
            layers = [ImageOps.mirror(layer) for layer in layers]
        vividness, brightness = max(rng.uniform(-0.2, 1.6), 0), rng.uniform(0.5, 1.3)
        if rng.random() < 0.5:
            layers[:2] = (
                ImageEnhance.Brightness(ImageEnhance.Color(layer).enhance(vividness)).enhance(
                    brightness
                )
                for layer in layers[:2]
            )
        return Scene(*layers)

    def composed(self, count: int, rng: np.random.Generator) -> Scene:
        """So many subjects on an empty ground. One that moves draws more of the gaze."""
        picture = self._empty_ground(rng)
        if rng.random() < 0.15:
            picture = picture.convert("L").convert("RGB")
        scene = Scene(picture.copy(), picture, *(Image.new("L", self._size) for _ in range(2)))
        for _ in range(count):
            subject, gaze = self._subject(picture, rng)
            scale = min(self._size) * rng.uniform(0.13, 0.7 / count**0.4) / max(subject.size)
            width, height = (max(round(side * scale), 4) for side in subject.size)
            subject, gaze = subject.resize((width, height)), gaze.resize((width, height))
            left, top = (rng.beta(0.7, 0.7, 2) * np.subtract(self._size, subject.size)).astype(int)
            shift = (rng.normal(0, 5, 2) * (rng.random() < 0.4)).astype(int)
            scene.earlier.paste(subject, (left + shift[0], top + shift[1]), subject)
            scene.picture.paste(subject, (left, top), subject)
            scene.mask.paste(255, (left, top), subject)
            weight = (1 if shift.any() else 0.35) * min(50 / max(width, height), 1) ** 2
            scene.gaze.paste(
                gaze.point((np.arange(256) * weight).round().tolist()), (left, top), subject
            )
        return Scene(scene.earlier, picture, scene.mask, scene.gaze.filter(ImageFilter.BoxBlur(7)))

    def _layers(self, place: int) -> list[Image.Image]:
        pictures = self._pictures
        maps = ((pictures[name][place] * 255).astype(np.uint8) for name in ("mask", "gaze"))
        return list(
            map(Image.fromarray, (pictures["earlier"][place], pictures["picture"][place], *maps))
        )

    def _cropped(self, layer: Image.Image, corner: Floats, extent: Floats) -> Image.Image:
        box = tuple((np.r_[corner, corner + extent] * layer.width).tolist())
        return layer.resize(self._size, Image.Resampling.BILINEAR, box)

    def _empty_ground(self, rng: np.random.Generator) -> Image.Image:
        if (draw := rng.random()) < 0.2:
            photo = Image.fromarray(self._pictures["picture"][rng.choice(self._photos)])
            return tiled(photo, self._size, rng)
        for _ in range(20 * (draw < 0.65)):
            place, extent = (
                rng.choice(self._photos),
                rng.uniform(0.25, 0.7) * rng.uniform(0.8, 1.2, 2),
            )
            corner = rng.random(2) * (1 - extent)
            labels = (self._pictures[name][place] for name in ("mask", "gaze"))
            if all(_largest_within(label, corner, extent) < 0.15 for label in labels):
                return self._cropped(
                    Image.fromarray(self._pictures["picture"][place]), corner, extent
                )
        return backdrop(self._size, rng)

    def _subject(
        self, ground: Image.Image, rng: np.random.Generator
    ) -> tuple[Image.Image, Image.Image]:
        if rng.random() < 0.25:
            drawn = shape(rng)
            own, under = (ImageStat.Stat(each).mean[:3] for each in (drawn, ground))
            if np.abs(np.subtract(own, under)).max() > _LEAST_CONTRAST:
                return drawn, ImageOps.invert(Image.radial_gradient("L"))
        place = rng.choice(self._subjects)
        size = round(200 * float(self._pictures["aspect"][place])), 200
        _, picture, mask, gaze = (layer.resize(size) for layer in self._layers(place))
        picture.putalpha(mask)
        box = mask.point([0] * 128 + [255] * 128).getbbox()
        return picture.crop(box), gaze.crop(box)


def _largest_within(label: Floats, corner: Floats, extent: Floats) -> float:
    left, top, right, bottom = (np.r_[corner, corner + extent] * len(label)).astype(int)
    return float(label[top : bottom + 1, left : right + 1].max())
