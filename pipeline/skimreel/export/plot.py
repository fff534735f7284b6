"""A plot of the five curves, with the events and the chosen spans.

It is made of polygons and texts alone. A plotting library would add a fifth to the installation.
"""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from skimreel.export.stills import encoded
from skimreel.export.text import one_line
from skimreel.records import LAYERS, Analysis
from skimreel.times import clock

_COLOURS = ("#d9822b", "#2b8fd9", "#2aa08c", "#9467d6", "#39414f")
_CHOSEN, _EVENT, _GROUND, _INK = "#fbe9b0", "#d6455d", "#f4f5f7", "#20242c"
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP = 1200, 600, 80, 1170, 40
_ROW, _GAP, _FONT = 94, 12, 14
_TICK_SECONDS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600)
_MOST_TICKS = 12
_PNG_SCALE = 2


class _Polygon(NamedTuple):
    points: list[tuple[float, float]]
    colour: str


class _Text(NamedTuple):
    place: tuple[float, float]  # of its baseline
    text: str
    anchor: str = "middle"


def plot_png(analysis: Analysis) -> bytes:
    image = Image.new("RGB", (_PNG_SCALE * _WIDTH, _PNG_SCALE * _HEIGHT), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(_PNG_SCALE * _FONT)
    for mark in _marks(analysis):
        if isinstance(mark, _Polygon):
            pen.polygon([(_PNG_SCALE * x, _PNG_SCALE * y) for x, y in mark.points], mark.colour)
        else:
            (x, y), anchor = mark.place, {"start": "ls", "middle": "ms", "end": "rs"}[mark.anchor]
            pen.text((_PNG_SCALE * x, _PNG_SCALE * y), mark.text, _INK, font, anchor)
    return encoded(image.reduce(_PNG_SCALE), "png")


def plot_svg(analysis: Analysis) -> bytes:
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}")
    root.set("style", f"font: {_FONT}px sans-serif; fill: {_INK}; background: white")
    for mark in _marks(analysis):
        if isinstance(mark, _Polygon):
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in mark.points)
            SubElement(root, "polygon", points=points, fill=mark.colour)
        else:
            x, y = (f"{each:.1f}" for each in mark.place)
            SubElement(root, "text", {"text-anchor": mark.anchor}, x=x, y=y).text = mark.text
    return tostring(root, "unicode").encode()


def _marks(analysis: Analysis) -> Iterator[_Polygon | _Text]:
    duration = analysis.source.duration

    def x_of(seconds: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * seconds / duration

    def band(start: float, end: float, top: float, bottom: float, colour: str) -> _Polygon:
        left, right = x_of(start), x_of(end)
        return _Polygon([(left, top), (right, top), (right, bottom), (left, bottom)], colour)

    title = f"{one_line(analysis.source.name)}   (yellow: the reel; red: events)"
    yield _Text((_LEFT, _TOP - _GAP), title, "start")
    for row, (layer, colour) in enumerate(zip(LAYERS, _COLOURS, strict=True)):
        top = _TOP + row * (_ROW + _GAP)
        middle, bottom = top + (_ROW + _FONT) / 2, top + _ROW
        yield _Text((_LEFT - _GAP, middle), layer, "end")
        yield band(0, duration, top, bottom, _GROUND)
        yield from (band(span.start, span.end, top, bottom, _CHOSEN) for span in analysis.summary)
        if (curve := getattr(analysis.curves, layer)) is None:
            yield _Text((x_of(duration / 2), middle), "no sound")
            continue
        peaks = np.maximum.reduceat(curve, np.arange(0, len(curve), len(curve) // _WIDTH + 1))
        outline = zip(np.linspace(_LEFT, _RIGHT, len(peaks)), bottom - _ROW * peaks, strict=True)
        yield _Polygon([(_LEFT, bottom), *outline, (_RIGHT, bottom)], colour)
    yield from (band(e.start, e.end, top, top + _GAP / 2, _EVENT) for e in analysis.events)
    step = next(step for step in _TICK_SECONDS if duration / step <= _MOST_TICKS)
    for seconds in range(0, int(duration) + 1, step):
        yield band(seconds, seconds + duration / _WIDTH, bottom, bottom + 5, _INK)
        yield _Text((x_of(seconds), bottom + 8 + _FONT), clock(seconds))
