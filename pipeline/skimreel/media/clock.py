"""Closing the jumps in the timestamps of files that may be spliced."""

from collections.abc import Callable, Iterator
from typing import Any

import av

_LONGEST_GAP_SECONDS = 10.0
_LONGEST_STEP_BACK_SECONDS = 0.5


def without_strays(
    packets: "Iterator[av.Packet[Any]]", on_stray: Callable[[], None]
) -> "Iterator[av.Packet[Any]]":
    """A packet that leaps waits for its stream's next. If that one did not leap, it is put back."""
    last: dict[int, int] = {}
    waiting: dict[int, av.Packet[Any]] = {}
    for packet in packets:
        stream, dts = packet.stream_index, packet.dts
        if dts is None or packet.stream.type == "subtitle":
            yield from filter(None, [waiting.pop(stream, None), packet])
            continue
        reach = _LONGEST_GAP_SECONDS / float(packet.time_base)
        if (leaper := waiting.pop(stream, None)) and leaper.dts is not None:
            if 0 <= dts - last[stream] <= reach:
                error = leaper.dts - (last[stream] + dts) // 2
                leaper.dts, leaper.pts = leaper.dts - error, leaper.pts and leaper.pts - error
                on_stray()
            last[stream] = leaper.dts
            yield leaper
        if abs(dts - last.get(stream, dts)) > reach:
            waiting[stream] = packet
        else:
            last[stream] = dts
            yield packet
    yield from waiting.values()


class Clock:
    """Keeps the streams of one file running on, and in step, where timestamps restart.

    The first stream to meet a jump works out the correction. The others take the same one
    when they get there, so the distance between picture and sound survives the splice.
    """

    def __init__(self, *, closes_gaps: bool) -> None:
        self._closes_gaps = closes_gaps
        self._newest_shift = 0.0
        self._shifts: dict[int, float] = {}
        self._ends: dict[int, float] = {}

    def shift(self, stream: int, seconds: float, duration: float) -> float:
        """The seconds to add to the timestamps of a stream's next packet."""
        shift = self._shifts.get(stream, self._newest_shift)
        if stream in self._ends and not self._follows(stream, seconds + shift):
            if not self._follows(stream, seconds + self._newest_shift):
                self._newest_shift = self._resuming_time(stream) - seconds
            shift = self._newest_shift
        self._shifts[stream] = shift
        self._ends[stream] = seconds + shift + duration
        return shift

    def _follows(self, stream: int, seconds: float) -> bool:
        if seconds < self._ends[stream] - _LONGEST_STEP_BACK_SECONDS:
            return False
        # One stream may pause for long while another carries on. That is no jump.
        return not self._closes_gaps or seconds <= max(self._ends.values()) + _LONGEST_GAP_SECONDS

    def _resuming_time(self, stream: int) -> float:
        latest = max(self._ends.values())
        has_paused = latest - self._ends[stream] > 2
        return latest if has_paused else self._ends[stream]
