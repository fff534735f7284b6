"""Small operations on values over time."""

import math
from array import array

import numpy as np

from skimreel.arrays import Flags, Floats, Integers
from skimreel.records import CURVE_RATE, Samples, Span


class Rows:
    """A growing table, packed so that hours of video cost no more than their numbers."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._values = array("f")

    def extend(self, rows: Floats) -> None:
        self._values.frombytes(rows.astype(np.float32).tobytes())

    def all(self) -> Floats:
        return np.frombuffer(self._values, np.float32).reshape(-1, self._width)


def curve_length(duration: float) -> int:
    return max(math.ceil(duration * CURVE_RATE - 1e-3), 1)


def on_curve(values: Floats, rate: float, length: int) -> Floats:
    """Values that each stand for 1 / rate seconds, interpolated to the curves' rate."""
    positions = (np.arange(length) + 0.5) * rate / CURVE_RATE - 0.5
    return np.interp(positions, np.arange(len(values)), values)


def held_within_shots(by_clip: Floats, clip_seconds: float, shots: list[Span]) -> Floats:
    """A curve from values that describe each clip's middle frame, and do not cross a cut."""
    length = curve_length(shots[-1].end)
    curve = on_curve(by_clip, 1 / clip_seconds, length)
    middles = (np.arange(len(by_clip)) + 0.5) * clip_seconds
    for shot in shots:
        first, last = np.searchsorted(middles, [shot.start, shot.end])
        if first < last:
            steps = np.arange(
                round(shot.start * CURVE_RATE), min(round(shot.end * CURVE_RATE), length)
            )
            curve[steps] = np.interp(steps / CURVE_RATE, middles[first:last], by_clip[first:last])
    return curve


def centrality(length: int) -> Floats:
    """1 in the middle, and 0 at both ends."""
    return np.asarray(1 - (2 * (np.arange(length) + 0.5) / length - 1) ** 2)


def as_scores(curve: Floats) -> list[float]:
    thousandths = np.round(np.nan_to_num(curve).clip(0, 1) * 1000).astype(int)
    # Sharing the 1001 possible objects takes a quarter of the memory.
    scores: list[float] = (np.arange(1001) / 1000).astype(object)[thousandths].tolist()
    return scores


def curve_slice(span: Span) -> slice:
    first = round(span.start * CURVE_RATE)
    return slice(first, max(round(span.end * CURVE_RATE), first + 1))


def moving_mean(values: Floats, width: int) -> Floats:
    """The mean of a centred window, which is cut short at the ends."""
    totals = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, 0, float)])
    places = np.arange(len(values))
    first, last = (
        np.maximum(places - width // 2, 0),
        np.minimum(places + width // 2 + 1, len(values)),
    )
    return np.asarray(((totals[last] - totals[first]).T / (last - first)).T)


def smoothed(curve: Floats, seconds: float) -> Floats:
    width = round(seconds * CURVE_RATE / 2)
    return moving_mean(moving_mean(curve, width), width)


def runs(flags: Flags) -> Integers:
    """The start and the end of each stretch of true values, in two columns."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def packed(rows: Floats, rate: float) -> Samples:
    data = np.round(np.clip(rows, -1, 1) * 127).astype(np.int8).tobytes()
    return Samples(rate=rate, size=rows.shape[1], data=data)


def unpacked(samples: Samples) -> Floats:
    return np.frombuffer(samples.data, np.int8).reshape(-1, samples.size) / np.float32(127)
