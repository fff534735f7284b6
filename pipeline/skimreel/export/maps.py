"""Saliency maps as files: grey pictures, a video with an overlay, or arrays."""

import io
import math
import zipfile
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.lib.format import write_array, write_array_header_1_0
from PIL import Image

from skimreel.arrays import Floats, Pixels
from skimreel.maps.mapper import Mapper
from skimreel.media.probe import scan_length
from skimreel.media.reel.pieces import Piece
from skimreel.media.reel.rendering import Rendering
from skimreel.media.reel.write import write_reel
from skimreel.media.video import Video
from skimreel.progress import Progress
from skimreel.scaling import fitted_size
from skimreel.times import cut_step

_ARRAY_SIDE = 96
_GLOW = (130, 60, 225)  # orange, in Y, U and V
_MOST_OPACITY = 0.65


def grey_png(saliency: Floats, shape: tuple[int, ...]) -> bytes:
    content = io.BytesIO()
    _as_image(saliency, shape).save(content, "png", compress_level=3)
    return content.getvalue()


def write_arrays(path: Path, video: Video, mapper: Mapper, progress: Progress) -> None:
    """Map by map, so that hours of video need no memory."""
    duration, rate = scan_length(video), mapper.networks.tick_rate
    ticks, shape = _ticks(duration, rate), fitted_size(video.displayed_size, _ARRAY_SIDE)[::-1]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("times.npy", "w") as file:
            write_array(file, np.array(ticks) / rate)
        with archive.open("maps.npy", "w", force_zip64=True) as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (len(ticks), *shape)}
            write_array_header_1_0(file, header)
            for tick, saliency in enumerate(mapper.of_video(video, ticks)):
                file.write((np.asarray(_as_image(saliency, shape), "<f4") / 255).tobytes())
                progress("Mapping", tick / rate, duration)


def write_overlay(path: Path, video: Video, mapper: Mapper, progress: Progress) -> None:
    duration, rate, step = scan_length(video), mapper.networks.tick_rate, cut_step(video.frame_rate)
    end = max(round(duration / step), 1) * step
    whole = Piece(video, Fraction(0), end, Fraction(0), step, duration, video.name)
    glow = _Glow(mapper.of_video(video, _ticks(duration, rate)), rate)
    write_reel(path, [whole], [], Rendering(retouch=glow.paint), progress)


class _Glow:
    def __init__(self, maps: Iterable[Floats], rate: float) -> None:
        self._maps: Iterator[tuple[int, Floats]] = enumerate(maps)
        self._rate, self._tick = rate, -1
        self._masks: list[Image.Image] = []

    def paint(self, planes: list[Pixels], seconds: float) -> list[Pixels]:
        while self._tick < round(seconds * self._rate) and (following := next(self._maps, None)):
            self._tick, saliency = following
            self._masks = [_as_image(_MOST_OPACITY * saliency, plane.shape) for plane in planes]
        painted = [Image.fromarray(plane).copy() for plane in planes]
        for plane, level, mask in zip(painted, _GLOW, self._masks, strict=True):
            plane.paste(level, mask=mask)
        return list(map(np.asarray, painted))


def _ticks(duration: float, rate: float) -> range:
    return range(max(math.ceil(duration * rate - 0.01), 1))


def _as_image(saliency: Floats, shape: tuple[int, ...]) -> Image.Image:
    levels = Image.fromarray((saliency * 255 + 0.5).clip(0, 255).astype(np.uint8))
    return levels.resize((shape[1], shape[0]), Image.Resampling.BILINEAR)
