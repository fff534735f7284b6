"""Subtitles, from inside a video or from a file beside it."""

import html
import re
import warnings
from pathlib import Path
from typing import Any

import av

from skimreel.errors import SkimreelError, SkimreelWarning, naming
from skimreel.limits import MAX_SECONDS, MAX_SUBTITLE_BYTES
from skimreel.records import Line

_SIDECAR_ENDING = re.compile(r"(\.[a-z]{2,3}([-_][a-z]+)?)?(\.(sdh|cc|hi))?\.(srt|vtt|ass|ssa)")


def embedded_lines(packet: "av.Packet[Any]", seconds: float | None) -> list[Line]:
    if seconds is None or not packet.duration:
        return []
    try:
        texts = [each.dialogue.decode(errors="replace") for each in packet.stream.decode(packet)]
    except av.FFmpegError:
        return []
    return _as_line(seconds, seconds + float(packet.duration * packet.time_base), "\n".join(texts))


def sidecar_lines(video: Path) -> list[Line] | None:
    """The lines of film.srt, film.en.vtt or the like, if there is one that can be read."""
    for path in _sidecars(video):
        try:
            return _read(path)
        except SkimreelError as error:
            warnings.warn(f"{error}; going on without it", SkimreelWarning, stacklevel=2)
    return None


def _sidecars(video: Path) -> list[Path]:
    stems = (video.stem.lower(), video.name.lower())
    found = [
        path
        for path in video.parent.glob("*")
        for stem in stems
        if path.name.lower().startswith(stem)
        and _SIDECAR_ENDING.fullmatch(path.name.lower(), len(stem))
    ]
    return sorted(set(found), key=lambda path: (len(path.name), path.name))


def _read(path: Path) -> list[Line]:
    import charset_normalizer
    import pysubs2

    with naming(path):
        if not path.is_file() or path.stat().st_size > MAX_SUBTITLE_BYTES:
            raise SkimreelError(f"{path}: this is no file of at most {MAX_SUBTITLE_BYTES >> 20} MB")
        text = charset_normalizer.from_bytes(path.read_bytes()).best()
    try:
        subtitles = pysubs2.SSAFile.from_string("\n".join(str(text or "").splitlines()))
    except (pysubs2.exceptions.Pysubs2Error, ValueError, LookupError) as error:
        raise SkimreelError(f"{path}: this is not a subtitle file in a known format") from error
    lines = [
        line
        for event in sorted(subtitles)
        if event.is_text
        for line in _as_line(event.start / 1000, event.end / 1000, html.unescape(event.plaintext))
    ]
    if not lines:
        raise SkimreelError(f"{path}: it holds no timed lines")
    return lines


def _as_line(start: float, end: float, text: str) -> list[Line]:
    start, text = round(max(start, 0), 3), text.strip()
    is_usable = text and start < round(end, 3) <= MAX_SECONDS
    return [Line(start=start, end=round(end, 3), text=text)] if is_usable else []
