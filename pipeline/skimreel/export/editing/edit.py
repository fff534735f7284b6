"""The reel in whole frames of a standard rate. Every timeline format is written from this."""

from dataclasses import dataclass
from pathlib import Path

from skimreel.export.editing.timecode import Timecode
from skimreel.export.text import describe, one_line
from skimreel.media.reel.pieces import lay_pieces
from skimreel.media.video import Video
from skimreel.records import Analysis
from skimreel.times import first_frame_from


@dataclass(frozen=True)
class Marker:
    offset: int  # from its clip's start
    frames: int
    name: str


@dataclass(frozen=True)
class Clip:
    source_start: int  # from the source's first picture
    record_start: int
    frames: int
    markers: list[Marker]


@dataclass(frozen=True)
class Edit:
    title: str
    source_name: str
    source_url: str
    source_frames: int
    size: tuple[int, int]
    channels: int
    sample_rate: int
    timecode: Timecode
    clips: list[Clip]

    @property
    def frames(self) -> int:
        return sum(clip.frames for clip in self.clips)


def make_edit(analysis: Analysis, video: Video) -> Edit:
    source = analysis.source
    timecode = Timecode.of_source(video.frame_rate, source.start_timecode)
    rate = timecode.rate
    events = [
        (first_frame_from(e.start, 1 / rate), first_frame_from(e.end, 1 / rate), describe(e))
        for e in analysis.events
    ]
    clips, record_start = [], 0
    for piece in lay_pieces(analysis, video):
        start = round(piece.start * rate)
        end = max(round(piece.end * rate), start + 1)
        markers = [
            Marker(max(first - start, 0), min(last, end) - max(first, start), name)
            for first, last, name in events
            if max(first, start) < min(last, end)
        ]
        clips.append(Clip(start, record_start, end - start, markers))
        record_start += end - start
    return Edit(
        title=one_line(f"{Path(source.name).stem} highlights"),
        source_name=one_line(video.name),
        source_url=video.path.absolute().as_uri(),
        source_frames=max(
            [round(source.duration * rate), *(c.source_start + c.frames for c in clips)]
        ),
        size=video.displayed_size,
        channels=video.audio.channels if video.audio else 0,
        sample_rate=video.audio.sample_rate if video.audio else 48000,
        timecode=timecode,
        clips=clips,
    )
