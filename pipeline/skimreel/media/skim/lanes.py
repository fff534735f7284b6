"""Decoding ranges of a stream side by side.

A decoder's own threads wait for each other's frames, and cost up to 40% more work. They are left
for the last range, for one too long to hold, and for streams that have no ranges.
"""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import av

from skimreel.machine import usable_cores
from skimreel.media.demux import Demuxer
from skimreel.media.order import Rising
from skimreel.media.pictures import PictureDecoder, many_threads
from skimreel.media.skim.ranges import Parter, has_ranges
from skimreel.media.skim.shrinking import Look, Shrinker
from skimreel.media.skim.skipping import KeyFrameSkimmer, Skimmer

_MOST_PACKETS = 1000  # in a range that is held
_MOST_BYTES = 2**25
_MOST_LANES = 8
_MOST_PIXELS_IN_LANES = 4 * 3840 * 2176


class _Lane:
    def __init__(self, skimmer: Skimmer, shrinker: Shrinker) -> None:
        self._skimmer, self._shrinker = skimmer, shrinker

    def decode(self, packet: "av.Packet[Any] | None") -> Iterator[Look]:
        """None ends a range."""
        for picture in self._skimmer.decode(packet):
            yield from self._shrinker.add(picture)
        if packet is None:
            yield from self._shrinker.add(None)


class Lanes(ExitStack):
    """Turns packets into looks whose times rise."""

    def __init__(self, demuxer: Demuxer, shrinker: Callable[[], Shrinker], *, fast: bool) -> None:
        super().__init__()
        self._demuxer, self._shrinker = demuxer, shrinker
        cores, pixels = usable_cores(), math.prod(demuxer.video.stored_size)
        decoder = PictureDecoder(demuxer, draft=True, threads=many_threads(demuxer.video))
        self._wide = _Lane((KeyFrameSkimmer if fast else Skimmer)(demuxer, decoder), shrinker())
        self._parter = Parter(demuxer) if has_ranges(demuxer) and not fast else None
        self._held: list[av.Packet[Any]] | None = []  # None while the wide lane has the range
        self._held_bytes = 0

        self._count = max(min(cores, _MOST_LANES, _MOST_PIXELS_IN_LANES // pixels), 1)
        self._pool = self.enter_context(ThreadPoolExecutor(self._count))
        self._own = threading.local()
        self._stop = threading.Event()
        self.callback(self._stop.set)
        self._pending: deque[Future[list[Look]]] = deque()
        self._rising = Rising[Look]()

    def decode(self, packet: "av.Packet[Any] | None") -> Iterator[Look]:
        """The looks that are ready; None ends the stream."""
        if not self._parter:
            yield from self._wide.decode(packet)
            return
        for each in self._parter.add(packet):
            for look in self._add(each, is_ending=packet is None):
                yield from self._rising.add(look)
        if packet is None:
            yield from self._rising.add(None)
            self._demuxer.is_damaged |= self._rising.has_stepped_back

    def _add(self, packet: "av.Packet[Any] | None", *, is_ending: bool) -> Iterator[Look]:
        if self._held is not None and (
            is_ending or len(self._held) >= _MOST_PACKETS or self._held_bytes >= _MOST_BYTES
        ):
            looks = [look for held in self._held for look in self._wide.decode(held)]
            self._held = None
            yield from self._collected(0)
            yield from looks
        if self._held is None:
            yield from self._wide.decode(packet)
        elif packet:
            self._held.append(packet)
            self._held_bytes += packet.size
        else:
            self._pending.append(self._pool.submit(self._decode_range, self._held))
            yield from self._collected(2 * self._count)
        if packet is None:
            self._held, self._held_bytes = [], 0

    def _collected(self, most_pending: int) -> Iterator[Look]:
        while self._pending and (len(self._pending) > most_pending or self._pending[0].done()):
            yield from self._pending.popleft().result()

    def _decode_range(self, packets: "list[av.Packet[Any]]") -> list[Look]:
        if not hasattr(self._own, "lane"):
            threads = usable_cores() // self._count
            decoder = PictureDecoder(self._demuxer, draft=True, threads=threads, is_extra=True)
            self._own.lane = _Lane(Skimmer(self._demuxer, decoder), self._shrinker())
        wanted = (packet for packet in (*packets, None) if not self._stop.is_set())
        return [look for packet in wanted for look in self._own.lane.decode(packet)]
