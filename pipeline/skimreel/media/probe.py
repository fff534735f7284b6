"""Choosing a file's streams, and refusing what cannot be summarized."""

import hashlib
import struct
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from skimreel.errors import SkimreelError, UsageError, naming
from skimreel.limits import MAX_HOURS, MAX_PICTURE_PIXELS, MAX_PICTURE_SIDE, MAX_SECONDS
from skimreel.media.container import open_container
from skimreel.media.demux import Demuxer
from skimreel.media.pictures import first_picture
from skimreel.media.video import UNSPECIFIED, AudioTrack, Colour, Orientation, Video
from skimreel.times import parse_seconds

_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
_FORMATS_WITH_LENGTH = {"mov", "matroska", "avi", "flv", "asf", "mxf"}
_HIGHEST_FRAME_RATE = 500  # above it, the figure is a clock's resolution
_FALLBACK_FRAME_RATE = Fraction(30)
_OVERHANG_SECONDS = (2, 10)  # the least that counts: for the shortest videos, and for all
_FINGERPRINT_SAMPLES = 16
_FINGERPRINT_SAMPLE_BYTES = 2**14


def probe(path: Path, *, audio_track: int | None = None) -> Video:
    """Describe a video from its header and its first picture."""
    with open_container(path) as container:
        stream = _picture_stream(path, container)
        _check_size(path, stream.codec_context.width, stream.codec_context.height)
        stated_rate = _plausible_rate(stream.guessed_rate, stream.average_rate)
        timecodes = (part.metadata.get("timecode") for part in (stream, *container.streams))
        video = Video(
            path,
            stream.index,
            stated_rate or _FALLBACK_FRAME_RATE,
            header_seconds=_header_seconds(container, stream),
            is_header_binding=container.format.name.split(",")[0] in _FORMATS_WITH_LENGTH,
            pixel_aspect=_pixel_aspect(stream),
            audio=_audio_track(path, container, audio_track),
            subtitle_stream_index=_subtitle_stream(container),
            start_timecode=next(filter(None, timecodes), container.metadata.get("timecode")),
        )
    first = first_picture(video)
    frame = first.frame
    _check_colour(path, frame)
    first_length = frame.duration * frame.time_base if frame.duration and frame.time_base else None
    video = replace(
        video,
        frame_rate=stated_rate
        or _plausible_rate(1 / first_length if first_length else None)
        or video.frame_rate,
        origin_seconds=first.seconds,
        stored_size=(frame.width, frame.height),
        orientation=_orientation(frame),
        colour=Colour(frame.colorspace, frame.color_primaries, frame.color_trc),
    )
    _check_size(path, *video.displayed_size)
    if (video.header_seconds or 0) > MAX_SECONDS:
        check_length(video, scan_length(video))
    return video


def check_length(video: Video, seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise SkimreelError(f"{video.path}: its timestamps run past the limit of {MAX_HOURS} hours")


def scan_length(video: Video) -> float:
    """The length by the packets' own times, for when a header's word is not enough.

    It stops counting once it is past the limit.
    """
    picture_end = sound_end = 0.0
    with Demuxer(video) as demuxer:
        demuxer.seek_towards(MAX_SECONDS)
        for packet in demuxer:
            seconds = demuxer.packet_seconds(packet) or 0
            if packet.stream_index != video.stream_index:
                sound_end = max(sound_end, seconds)
                continue
            length = float((packet.duration or 0) * packet.time_base or 1 / video.frame_rate)
            picture_end = max(picture_end, seconds + length)
            if picture_end > MAX_SECONDS:
                break
    return played_seconds(picture_end, sound_end)


def played_seconds(picture_end: float, sound_end: float) -> float:
    """A video ends with its picture, unless much sound follows; then the last one is held."""
    overhang = sound_end - picture_end
    is_substantial = overhang > min(max(picture_end, _OVERHANG_SECONDS[0]), _OVERHANG_SECONDS[1])
    return sound_end if is_substantial else picture_end


def fingerprint(path: Path) -> str:
    """A digest of the file's size and of samples from all through it."""
    with naming(path), path.open("rb") as file:
        size = path.stat().st_size
        digest = hashlib.sha256(str(size).encode())
        for sample in range(_FINGERPRINT_SAMPLES + 1):
            file.seek(max(size - _FINGERPRINT_SAMPLE_BYTES, 0) * sample // _FINGERPRINT_SAMPLES)
            digest.update(file.read(_FINGERPRINT_SAMPLE_BYTES))
    return digest.hexdigest()[:32]


def _picture_stream(path: Path, container: InputContainer) -> VideoStream:
    name = container.format.name
    if name in _TEXT_FORMATS:
        raise SkimreelError(f"{path}: this is not a video in a known format")
    if name == "image2" or name.endswith("_pipe"):
        raise SkimreelError(f"{path}: this is a still picture, not a video")
    footage = [each for each in container.streams.video if not each.disposition & _NOT_FOOTAGE]
    if not footage:
        holds = "sound only, and no" if container.streams.audio else "no"
        raise SkimreelError(f"{path}: it holds {holds} moving picture")
    decodable = [stream for stream in footage if stream.codec_context]
    if not decodable:
        raise SkimreelError(f"{path}: there is no decoder for its picture format")
    return max(
        decodable,
        key=lambda stream: (
            stream.frames != 1,  # a cover that is not flagged as one
            Disposition.default in stream.disposition,
            stream.codec_context.width * stream.codec_context.height,
        ),
    )


def _audio_track(path: Path, container: InputContainer, number: int | None) -> AudioTrack | None:
    streams = container.streams.audio
    tracks = [
        AudioTrack(place, stream.index, stream.sample_rate, stream.channels)
        for place, stream in enumerate(streams, 1)
        if stream.codec_context
    ]
    if number is None:
        return max(
            tracks,
            key=lambda track: Disposition.default in streams[track.number - 1].disposition,
            default=None,
        )
    if number > len(streams):
        raise UsageError(f"{path}: there is no audio track {number}; it has {len(streams)}")
    if chosen := next((track for track in tracks if track.number == number), None):
        return chosen
    raise SkimreelError(f"{path}: there is no decoder for audio track {number}")


def _subtitle_stream(container: InputContainer) -> int | None:
    """The default text track. One that is forced holds only a few of the lines."""
    streams = [
        s for s in container.streams.subtitles if s.codec_context and s.codec_context.codec.text_sub
    ]
    best = max(
        streams,
        key=lambda s: (
            Disposition.forced not in s.disposition,
            Disposition.default in s.disposition,
        ),
        default=None,
    )
    return best.index if best else None


def _plausible_rate(*rates: Fraction | None) -> Fraction | None:
    return next((rate for rate in rates if rate and 0 < rate <= _HIGHEST_FRAME_RATE), None)


def _pixel_aspect(stream: VideoStream) -> Fraction:
    aspect = stream.sample_aspect_ratio
    return aspect if aspect and 1 / 4 <= aspect <= 4 else Fraction(1)


def _header_seconds(container: InputContainer, stream: VideoStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    # Matroska's own figure is that of its longest track, which may be the subtitles.
    tagged = None
    with suppress(KeyError, ValueError):
        tagged = parse_seconds(stream.metadata["DURATION"])
    lengths = [tagged, container.duration and container.duration / av.time_base]
    return min(filter(None, lengths), default=None)


def _orientation(frame: VideoFrame) -> Orientation:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Orientation()
    # The matrix takes (x, y) to (a x + c y, b x + d y).
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    if abs(a) >= abs(b):
        return Orientation(False, a < 0, d < 0)
    return Orientation(True, c < 0, b < 0)


def _check_colour(path: Path, frame: VideoFrame) -> None:
    """Dolby Vision without a standard transfer has no picture that is right on its own."""
    is_dolby = frame.side_data.get("DOVI_RPU_BUFFER") is not None
    if is_dolby and frame.color_trc == UNSPECIFIED:
        raise SkimreelError(
            f"{path}: this is Dolby Vision profile 5, whose colours cannot be decoded;"
            " use a copy in HDR10, HLG or SDR"
        )


def _check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_PICTURE_SIDE or width * height > MAX_PICTURE_PIXELS:
        raise SkimreelError(
            f"{path}: its pictures are {width} x {height}, past the limit of"
            f" {MAX_PICTURE_SIDE} x {MAX_PICTURE_PIXELS // MAX_PICTURE_SIDE}"
        )
