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


def unit_rows(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def packed(rows: Floats, rate: float) -> Samples:
    data = np.round(np.clip(rows, -1, 1) * 127).astype(np.int8).tobytes()
    return Samples(rate=rate, size=rows.shape[1], data=data)


def unpacked(samples: Samples) -> Floats:
    return np.frombuffer(samples.data, np.int8).reshape(-1, samples.size) / np.float32(127)
