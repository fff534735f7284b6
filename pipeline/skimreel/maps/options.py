"""The options of `map`."""

from pathlib import Path
from typing import Annotated

from skimreel import plugins
from skimreel.options import Option, Table, Word
from skimreel.settings import DeviceOption, Force, ModelOption

METHODS = "skimreel.maps.methods"
PICTURE_METHOD, VIDEO_METHOD = "deep-shallow", "gaze"

_CHOICES = (
    f"{', '.join(plugins.names_in(METHODS))} (default: {PICTURE_METHOD}; for video, {VIDEO_METHOD})"
)


class MapOptions(Table):
    out: Annotated[Path, Option("outputs", "DIR|FILE", "a folder; for a video, .mp4 or .npz")]
    force: Force = False
    method: Annotated[str | None, Word, Option("analysis", "NAME", _CHOICES)] = None
    model: ModelOption = None
    device: DeviceOption = "auto"
