"""The stretches in which something is reliably seen, heard or spoken."""

from typing import Literal

import numpy as np

from skimreel.arrays import Floats
from skimreel.model import LabelClass, Manifest
from skimreel.records import CURVE_RATE, Span, Tag
from skimreel.saliency.listening import Heard
from skimreel.saliency.series import moving_mean, runs
from skimreel.saliency.watching import Seen
from skimreel.xclip import prompts

FILLER_CONCEPTS = ("titles", "blank")

_AUDIBLE_DB = -55
_SHOWN_BESIDE_OTHERS = ("speech", "music", *FILLER_CONCEPTS)
_SHORTEST_PAUSE_SECONDS = 0.16
_SHORTEST_WORD_SECONDS = 0.12


def find_tags(seen: Seen, heard: Heard | None, manifest: Manifest, duration: float) -> list[Tag]:
    tags = []
    if seen.concepts is not None:
        concepts = _confirmed(seen.concepts, seen.meaning, manifest.concepts)
        concepts = strongest_only(concepts, [each.name for each in manifest.concepts])
        tags += _tags(concepts, manifest.concepts, seen.clip.seconds, duration, "picture")
    if heard:
        tags += sound_tags(heard, manifest, duration)
    return sorted(tags, key=lambda tag: tag.start)


def sound_tags(heard: Heard, manifest: Manifest, duration: float) -> list[Tag]:
    is_audible = heard.level_db.max(axis=1, keepdims=True) > _AUDIBLE_DB
    scores = strongest_only(heard.sounds * is_audible, [each.name for each in manifest.sounds])
    return _tags(scores, manifest.sounds, 1, duration, "sound")


def strongest_only(scores: Floats, names: list[str]) -> Floats:
    """Two labels at once are mostly one thing under two names, of which one is wrong."""
    is_rival = ~np.isin(names, _SHOWN_BESIDE_OTHERS)
    strongest = (scores * is_rival).max(axis=1, keepdims=True)
    return np.where(is_rival & (scores < strongest), 0, scores)


def _confirmed(scores: Floats, meaning: Floats | None, classes: list[LabelClass]) -> Floats:
    """X-CLIP has an equal say, except on titles and blanks, which the network knows better."""
    if meaning is None:
        return scores
    votes = prompts.concepts(meaning)
    scores = scores.copy()
    for place, name in enumerate(each.name for each in classes):
        if name in votes and name not in FILLER_CONCEPTS:
            scores[:, place] = np.sqrt(scores[:, place] * votes[name])
    return scores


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


def _tags(
    scores: Floats,
    classes: list[LabelClass],
    step: float,
    duration: float,
    group: Literal["picture", "sound"],
) -> list[Tag]:
    return [
        Tag(
            start=first * step,
            end=min(last * step, duration),
            name=label.name,
            score=round(float(column[first:last].mean()), 3),
            group=label.group or group,
        )
        for label, column in zip(classes, scores.T, strict=True)
        if label.threshold is not None
        for first, last in runs(column >= label.threshold).tolist()
        if first * step < duration
    ]
