"""Opening a local file, and nothing but that file."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_ISDIR, S_ISREG

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer

from skimreel.errors import SkimreelError, naming
from skimreel.machine import give_back_memory

_PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"<MPD")
_LARGE_INDEX = 100_000  # packets
_MP4_MARKS = (b"ftyp", b"mdat", b"wide")


@contextmanager
def open_container(
    path: Path, *, format_name: str | None = None, on_gpu: bool = False
) -> Iterator[InputContainer]:
    with naming(path):
        status = path.stat()
        if S_ISDIR(status.st_mode):
            raise SkimreelError(f"{path}: this is a folder, not a video")
        if not S_ISREG(status.st_mode):
            raise SkimreelError(f"{path}: this is a pipe or a device, not a video file")
        if not status.st_size:
            raise SkimreelError(f"{path}: the file is empty")
        file = path.open("rb")
    with file:
        try:
            # FFmpeg gets the open file and no protocol, so it cannot read a name as an
            # address or a pattern, or follow a playlist to anything else.
            container = av.open(
                file,
                "r",
                format_name,
                container_options={"protocol_whitelist": "none", "pattern_type": "none"},
                metadata_errors="replace",
                hwaccel=HWAccel("cuda") if on_gpu else None,
            )
        except (av.FFmpegError, OSError) as error:
            # A damaged header makes FFmpeg seek to places that cannot be.
            if not isinstance(error, av.FFmpegError) and error.errno != errno.EINVAL:
                with naming(path):
                    raise
            file.seek(0)
            cause = (
                f"this is not {format_name}" if format_name else _why_unreadable(file.read(1024))
            )
            raise SkimreelError(f"{path}: {cause}") from error
        with container:
            if sum(len(stream.index_entries) for stream in container.streams) > _LARGE_INDEX:
                give_back_memory()  # building it took twice the room that it keeps
            yield container


def _why_unreadable(head: bytes) -> str:
    if any(mark in head for mark in _PLAYLIST_MARKS):
        return "this is a playlist, not a video; the files that it names are never opened"
    if head[4:8] in _MP4_MARKS:
        return "its index is missing or damaged; the recording or the copy may be unfinished"
    return "this is not a video in a known format, or its header is damaged"
