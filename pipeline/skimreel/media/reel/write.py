"""Putting a reel's picture, sound, subtitles and chapters into one file."""

import heapq
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import astuple
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, cast

import av
from av.container import OutputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from skimreel.errors import SkimreelError
from skimreel.machine import give_back_memory, usable_cores
from skimreel.media import h264
from skimreel.media.hardware import GPU_ENCODER, gpu_encodes
from skimreel.media.reel.captions import caption_packets
from skimreel.media.reel.footage import reel_frames
from skimreel.media.reel.pieces import TIME_BASE, Piece, retimed
from skimreel.media.reel.planning import plan_splicing
from skimreel.media.reel.rendering import Rendering
from skimreel.media.reel.soundtrack import add_sound_stream, sound_packets
from skimreel.media.reel.splicing import Splicing
from skimreel.media.video import Video
from skimreel.progress import Progress, unwatched
from skimreel.records import Line
from skimreel.threads import in_background

REEL_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}
_DEFAULT_QUALITY = 20
_VP9_CRF_PER_X264_CRF = 1.4
_LIMITED_RANGE = 1
_FRAMES_AHEAD = 8


def write_reel(
    path: Path,
    pieces: list[Piece],
    lines: list[Line],
    rendering: Rendering,
    progress: Progress = unwatched,
) -> None:
    video, seconds = pieces[0].video, float(pieces[-1].reel_end)
    heard = [piece.video.audio for piece in pieces if piece.video.audio]
    format_name = REEL_FORMATS[path.suffix.lower()]
    is_webm, is_mp4 = format_name == "webm", format_name in ("mp4", "mov")
    splicing = plan_splicing(video, pieces) if rendering.keeps_the_picture and not is_webm else None
    give_back_memory()
    options = {"movflags": "faststart"} if is_mp4 else {}
    try:
        with ExitStack() as stack:
            # An absolute path with a prefix is never taken for an address.
            container = stack.enter_context(
                av.open(f"file:{path.absolute()}", "w", format_name, container_options=options)
            )
            stream = _add_picture_stream(container, video, rendering, splicing)
            frames = stack.enter_context(
                in_background(reel_frames(pieces, rendering, splicing), ahead=_FRAMES_AHEAD)
            )
            tracks = [_picture_packets(stream, video, frames, splicing)]
            if heard:
                sound = add_sound_stream(container, heard, is_webm=is_webm)
                batches = sound_packets(sound, pieces, rendering.fade_seconds)
            tracks.append(iter(caption_packets(container, retimed(lines, pieces))))
            _add_chapters(container, pieces)
            container.start_encoding()
            if heard:
                tracks.append(
                    chain.from_iterable(stack.enter_context(in_background(batches, ahead=16)))
                )
            for packet in heapq.merge(*tracks, key=_decoding_seconds):
                if packet.stream is stream:
                    progress("Rendering", max(_decoding_seconds(packet), 0), seconds)
                container.mux(packet)
    except av.FFmpegError as error:
        if isinstance(error, OSError):
            raise
        raise SkimreelError(
            f"{video.path}: its reel cannot be encoded: {error.strerror}"
        ) from error


def _add_picture_stream(
    container: OutputContainer, video: Video, rendering: Rendering, splicing: Splicing | None
) -> VideoStream:
    quality = rendering.quality or _DEFAULT_QUALITY
    size, rate = rendering.size_for(video), rendering.frame_rate or video.frame_rate
    if container.format.name == "webm":
        crf = min(round(quality * _VP9_CRF_PER_X264_CRF), 63)
        options = {
            "crf": str(crf),
            "b": "0",
            "deadline": "realtime",
            "cpu-used": "6",
            "row-mt": "1",
        }
        stream = container.add_stream("libvpx-vp9", rate, options)
    elif rendering.may_use_gpu and not splicing and gpu_encodes(size):
        options = {"rc": "vbr", "cq": str(quality), "b": "0", "forced-idr": "1"}
        stream = cast(VideoStream, container.add_stream(GPU_ENCODER, rate, options))
    else:
        options = {"crf": str(quality), "preset": "veryfast", "forced-idr": "1"}
        options |= splicing.encoder_options if splicing else {}
        stream = container.add_stream("libx264", rate, options)
    codec = stream.codec_context
    codec.width, codec.height = size
    codec.pix_fmt, codec.color_range = "yuv420p", _LIMITED_RANGE
    codec.colorspace, codec.color_primaries, codec.color_trc = astuple(rendering.colour_for(video))
    codec.sample_aspect_ratio = Fraction(1)
    stream.time_base = codec.time_base = TIME_BASE
    codec.thread_type, codec.thread_count = "FRAME", min(usable_cores() * 3 // 2, 16)
    return stream


def _picture_packets(
    stream: VideoStream, video: Video, frames: Iterator[VideoFrame], splicing: Splicing | None
) -> "Iterator[av.Packet[Any]]":
    codec = stream.codec_context
    packets = _encoded(stream, frames)
    if not splicing:
        return packets
    codec.open()
    own_header = h264.Header.parse(codec.extradata or b"")
    codec.extradata = splicing.header.joined_with(own_header)
    return (_into(stream, packet) for packet in splicing.packets(video, packets, own_header))


def _encoded(stream: VideoStream, frames: Iterator[VideoFrame]) -> "Iterator[av.Packet[Any]]":
    """Encoders drop the frames' durations, without which a last, held picture ends wrongly."""
    durations: dict[int | None, int] = {}
    for frame in chain(frames, [None]):
        if frame:
            durations[frame.pts] = frame.duration
        for packet in stream.encode(frame):
            packet.duration = durations.pop(packet.pts, 0)
            yield packet


def _into(stream: VideoStream, packet: "av.Packet[Any]") -> "av.Packet[Any]":
    packet.stream = stream
    return packet


def _add_chapters(container: OutputContainer, pieces: list[Piece]) -> None:
    container.set_chapters(
        [
            {
                "id": number,
                "start": round(piece.reel_start * 1000),
                "end": round(piece.reel_end * 1000),
                "time_base": Fraction(1, 1000),
                "metadata": {"title": piece.title},
            }
            for number, piece in enumerate(pieces, 1)
        ]
    )


def _decoding_seconds(packet: "av.Packet[Any]") -> float:
    return (packet.dts or 0) * float(packet.time_base)
