"""Trying a seek without losing one's place."""

import threading
import weakref
from contextlib import ExitStack
from typing import Any

import av

from skimreel.media.container import open_container
from skimreel.media.video import Video


class Scout:
    """A spare handle on a file. Its readers share one, since each handle holds the whole index."""

    def __init__(self, video: Video) -> None:
        stack = ExitStack()
        self._container = stack.enter_context(open_container(video.path))
        self._stream = self._container.streams[video.stream_index]
        self._lock = threading.Lock()
        weakref.finalize(self, stack.close)

    def landing(self, timestamp: int) -> "av.Packet[Any]":
        """The first picture packet after a seek."""
        with self._lock:
            self._container.seek(timestamp, stream=self._stream)
            return next(self._container.demux(self._stream))


_scouts: weakref.WeakValueDictionary[Video, Scout] = weakref.WeakValueDictionary()
_opening = threading.Lock()


def scout_for(video: Video) -> Scout:
    with _opening:
        return _scouts.get(video) or _scouts.setdefault(video, Scout(video))
