"""What footage would add to a reel, given what the reel holds already.

A moment that is covered c times over, by pieces near it in the story or like it in content, is
worth 1 / (1 + c) of its saliency. Those diminishing returns spread the reel over the story.
"""

import numpy as np

from skimreel.arrays import Floats, Integers
from skimreel.records import CURVE_RATE, Analysis
from skimreel.saliency.curves import FILLER_CONCEPTS
from skimreel.saliency.series import smoothed, unit_rows, unpacked
from skimreel.settings import Settings

_RATE = 5
_CONTRAST = 3  # the power of saliency: a little of the best beats much of the middling
_CONTEXT_SECONDS = 12
_FULL_PIECE_SECONDS = 4
_NEARNESS = 2
_REPETITION = 1
_FILLER = 0.03
_SHORTEST_CREDITS_SECONDS = 10
_PREFERRED_BONUS = 3.0
_AVOIDED_WORTH = -3.0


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
        self._reach_seconds = max(0.6 * piece_seconds * open_seconds / reel_seconds, piece_seconds)
        curve = np.array(analysis.curves.fused)
        # A peak inside a lively passage matters more than one that stands alone.
        in_context = (smoothed(curve, 1) + smoothed(curve, _CONTEXT_SECONDS)) / 2
        fused = in_context[:: CURVE_RATE // _RATE] + 1e-3
        self._times = (np.arange(len(fused)) + 0.5) / _RATE
        self._edges = np.arange(len(fused) + 1) / _RATE
        self._typical_count = max(round(reel_seconds * _RATE), 1)
        self._saliency = self._scaled(fused**_CONTRAST)
        self._saliency[self._times >= _story_end(analysis)] *= _FILLER
        self._bias = np.zeros(len(fused))
        for tag in analysis.tags:
            steps = slice(round(tag.start * _RATE), round(tag.end * _RATE))
            if tag.name in settings.avoid:
                self._bias[steps] = _AVOIDED_WORTH
            elif tag.name in settings.prefer:
                self._bias[steps] = np.where(
                    self._bias[steps] < 0, _AVOIDED_WORTH, _PREFERRED_BONUS
                )
            elif tag.name in FILLER_CONCEPTS:
                self._saliency[steps] *= _FILLER
        self._embeddings = unit_rows(unpacked(analysis.embeddings))
        clips = (self._times * analysis.embeddings.rate).astype(int)
        self._clips = np.minimum(clips, len(self._embeddings) - 1)
        self._coverage = np.zeros(len(fused))
        self._add_up()

    def between(self, starts: Integers | int, ends: Integers | int) -> Floats:
        """The worth of spans of frames, in seconds of good footage."""
        first, last = (
            np.interp(np.multiply(f, self._step), self._edges, self._totals) for f in (starts, ends)
        )
        # A long piece starts to repeat itself.
        covers = np.maximum(np.subtract(ends, starts), 1) * self._step / self._piece_seconds / 3
        return np.asarray((last - first) * np.log1p(covers) / covers)

    def take(self, start: int, end: int) -> None:
        first, last = start * self._step, end * self._step
        distance = np.maximum(np.maximum(first - self._times, self._times - last), 0)
        clips = self._clips[min(int(first * _RATE), len(self._clips) - 1) : int(last * _RATE) + 1]
        likeness = (self._embeddings @ unit_rows(self._embeddings[clips].mean(axis=0))).clip(0)
        nearness = 1 / (1 + (distance / self._reach_seconds) ** 4)
        covered = _NEARNESS * nearness + _REPETITION * (likeness**4)[self._clips]
        self._coverage += covered * (last - first) / self._piece_seconds
        self._add_up()

    def _add_up(self) -> None:
        worth = self._scaled(self._saliency / (1 + self._coverage)) + self._bias
        # Short pieces would otherwise be chosen for their cheap cuts, not for what they show.
        worth *= max(_FULL_PIECE_SECONDS / self._piece_seconds, 1)
        self._totals = np.concatenate([[0], np.cumsum(worth) / _RATE])

    def _scaled(self, values: Floats) -> Floats:
        """So that a reel's worth of the best footage averages 1, whatever the video."""
        count = min(self._typical_count, len(values))
        return np.asarray(values / np.partition(values, -count)[-count:].mean())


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
