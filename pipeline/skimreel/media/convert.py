"""From a stored frame to the picture that a viewer sees: size, orientation, colour, fields."""

import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path
from typing import cast

import av
from av.filter import Graph
from av.video.frame import VideoFrame

from skimreel.arrays import Pixels
from skimreel.media.tonemap import HLG, PQ, cube_table
from skimreel.media.video import UNSPECIFIED, Colour, Picture, Video

_Filter = tuple[str, dict[str, str]]

_RGB, _BT709, _BT601 = 0, 1, 6
_MATRIX_NAMES = {1: "bt709", 4: "fcc", 5: "bt470", 6: "smpte170m", 7: "smpte240m", 9: "bt2020"}
_ASPECT_TOLERANCE = 0.02
_FEWEST_AVERAGED_ROWS = 3

AVERAGING = "area"
SHARED_COLOUR = Colour(_BT709, _BT709, _BT709)


def converted_colour(video: Video, *, is_resized: bool = False) -> Colour:
    """The tags that describe a converter's YUV output."""
    colour = video.colour
    if is_resized and colour.matrix == UNSPECIFIED:  # players would guess by the new size
        colour = replace(colour, matrix=_guessed_matrix(*video.stored_size))
    if colour.transfer in (PQ, HLG):
        return SHARED_COLOUR
    if colour.matrix in (*_MATRIX_NAMES, UNSPECIFIED):
        return colour
    return Colour(_BT709, colour.primaries, colour.transfer)


class Converter:
    """Makes upright, standard-range frames of one size and pixel format."""

    def __init__(
        self,
        video: Video,
        size: tuple[int, int],
        pixel_format: str = "rgb24",
        scaler: str = "bicubic+accurate_rnd+full_chroma_int",
        *,
        is_shared: bool = False,
    ) -> None:
        """A format that is shared with other videos is BT.709, and is fitted with bars."""
        self._is_shared = is_shared
        self._video = video
        self._size = size[::-1] if video.orientation.transpose else size
        self._pixel_format = pixel_format
        self._scaler = scaler
        self._kind: tuple[object, ...] = ()

    def frame(self, frame: VideoFrame) -> VideoFrame:
        if (kind := _kind(frame)) != self._kind:
            self._graph = self._build(frame)
            self._kind = kind
        self._graph.vpush(frame)
        return self._graph.vpull()

    def pixels(self, frame: VideoFrame) -> Pixels:
        return cast(Pixels, self.frame(frame).to_ndarray())

    def _build(self, frame: VideoFrame) -> Graph:
        width, height = self._fitted_size(frame)
        scale = {"w": str(width), "h": str(height), "flags": self._scaler}
        if frame.colorspace != _RGB:
            scale["in_color_matrix"] = _matrix_name(frame.colorspace, frame.width, frame.height)
        filters: list[_Filter] = [("format", {"pix_fmts": self._pixel_format})]
        if (width, height) != self._size:
            bars = {"w": str(self._size[0]), "h": str(self._size[1]), "x": "-1", "y": "-1"}
            filters.append(("pad", bars))
        filters += self._turning()
        thinning = self._thinning(frame.height / height)
        if frame.color_trc not in (PQ, HLG):
            return _graph(frame, [*thinning, ("scale", scale | self._output_colour()), *filters])
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "table.cube")
            table.write_bytes(cube_table(frame.color_trc))
            tone_mapping: list[_Filter] = [
                ("scale", scale),
                ("format", {"pix_fmts": "gbrp10le"}),
                ("lut3d", {"file": str(table)}),
                ("scale", {"flags": "accurate_rnd"} | self._output_colour()),
            ]
            return _graph(frame, thinning + tone_mapping + filters)

    def _thinning(self, rows_per_row: float) -> list[_Filter]:
        """Averaging costs by the row read, and `field` drops every other row without a copy."""
        spare = int(rows_per_row / _FEWEST_AVERAGED_ROWS) if self._scaler == AVERAGING else 0
        return [("field", {})] * (spare.bit_length() - 1)

    def _fitted_size(self, frame: VideoFrame) -> tuple[int, int]:
        """A picture that changes shape in mid-stream gets bars instead of being stretched."""
        width, height = self._size
        stretch = frame.width / frame.height / self._video.stored_aspect
        is_anamorphic = self._video.pixel_aspect != 1
        # PyAV does not tell a frame's own pixel shape. Broadcasts that switch between
        # anamorphic and square-pixel sizes keep their displayed shape.
        if is_anamorphic or _is_broadcast_sd(frame):
            stretch = 1
        if self._is_shared:
            stretch *= self._video.stored_aspect * self._video.pixel_aspect * height / width
        if abs(stretch - 1) < _ASPECT_TOLERANCE:
            return width, height
        if stretch < 1:
            return max(2, round(width * stretch / 2) * 2), height
        return width, max(2, round(height / stretch / 2) * 2)

    def _output_colour(self) -> dict[str, str]:
        if not self._pixel_format.startswith("yuv"):
            return {}
        video = self._video
        colour = SHARED_COLOUR if self._is_shared else converted_colour(video)
        matrix = _matrix_name(colour.matrix, *video.stored_size)
        return {"out_color_matrix": matrix, "out_range": "tv"}

    def _turning(self) -> list[_Filter]:
        orientation = self._video.orientation
        steps: list[tuple[bool, _Filter]] = [
            (orientation.transpose, ("transpose", {"dir": "cclock_flip"})),
            (orientation.flip_horizontally, ("hflip", {})),
            (orientation.flip_vertically, ("vflip", {})),
        ]
        return [step for is_needed, step in steps if is_needed]


def deinterlaced(pictures: Iterable[Picture]) -> Iterator[Picture]:
    """The same pictures at the same times, with interlaced ones made progressive."""
    runs = groupby(pictures, lambda each: (each.frame.interlaced_frame, _kind(each.frame)))
    for (is_interlaced, _), run in runs:
        yield from _deinterlace(run) if is_interlaced else run


def progressive(frame: VideoFrame) -> VideoFrame:
    """A frame on its own, with its second field rebuilt from the first if it is interlaced."""
    if not frame.interlaced_frame:
        return frame
    graph = _graph(frame, [("estdif", {"mode": "frame"})])
    graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()


def _deinterlace(run: Iterator[Picture]) -> Iterator[Picture]:
    first = next(run)
    graph = _graph(first.frame, [("bwdif", {"mode": "send_frame"})])
    times: deque[float] = deque()
    for picture in chain([first], run, [None]):
        if picture:
            times.append(picture.seconds)
        graph.vpush(picture.frame if picture else None)
        try:
            while times:
                frame = graph.vpull()
                yield Picture(times.popleft(), frame)
        except (av.BlockingIOError, av.EOFError):
            continue


def _kind(frame: VideoFrame) -> tuple[object, ...]:
    colour = frame.colorspace, frame.color_range, frame.color_trc
    return frame.width, frame.height, frame.format.name, colour


def _is_broadcast_sd(frame: VideoFrame) -> bool:
    return frame.width in (704, 720) and frame.height in (480, 576)


def _matrix_name(matrix: int, width: int, height: int) -> str:
    return _MATRIX_NAMES.get(matrix, _MATRIX_NAMES[_guessed_matrix(width, height)])


def _guessed_matrix(width: int, height: int) -> int:
    """Players take an untagged picture for BT.709 if it is larger than standard definition."""
    return _BT709 if max(width, height) >= 1280 or min(width, height) > 576 else _BT601


def _graph(frame: VideoFrame, filters: list[_Filter]) -> Graph:
    graph = Graph()
    graph.threads = 1
    source = graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base=str(frame.time_base or Fraction(1, 1000)),
        colorspace=str(frame.colorspace),
        range=str(frame.color_range),
    )
    steps = [graph.add(name, **options) for name, options in filters]
    graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
    return graph
