"""What a crop must know of each stretch of video: its gaze, its bars, and how it begins."""

import math
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from skimreel.arrays import Floats, Pixels, correlation
from skimreel.maps.borders import bar_shares, lit_shares
from skimreel.maps.networks import Networks
from skimreel.media.video import Video
from skimreel.progress import Progress
from skimreel.records import Span
from skimreel.threads import in_background

SAMPLES_PER_SECOND = 4

_LEAST_UNBROKEN_CORRELATION = 0.5
_UNBROKEN_SHARE = 0.85


class Watched(NamedTuple):
    """One stretch of one shot. Each pair is for the columns, then the rows."""

    span: Span
    times: Floats
    profiles: tuple[Floats, ...]
    lit: tuple[Floats, ...]
    bars: Floats
    goes_on: bool


def watch(
    video: Video, spans: list[Span], networks: Networks, progress: Progress
) -> Iterator[Watched]:
    rate = networks.tick_rate
    stride = max(int(rate / SAMPLES_PER_SECOND), 1)
    ticks = []
    for span in spans:
        first, last = (math.ceil(seconds * rate - 0.01) for seconds in (span.start, span.end))
        ticks.append(range(first, max(last, first + 1), stride))
    total, done = sum(span.seconds for span in spans), 0.0
    windows = (window for window in networks.windows(video, chain(*ticks)))
    with in_background(windows, ahead=8) as read:
        for span, own in zip(spans, ticks, strict=True):
            opening, samples = list(islice(read, min(len(own), 2))), []
            for window in chain(opening, islice(read, len(own) - len(opening))):
                gaze = networks.gaze_in(window)
                samples.append((gaze.sum(0), gaze.sum(1), *lit_shares(window[len(window) // 2])))
            across, down, *lit = map(np.array, zip(*samples, strict=True))
            usually_lit = tuple(each.mean(0) for each in lit)
            bars = np.array(list(map(bar_shares, usually_lit)))
            goes_on = _goes_on(opening, bars)
            yield Watched(span, np.array(own) / rate, (across, down), usually_lit, bars, goes_on)
            done += span.seconds
            progress("Reframing", done, total)


def _goes_on(opening: list[Pixels], bars: Floats) -> bool:
    """Whether the picture changes about as little into a span's first window as in its second."""
    frames, height, width, _ = opening[0].shape
    pair = np.s_[
        frames // 2 - 1 : frames // 2 + 1, between(bars[1], height), between(bars[0], width), 1
    ]
    across, *after = (correlation(*window[pair].astype(np.float32)) for window in opening)
    return across > max(_LEAST_UNBROKEN_CORRELATION, _UNBROKEN_SHARE * min([1, *after]))


def between(bars: Floats, cells: int) -> slice:
    return slice(round(bars[0] * cells), cells - round(bars[1] * cells))
