"""The reel's pictures, converted and stamped with the reel's times."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from itertools import chain, pairwise
from typing import cast

import numpy as np
from av.video.frame import PictureType, VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from skimreel.arrays import Pixels
from skimreel.machine import usable_cores
from skimreel.media.convert import Converter, deinterlaced, progressive
from skimreel.media.demux import Demuxer
from skimreel.media.pictures import PictureReader
from skimreel.media.reel.pieces import TIME_BASE, Edge, Piece, forward_runs
from skimreel.media.reel.rendering import Rendering
from skimreel.media.reel.splicing import Splicing
from skimreel.media.video import TIMESTAMP_TOLERANCE_SECONDS, Picture, Video

_Convert = Callable[[VideoFrame, float], VideoFrame]

_KEY_FRAME_SPACING = 250
_CLOSING_FRAMES = 4  # more than the encoder reorders


def reel_frames(
    pieces: list[Piece], rendering: Rendering, splicing: Splicing | None
) -> Generator[VideoFrame, None, None]:
    """The frames of each piece that must be encoded."""
    # At its own size, H.264 decodes in far less time than it encodes, and threads only add work.
    threads = max(usable_cores() // 2, 1) if splicing else 0
    with _CrossFade(rendering.fade_seconds) as fade:
        for run in forward_runs(pieces):
            convert = _converter(run[0].video, rendering)
            with Demuxer(run[0].video) as demuxer:
                reader, keys = PictureReader(demuxer, threads=threads), _KeyFrames()
                for piece in run:
                    for edge in splicing.edges(piece) if splicing else [piece.whole]:
                        if rendering.frame_rate:
                            pictures = _at_each_step(reader, piece)
                        else:
                            pictures = deinterlaced(reader.between(edge.start, edge.end))
                        if piece is pieces[-1] and edge.end == piece.whole.end:
                            pictures = _closed_off(pictures, piece)
                        for frame in keys.marked(
                            _stamped(pictures, piece, edge, convert), piece, edge
                        ):
                            yield fade.over(frame, piece, convert)
                    fade.leave(piece)


def _converter(video: Video, rendering: Rendering) -> _Convert:
    size, retouch = rendering.size_for(video), rendering.retouch
    if not retouch:
        converter = Converter(video, size, "yuv420p", is_shared=bool(rendering.frame_rate))
        return lambda frame, seconds: converter.frame(frame)
    whole, scaler = Converter(video, Rendering().size_for(video), "yuv420p"), VideoReformatter()

    def convert(frame: VideoFrame, seconds: float) -> VideoFrame:
        frame = whole.frame(frame)
        planes = retouch(list(map(_pixels_of, frame.planes)), seconds)
        rows = np.concatenate([plane.ravel() for plane in planes]).reshape(-1, planes[0].shape[1])
        retouched = VideoFrame.from_ndarray(rows, "yuv420p")
        return scaler.reformat(retouched, *size, interpolation="BICUBIC", threads=1)

    return convert


def _pixels_of(plane: VideoPlane) -> Pixels:
    return np.frombuffer(cast(bytes, plane), np.uint8).reshape(-1, plane.line_size)[
        : plane.height, : plane.width
    ]


def _at_each_step(reader: PictureReader, piece: Piece) -> Iterator[Picture]:
    for step in range(round((piece.end - piece.start) / piece.step)):
        seconds = float(piece.start + step * piece.step)
        yield Picture(seconds, progressive(reader.at(seconds + TIMESTAMP_TOLERANCE_SECONDS).frame))


def _closed_off(pictures: Iterator[Picture], piece: Piece) -> Iterator[Picture]:
    """Repeats a picture that is held at the reel's end, or MP4 would end where the hold begins."""
    for picture in pictures:
        yield picture
    for steps in range(_CLOSING_FRAMES, 0, -1):
        seconds = float(piece.end - steps * piece.step)
        if seconds > max(picture.seconds, float(piece.start)) + piece.step / 2:
            yield Picture(seconds, picture.frame)


def _stamped(
    pictures: Iterator[Picture], piece: Piece, edge: Edge, convert: _Convert
) -> Iterator[VideoFrame]:
    ticks = edge.start_ticks
    for picture, following in pairwise(chain(pictures, [None])):
        assert picture
        next_ticks = (
            max(piece.reel_ticks(following.seconds), ticks + 1) if following else edge.end_ticks
        )
        frame = convert(picture.frame, max(picture.seconds, edge.start))
        frame.pts, frame.duration, frame.time_base = ticks, next_ticks - ticks, TIME_BASE
        ticks = next_ticks
        yield frame


class _KeyFrames:
    """One follows each copy and each jump to another shot. A jump within a shot needs none."""

    def __init__(self) -> None:
        self._reached_ticks, self._shot_end, self._count = -1, 0.0, 0

    def marked(
        self, frames: Iterator[VideoFrame], piece: Piece, edge: Edge
    ) -> Iterator[VideoFrame]:
        is_fresh = edge.start_ticks != self._reached_ticks or edge.start >= self._shot_end
        for frame in frames:
            is_last = (frame.pts or 0) + frame.duration >= edge.end_ticks
            is_key = is_fresh or (self._count >= _KEY_FRAME_SPACING and not is_last)
            frame.pict_type = PictureType.I if is_key else PictureType.NONE
            is_fresh, self._count = False, 1 if is_key else self._count + 1
            yield frame
        self._reached_ticks, self._shot_end = edge.end_ticks, piece.shot_end


class _CrossFade(ExitStack):
    """Dissolves from what follows one piece into the next, so that the reel keeps its length.

    Where the shot ends, its last picture is held: the next shot must not show through.
    """

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._seconds = seconds
        self._outgoing: tuple[Piece, PictureReader] | None = None

    def leave(self, piece: Piece) -> None:
        if not self._seconds:
            return
        if self._outgoing and piece.end > self._outgoing[0].end + self._seconds:
            self._outgoing = piece, self._outgoing[1]
        else:
            self.close()
            self._outgoing = piece, PictureReader(self.enter_context(Demuxer(piece.video)))

    def over(self, frame: VideoFrame, piece: Piece, convert: _Convert) -> VideoFrame:
        elapsed = float((frame.pts or 0) * TIME_BASE - piece.reel_start + piece.step / 2)
        seconds = min(self._seconds, float(piece.end - piece.start) / 2)
        if not self._outgoing or elapsed >= seconds:
            return frame
        left, reader = self._outgoing
        picture = reader.at(min(left.end + elapsed, left.shot_end - left.step / 2))
        outgoing = convert(progressive(picture.frame), left.whole.end).to_ndarray()
        share = np.float32(elapsed / seconds)
        mixed = (share * frame.to_ndarray() + (1 - share) * outgoing + 0.5).astype(np.uint8)
        blend = VideoFrame.from_ndarray(mixed, "yuv420p")
        blend.pts, blend.duration, blend.time_base = frame.pts, frame.duration, TIME_BASE
        blend.pict_type = frame.pict_type
        return blend
