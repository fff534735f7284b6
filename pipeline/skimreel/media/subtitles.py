"""Subtitles, from inside a video or from a file beside it."""

import os
import re
import warnings
from bisect import bisect
from pathlib import Path
from typing import Any

import av

from skimreel.errors import SkimreelError, SkimreelWarning, naming
from skimreel.limits import MAX_SECONDS, MAX_SUBTITLE_BYTES
from skimreel.media.container import open_container
from skimreel.records import Line

OWN_CHAPTERS_HEADER = "WEBVTT - chapters by skimreel"

_FORMATS = {".srt": "srt", ".vtt": "webvtt", ".ass": "ass", ".ssa": "ass"}
_LANGUAGE_AND_KIND = re.compile(r"([._][a-z]+(-[a-z0-9]+)?){0,3}")


def packet_lines(packet: "av.Packet[Any]", seconds: float | None) -> list[Line]:
    """Raises FFmpegError if the packet is not UTF-8."""
    if seconds is None or not packet.duration:
        return []
    texts = (each.dialogue.decode(errors="replace") for each in packet.stream.decode(packet))
    start, text = round(max(seconds, 0), 3), "\n".join(texts).strip()
    end = round(seconds + float(packet.duration * packet.time_base), 3)
    return [Line(start=start, end=end, text=text)] if text and start < end <= MAX_SECONDS else []


class Sidecars:
    """The subtitle files in a folder, listed once for all its videos."""

    def __init__(self, folder: Path) -> None:
        paths = list(folder.glob("*"))
        self._files = sorted((p.stem.lower(), p) for p in paths if p.suffix.lower() in _FORMATS)
        # film_trailer.srt belongs to film_trailer.mp4, if there is one.
        self._taken = {path.stem.lower() for path in paths if path.suffix.lower() not in _FORMATS}

    def of(self, video: Path) -> list[Path]:
        """Files such as film.srt and film.en.vtt beside film.mp4, the plainest name first."""
        stem, whole = video.stem.lower(), video.name.lower()
        first, last = (bisect(self._files, (name,)) for name in (stem, f"{stem}\U0010ffff"))
        found = [
            path
            for name, path in self._files[first:last]
            if (name == whole or _LANGUAGE_AND_KIND.fullmatch(name, len(stem)))
            and (name in (stem, whole) or name not in self._taken)
            and not _holds_own_chapters(path)
        ]
        return sorted(found, key=lambda path: (len(path.name), path.name))


def sidecars(video: Path) -> list[Path]:
    return Sidecars(video.parent).of(video)


def first_readable(paths: list[Path]) -> list[Line] | None:
    for path in paths:
        try:
            return _read(path)
        except SkimreelError as error:
            warnings.warn(f"{error}; going on without it", SkimreelWarning, stacklevel=2)
    return None


def _holds_own_chapters(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(len(OWN_CHAPTERS_HEADER)) == OWN_CHAPTERS_HEADER.encode()


def _read(path: Path) -> list[Line]:
    with naming(path):
        if path.stat().st_size > MAX_SUBTITLE_BYTES:
            raise SkimreelError(
                f"{path}: it is larger than the limit of {MAX_SUBTITLE_BYTES >> 20} MB"
            )
    with open_container(path, format_name=_FORMATS[path.suffix.lower()]) as container:
        try:
            lines = [
                line
                for packet in container.demux()
                if packet.pts is not None
                for line in packet_lines(packet, float(packet.pts * packet.time_base))
            ]
        except av.FFmpegError as error:
            raise SkimreelError(f"{path}: this is not UTF-8 text; save it as UTF-8") from error
    if not lines:
        raise SkimreelError(f"{path}: it holds no timed lines")
    return lines
