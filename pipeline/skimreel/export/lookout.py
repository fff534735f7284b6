"""What a crop must know of each stretch of video: where it is looked at, and where it is lit."""

import math
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from skimreel.arrays import Floats
from skimreel.maps.networks import Networks
from skimreel.media.borders import lit_shares
from skimreel.media.video import Video
from skimreel.progress import Progress
from skimreel.records import Span
from skimreel.threads import in_background

SAMPLES_PER_SECOND = 4


class Watched(NamedTuple):
    """One stretch of one shot. Each pair is for the columns, then the rows."""

    span: Span
    times: Floats
    profiles: tuple[Floats, ...]
    lit: tuple[Floats, ...]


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
            samples = []
            for window in islice(read, len(own)):
                gaze = networks.gaze_in(window)
                samples.append((gaze.sum(0), gaze.sum(1), *lit_shares(window[len(window) // 2])))
            across, down, *lit = map(np.array, zip(*samples, strict=True))
            usually_lit = tuple(each.mean(0) for each in lit)
            yield Watched(span, np.array(own) / rate, (across, down), usually_lit)
            done += span.seconds
            progress("Reframing", done, total)
