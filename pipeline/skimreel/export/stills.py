"""Key frames, as single pictures or on one contact sheet."""

import io
import math
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from skimreel.export.framing import Framing
from skimreel.media.stills import read_stills
from skimreel.media.video import Video
from skimreel.outputs import Series
from skimreel.records import Analysis, Event, Keyframe
from skimreel.scaling import fitted_size
from skimreel.times import clock

_JPEG_QUALITY = 92
_TILE_SIDE = 400
_GAP = 8
_CAPTION_HEIGHT = 26


def write_keyframes(
    folder: Path, series: Series, analysis: Analysis, video: Video, framing: Framing | None
) -> None:
    size = framing.size if framing else video.displayed_size
    for keyframe, picture in pictures(video, analysis.keyframes, size, framing):
        (folder / series.name(keyframe.time)).write_bytes(encoded(picture, "jpeg"))


def write_sheet(path: Path, analysis: Analysis, video: Video, framing: Framing | None) -> None:
    width, height = size = fitted_size(
        framing.size if framing else video.displayed_size, _TILE_SIDE
    )
    count = max(len(analysis.keyframes), 1)
    columns = min(math.ceil(math.sqrt(count * 1.3 * height / width)), count)
    across, down = width + _GAP, height + _CAPTION_HEIGHT + _GAP
    sheet = Image.new(
        "RGB", (columns * across + _GAP, math.ceil(count / columns) * down + _GAP), "#16181d"
    )
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for place, (keyframe, picture) in enumerate(pictures(video, analysis.keyframes, size, framing)):
        left, top = _GAP + place % columns * across, _GAP + place // columns * down
        sheet.paste(picture, (left, top))
        event = event_at(analysis, keyframe.time)
        caption = f"{clock(keyframe.time)}  {event.title if event else ''}"
        while pen.textlength(caption, font) > width:
            caption = caption[:-1]
        pen.text((left, top + height + 5), caption, "#e6e8ec", font)
    path.write_bytes(encoded(sheet, "png" if path.suffix.lower() == ".png" else "jpeg"))


def pictures(
    video: Video, keyframes: list[Keyframe], size: tuple[int, int], framing: Framing | None = None
) -> Iterator[tuple[Keyframe, Image.Image]]:
    ordered = sorted(keyframes, key=lambda keyframe: keyframe.time)
    times = [keyframe.time for keyframe in ordered]
    stills = read_stills(video, times, video.displayed_size if framing else size)
    for keyframe, picture in zip(ordered, map(Image.fromarray, stills), strict=True):
        yield (
            keyframe,
            picture.crop(framing.box_at(keyframe.time)).resize(size) if framing else picture,
        )


def encoded(picture: Image.Image, image_format: str, quality: int = _JPEG_QUALITY) -> bytes:
    """In memory, because Pillow's own writing of files overlooks a disk that fills up."""
    buffer = io.BytesIO()
    picture.save(buffer, image_format, quality=quality)
    return buffer.getvalue()


def event_at(analysis: Analysis, seconds: float) -> Event | None:
    return next((event for event in analysis.events if event.start <= seconds < event.end), None)
