"""What is known of a video before it is read through."""

import os
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from av.video.frame import VideoFrame

TIMESTAMP_TOLERANCE_SECONDS = 0.002  # Matroska rounds to milliseconds
UNSPECIFIED = 2  # of any colour tag


@dataclass(frozen=True)
class Orientation:
    """The steps, in this order, that turn a stored picture into the displayed one."""

    transpose: bool = False
    flip_horizontally: bool = False
    flip_vertically: bool = False


@dataclass(frozen=True)
class Colour:
    """A picture's colour tags, as the code points of ITU-T H.273."""

    matrix: int
    primaries: int
    transfer: int


@dataclass(frozen=True)
class AudioTrack:
    number: int  # among the audio tracks, from 1
    stream_index: int
    sample_rate: int
    channels: int


@dataclass(frozen=True)
class Video:
    path: Path
    stream_index: int
    frame_rate: Fraction  # nominal: frames may come at other times
    origin_seconds: float = 0  # the file's timestamp of the first picture shown
    header_seconds: float | None = None  # the length that the header claims
    is_header_binding: bool = False  # the length was written down, not estimated
    stored_size: tuple[int, int] = (0, 0)
    pixel_aspect: Fraction = Fraction(1)
    orientation: Orientation = Orientation()
    colour: Colour = Colour(UNSPECIFIED, UNSPECIFIED, UNSPECIFIED)
    audio: AudioTrack | None = None
    subtitle_stream_index: int | None = None
    start_timecode: str | None = None
    is_seekable: bool = True  # only reading it through shows that it is not
    decodes_on_gpu: bool = False

    @property
    def name(self) -> str:
        """The file's name as text, even if its bytes are not."""
        return os.fsencode(self.path.name).decode(errors="replace")

    @property
    def stored_aspect(self) -> float:
        return self.stored_size[0] / self.stored_size[1]

    @property
    def displayed_size(self) -> tuple[int, int]:
        width, height = max(1, round(self.stored_size[0] * self.pixel_aspect)), self.stored_size[1]
        return (height, width) if self.orientation.transpose else (width, height)

    @property
    def aspect(self) -> float:
        width, height = self.displayed_size
        return width / height


@dataclass(frozen=True)
class Picture:
    """A decoded frame, and when it is shown, counted from the first picture."""

    seconds: float
    frame: VideoFrame
