"""Choosing the pictures that stand for a video."""

import numpy as np

from skimreel.arrays import Flags, Floats, unit_rows
from skimreel.records import CURVE_RATE, Analysis, Keyframe, Span
from skimreel.saliency.series import unpacked

_CLEAR_OF_CUTS_SECONDS = 0.25
_DUPLICATE_LIKENESS = 0.97
_SHARPNESS_WEIGHT = 2.5  # salient moments move, and so are often blurred


def choose_keyframes(analysis: Analysis, count: int | None = None) -> list[Keyframe]:
    """One for each event, or a number of them: the best events first, then the most varied."""
    chooser = _Chooser(analysis)
    for event in sorted(analysis.events, key=lambda event: -event.score)[:count]:
        chooser.take_from(event, event.score)
    while len(chooser.chosen) < (count or 1) and chooser.take_unlike_the_rest():
        pass
    return sorted(chooser.chosen, key=lambda keyframe: keyframe.time)


class _Chooser:
    """Chooses among the frames that analysis sampled."""

    def __init__(self, analysis: Analysis) -> None:
        self.chosen: list[Keyframe] = []
        duration, rate = analysis.source.duration, analysis.sharpness.rate
        self._sharpness = unpacked(analysis.sharpness)[: max(int(duration * rate), 1), 0]
        self._times = np.arange(len(self._sharpness)) / rate
        fused = np.array(analysis.curves.fused)
        self._saliency = np.interp(self._times * CURVE_RATE, np.arange(len(fused)), fused)
        self._embeddings = unit_rows(unpacked(analysis.embeddings))
        clips = (self._times * analysis.embeddings.rate).astype(int)
        self._clips = np.minimum(clips, len(self._embeddings) - 1)
        self._likeness_to_chosen = np.zeros(len(self._embeddings))
        self._seconds_from_chosen = np.full(len(self._times), duration)

        cuts = np.array([0, *(shot.end for shot in analysis.shots)])
        shots = np.searchsorted(cuts, self._times, side="right").clip(1, len(cuts) - 1)
        clearance = np.minimum(self._times - cuts[shots - 1], cuts[shots] - self._times)
        self._is_clear: Flags = clearance >= _CLEAR_OF_CUTS_SECONDS

    def take_from(self, span: Span, score: float) -> None:
        first, last = np.searchsorted(self._times, [span.start, span.end])
        if first == last:
            return
        inside = slice(first, last)
        embeddings = self._embeddings[self._clips[inside]]
        typicality = embeddings @ unit_rows(embeddings.mean(axis=0))
        is_duplicate = self._likeness_to_chosen[self._clips[inside]] > _DUPLICATE_LIKENESS
        centrality = 1 - np.linspace(-1, 1, last - first) ** 2
        merit = self._merit(inside) + typicality + 0.2 * centrality - is_duplicate
        self._take(first + int(merit.argmax()), score)

    def take_unlike_the_rest(self) -> bool:
        spread = self._seconds_from_chosen / max(self._seconds_from_chosen.max(), 1e-9)
        merit = self._merit(slice(None)) - self._likeness_to_chosen[self._clips] + 3 * spread
        best = int(np.where(spread > 0, merit, -np.inf).argmax())
        if spread[best]:
            self._take(best, round(float(self._saliency[best]), 3))
        return bool(spread[best])

    def _merit(self, frames: slice) -> Floats:
        sharpness, saliency = (
            values[frames] / max(values[frames].max(), 1e-9)
            for values in (self._sharpness, self._saliency)
        )
        return np.asarray(_SHARPNESS_WEIGHT * sharpness + saliency + self._is_clear[frames])

    def _take(self, index: int, score: float) -> None:
        time = float(self._times[index])
        self.chosen.append(Keyframe(time=time, score=score))
        likeness = self._embeddings @ self._embeddings[self._clips[index]]
        self._likeness_to_chosen = np.maximum(self._likeness_to_chosen, likeness)
        self._seconds_from_chosen = np.minimum(self._seconds_from_chosen, abs(self._times - time))
