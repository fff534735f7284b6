"""What footage would add to a reel, given what the reel holds already.

Worth has two parts, each with diminishing returns. As a highlight, a moment counts for a high
power of its saliency, divided among the pieces that are near it in time or like it in content.
As part of the story, it counts for a low power, but only while no piece is anywhere near it.
"""

from collections.abc import Collection

import numpy as np

from skimreel.arrays import Flags, Floats, Integers, unit_rows
from skimreel.records import CURVE_RATE, Analysis
from skimreel.saliency.series import smoothed, unpacked
from skimreel.saliency.tags import FILLER_CONCEPTS
from skimreel.settings import Settings

_RATE = 5
_CONTEXT_SECONDS = 20
_HIGHLIGHT_POWER = 4
_STORY_POWER = 2
_STORY_WEIGHT = 3
_QUERY_BONUS = 8.0
# In the mean distances between pieces.
_HIGHLIGHT_REACH = 0.6
_STORY_REACH = 1.1
_NEARNESS = 0.15
_REPETITION = 0.7
_FULL_PIECE_SECONDS = 4
_FILLER = 0.03
_WANTED_FILLER = 0.6
_SHORTEST_CREDITS_SECONDS = 10
_PREFERRED_BONUS = 4.0
_AVOIDED_WORTH = -4.0


class Worth:
    def __init__(
        self,
        analysis: Analysis,
        settings: Settings,
        *,
        piece_seconds: float,
        reel_seconds: float,
        open_seconds: float,
    ) -> None:
        self._step = float(analysis.source.cut_step)
        self._piece_seconds = piece_seconds
        self._spacing_seconds = piece_seconds * open_seconds / reel_seconds
        self._typical_count = max(round(reel_seconds * _RATE), 1)
        curve = np.array(analysis.curves.fused)
        # A peak inside a lively passage matters more than one that stands alone.
        in_context = (smoothed(curve, 1) + smoothed(curve, _CONTEXT_SECONDS)) / 2
        saliency = in_context[:: CURVE_RATE // _RATE] + 1e-3
        self._times = (np.arange(len(saliency), dtype=np.float32) + 0.5) / _RATE

        is_filler = self._tagged(analysis, set(FILLER_CONCEPTS) - set(settings.prefer))
        is_filler |= self._times >= _story_end(analysis)
        # Only a query or a user's own labels make so much of a title.
        is_filler &= np.array(analysis.curves.semantic[:: CURVE_RATE // _RATE]) < _WANTED_FILLER
        query = analysis.query
        relevance = np.array(query.relevance[:: CURVE_RATE // _RATE]) if query else 0
        content = np.where(is_filler, _FILLER, 1) * (1 + _QUERY_BONUS * relevance)
        bias = _PREFERRED_BONUS * self._tagged(analysis, settings.prefer) + _QUERY_BONUS * relevance
        bias[self._tagged(analysis, settings.avoid)] = _AVOIDED_WORTH
        as_story = _STORY_WEIGHT * self._scaled(content * saliency**_STORY_POWER)
        self._as_highlight, self._as_story, self._bias = np.array(
            [content * saliency**_HIGHLIGHT_POWER, as_story, bias], np.float32
        )

        embeddings = unpacked(analysis.embeddings)
        # What all of a video has in common says nothing about repetition.
        self._embeddings = unit_rows(embeddings - embeddings.mean(axis=0))
        clips = (self._times * analysis.embeddings.rate).astype(int)
        self._clips = np.minimum(clips, len(self._embeddings) - 1)
        self._coverage, self._untold = np.zeros_like(self._times), np.ones_like(self._times)
        self._add_up()

    def between(self, starts: Integers, ends: Integers) -> Floats:
        """The worth of spans of frames, in seconds of good footage."""
        first, last = self._total_before(starts), self._total_before(ends)
        # A long piece starts to repeat itself.
        covers = np.maximum(ends - starts, 1) * self._step / self._piece_seconds / 3
        return np.asarray((last - first) * np.log1p(covers) / covers)

    def take(self, start: int, end: int) -> None:
        first, last = start * self._step, end * self._step
        distance = np.maximum(np.maximum(first - self._times, self._times - last), 0)
        distance /= self._spacing_seconds
        clips = self._clips[min(int(first * _RATE), len(self._clips) - 1) : int(last * _RATE) + 1]
        likeness = (self._embeddings @ unit_rows(self._embeddings[clips].mean(axis=0))).clip(0)
        covered = _NEARNESS * _nearness(distance / _HIGHLIGHT_REACH)
        covered += _REPETITION * np.square(np.square(likeness))[self._clips]
        self._coverage += covered * (last - first) / self._piece_seconds
        self._untold = np.minimum(self._untold, 1 - _nearness(distance / _STORY_REACH))
        self._add_up()

    def _add_up(self) -> None:
        worth = self._scaled(self._as_highlight / (1 + self._coverage))
        worth += self._as_story * self._untold + self._bias
        # Short pieces would otherwise be chosen for their cheap cuts, not for what they show.
        self._worth = worth * (max(_FULL_PIECE_SECONDS / self._piece_seconds, 1) / _RATE)
        self._totals = np.cumsum(self._worth, dtype=float)

    def _total_before(self, frames: Integers) -> Floats:
        places = np.minimum(frames * (self._step * _RATE), len(self._worth))
        cells = np.minimum(places.astype(int), len(self._worth) - 1)
        return np.asarray(self._totals[cells] - self._worth[cells] * (cells + 1 - places))

    def _scaled(self, values: Floats) -> Floats:
        """So that a reel's worth of the best footage averages 1, whatever the video."""
        count = min(self._typical_count, len(values))
        return np.asarray(values / np.partition(values, -count)[-count:].mean())

    def _tagged(self, analysis: Analysis, names: Collection[str]) -> Flags:
        is_tagged = np.zeros(len(self._times), bool)
        for tag in analysis.tags:
            if tag.name in names:
                is_tagged[round(tag.start * _RATE) : round(tag.end * _RATE)] = True
        return is_tagged


def _nearness(distance: Floats) -> Floats:
    return np.asarray(1 / (1 + np.square(np.square(distance))))


def _story_end(analysis: Analysis) -> float:
    """Where the closing credits begin: titles that fill most of what is left of the video."""
    duration = analysis.source.duration
    end, titled_seconds = duration, 0.0
    for tag in reversed(analysis.tags):
        if tag.name == "titles" and tag.start > 2 / 3 * duration:
            titled_seconds += tag.seconds
            if titled_seconds >= max(0.6 * (duration - tag.start), _SHORTEST_CREDITS_SECONDS):
                end = tag.start
    return end
