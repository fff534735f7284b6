"""The stretches in which something is reliably seen, heard or spoken."""

import numpy as np

from skimreel.arrays import Floats
from skimreel.model import LabelClass, Manifest
from skimreel.records import CURVE_RATE, Span, Tag
from skimreel.saliency.listening import Heard
from skimreel.saliency.series import moving_mean, runs
from skimreel.saliency.watching import Seen

_AUDIBLE_DB = -55
_SHORTEST_PAUSE_SECONDS = 0.16
_SHORTEST_WORD_SECONDS = 0.12


def find_tags(seen: Seen, heard: Heard | None, manifest: Manifest, duration: float) -> list[Tag]:
    tags = _tags(seen.concepts, manifest.concepts, seen.clip.seconds, duration)
    if heard:
        is_audible = heard.level_db.max(axis=1, keepdims=True) > _AUDIBLE_DB
        tags += _tags(heard.sounds * is_audible, manifest.sounds, 1, duration)
    return sorted(tags, key=lambda tag: tag.start)


def find_speech(heard: Heard | None, duration: float) -> list[Span]:
    if not heard:
        return []
    speaking = moving_mean(heard.speech.ravel(), 3) > 0.4
    for start, end in runs(~speaking)[1:-1]:
        speaking[start:end] = end - start < _SHORTEST_PAUSE_SECONDS * CURVE_RATE
    spans = np.minimum(runs(speaking) / CURVE_RATE, duration).tolist()
    return [
        Span(start=start, end=end) for start, end in spans if end - start >= _SHORTEST_WORD_SECONDS
    ]


def _tags(scores: Floats, classes: list[LabelClass], step: float, duration: float) -> list[Tag]:
    return [
        Tag(
            start=first * step,
            end=min(last * step, duration),
            name=label.name,
            score=round(float(column[first:last].mean()), 3),
            group=label.group or "picture",
        )
        for label, column in zip(classes, scores.T, strict=True)
        if label.threshold is not None
        for first, last in runs(column >= label.threshold).tolist()
        if first * step < duration
    ]
