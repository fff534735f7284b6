"""Filling the report's template."""

import base64
import html
import json
import os
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import numpy as np
from PIL import Image

from skimreel.export.stills import encoded, event_at, pictures
from skimreel.maps.networks import Networks
from skimreel.media.video import Video
from skimreel.records import LAYERS, Analysis
from skimreel.scaling import fitted_size

_SCRIPTS = ("edit.js", "timeline.js", "storyboard.js", "main.js")
_MOST_CARDS = 300
_CARD_SIDE = 320
_CARD_QUALITY = 65
_GAZE_COLOUR = (255, 60, 40)


def report_page(analysis: Analysis, video: Video, networks: Networks, folder: Path) -> bytes:
    """The page, for saving in a folder: it finds the video by the way from there."""
    saved = analysis.model_dump(mode="json", exclude={"curves"})
    data = {
        "analysis": saved,
        "curves": {layer: _packed(getattr(analysis.curves, layer)) for layer in LAYERS},
        "cards": _cards(analysis, video, networks),
        "step": float(analysis.source.cut_step),
        "videoUrl": _video_url(video.path, folder),
    }
    page = Template(_asset("page.html")).substitute(
        title=html.escape(analysis.source.name),
        style=_asset("style.css"),
        script="\n".join(map(_asset, _SCRIPTS)),
        # With no "<" in it, no text can close the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return page.encode()


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _packed(curve: list[float] | None) -> str | None:
    """Thousandths in 16 bits take under half the room of their decimals."""
    if curve is None:
        return None
    return base64.b64encode(np.round(np.array(curve) * 1000).astype("<u2").tobytes()).decode()


def _video_url(video: Path, folder: Path) -> str:
    video, folder = video.parent.resolve() / video.name, folder.resolve()
    if video.drive != folder.drive:
        return video.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(video, folder)).as_posix()))


def _cards(analysis: Analysis, video: Video, networks: Networks) -> list[dict[str, Any]]:
    best = sorted(analysis.keyframes, key=lambda keyframe: -keyframe.score)[:_MOST_CARDS]
    cards = []
    for keyframe, picture in pictures(video, best, fitted_size(video.displayed_size, _CARD_SIDE)):
        gaze = networks.gaze_at(np.asarray(picture))
        overlay = Image.new("RGB", gaze.shape[::-1], _GAZE_COLOUR)
        overlay.putalpha(Image.fromarray((220 * gaze / gaze.max()).astype(np.uint8)))
        event = event_at(analysis, keyframe.time)
        cards.append(
            {
                "time": keyframe.time,
                "picture": _data_url(picture, "jpeg"),
                "gaze": _data_url(overlay, "png"),
                "event": analysis.events.index(event) if event else None,
            }
        )
    return cards


def _data_url(picture: Image.Image, image_format: str) -> str:
    content = base64.b64encode(encoded(picture, image_format, _CARD_QUALITY)).decode()
    return f"data:image/{image_format};base64,{content}"
