"""The reel's subtitle track."""

import html
from fractions import Fraction
from itertools import pairwise
from typing import Any, cast

import av
from av.container import OutputContainer
from av.subtitles.stream import SubtitleStream

from skimreel.records import Line

_MILLISECOND = Fraction(1, 1000)
_LONGEST_TEXT = 4000
# The MP4 encoder builds its header from an ASS style.
_PLAIN_STYLE = b"""[Script Info]
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, Alignment
Style: Default,Arial,16,&Hffffff,2
"""


def caption_packets(container: OutputContainer, lines: list[Line]) -> "list[av.Packet[Any]]":
    """Adds the track, if there are lines, in the one text format that the container plays."""
    if not lines:
        return []
    codec = {"matroska": "subrip", "webm": "webvtt"}.get(container.format.name, "mov_text")
    stream = cast(SubtitleStream, container.add_stream(codec))
    stream.codec_context.subtitle_header = _PLAIN_STYLE
    stream.time_base = stream.codec_context.time_base = _MILLISECOND
    packets = []
    for start, end, text in _one_at_a_time(lines):
        data = (html.escape(text, quote=False) if codec == "webvtt" else text).encode()
        packet = av.Packet(len(data).to_bytes(2) + data if codec == "mov_text" else data)
        packet.stream, packet.time_base, packet.is_keyframe = stream, _MILLISECOND, True
        packet.pts, packet.dts, packet.duration = start, start, end - start
        packets.append(packet)
    return packets


def _one_at_a_time(lines: list[Line]) -> list[tuple[int, int, str]]:
    """MP4 cannot overlap lines, so lines that are shown together become one."""
    timed = [(round(line.start * 1000), round(line.end * 1000), line.text) for line in lines]
    bounds = sorted({time for start, end, _ in timed for time in (start, end)})
    stretches = (
        (first, last, "\n".join(text for start, end, text in timed if start <= first < end))
        for first, last in pairwise(bounds)
    )
    return [(first, last, text[:_LONGEST_TEXT]) for first, last, text in stretches if text]
