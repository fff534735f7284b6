"""What the user's options ask of a selection, in frames of one video."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from skimreel.arrays import Flags
from skimreel.errors import UsageError
from skimreel.records import Span
from skimreel.settings import Settings
from skimreel.times import clock, first_frame_from

_DEFAULT_SHARE = 0.2
_LONGEST_DEFAULT_SECONDS = 300
_KEPT_WHOLE_SECONDS = 5.1  # five, and the frame or two that encoders add


@dataclass(frozen=True)
class Request:
    is_open: Flags  # for each frame: it may be in the reel
    is_kept: Flags  # it must be
    budget: int
    tolerance: int
    shortest: int
    longest: int


def make_request(settings: Settings, name: str, duration: float, step: Fraction) -> Request:
    frames = max(round(duration / step), 1)

    def flags(spans: tuple[Span, ...]) -> Flags:
        marked = np.zeros(frames, bool)
        for span in spans:
            marked[first_frame_from(span.start, step) : first_frame_from(span.end, step)] = True
        return marked

    for span in (*settings.keep, *filter(None, [settings.range])):
        if span.start >= duration:
            start, end = (clock(time, decimals=2) for time in (span.start, duration))
            raise UsageError(f"{name}: {start} is past its end, at {end}")
    considered = flags((settings.range,)) if settings.range else np.ones(frames, bool)
    is_kept = flags(settings.keep)
    is_open = considered & ~flags(settings.drop) | is_kept
    open_seconds, kept_seconds = (float(int(f.sum()) * step) for f in (is_open, is_kept))
    if not open_seconds:
        raise UsageError(f"{name}: the range and the dropped spans leave nothing of it")

    considered_seconds = float(int(considered.sum()) * step)
    if settings.length:
        seconds = settings.length.seconds_of(considered_seconds)
        is_too_long = seconds > open_seconds + _tolerance_seconds(seconds)
        if is_too_long and not settings.length.is_percent and duration > _KEPT_WHOLE_SECONDS:
            raise UsageError(
                f"{name}: a reel of {clock(seconds)} is longer than the"
                f" {clock(open_seconds)} to choose from"
            )
        if seconds < kept_seconds - _tolerance_seconds(seconds):
            raise UsageError(
                f"{name}: a reel of {clock(seconds)} cannot hold the {clock(kept_seconds)} to keep"
            )
    else:
        seconds = min(_DEFAULT_SHARE * considered_seconds, _LONGEST_DEFAULT_SECONDS)
        seconds = max(seconds, settings.shortest_piece)
    if considered_seconds <= _KEPT_WHOLE_SECONDS and not settings.length:
        seconds = open_seconds

    budget = max(int(min(seconds, open_seconds) / step + 1e-6), 1)
    shortest = min(max(int(np.ceil(settings.shortest_piece / step - 1e-6)), 1), budget)
    longest = int(settings.longest_piece / step + 1e-6) if settings.longest_piece else frames
    tolerance = int(_tolerance_seconds(seconds) / step) - 1
    return Request(is_open, is_kept, budget, max(tolerance, 0), shortest, max(longest, shortest))


def _tolerance_seconds(length: float) -> float:
    return max(0.02 * length, 1)
