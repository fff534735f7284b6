"""Analyses of films that do not exist."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from skimreel.records import Curves, Samples, Span, Tag


def span(start, end):
    return Span(start=start, end=end)


def invented(template, seconds, *, seed=0, rate="25", peaks=(), tags=(), talks=False):
    rng = np.random.default_rng(seed)
    times = np.arange(seconds * 25) / 25
    curve = np.interp(times, np.arange(seconds), rng.uniform(0.25, 0.35, seconds))
    for start, end, level in peaks:
        curve[(start <= times) & (times < end)] = level
    values = curve.round(3).tolist()
    period = float(1 / Fraction(rate))
    cuts = np.unique(np.round(np.cumsum(rng.uniform(1, 9, seconds)) / period)) * period
    bounds = [0, *cuts[(cuts > 0) & (cuts < seconds - 1)].tolist(), seconds]
    turns = np.cumsum(rng.uniform((1, 0.3), (5, 2), (seconds, 2))).reshape(-1, 2).tolist()
    looks = rng.integers(-30, 30, (seconds // 2 + 1, 64), np.int8)
    return template.model_copy(
        update={
            "source": template.source.model_copy(update={"duration": seconds, "frame_rate": rate}),
            "curves": Curves(
                audio=values, visual=values, sensory=values, semantic=values, fused=values
            ),
            "shots": [span(*pair) for pair in pairwise(bounds)],
            "speech": [span(*turn) for turn in turns if talks and turn[1] < seconds],
            "tags": [
                Tag(start=a, end=b, name=name, score=1, group="picture") for name, a, b in tags
            ],
            "events": [],
            "entry_points": [],
            "embeddings": Samples(rate=0.5, size=64, data=looks.tobytes()),
        }
    )
