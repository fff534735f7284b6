"""What it costs to start or end a piece at each frame, in seconds of good footage."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from skimreel.arrays import Floats
from skimreel.records import CURVE_RATE, Analysis

# Each of the first three outweighs all that follow it.
_IN_SUBTITLE = 64.0
_IN_SPEECH = 16.0
FLASH = 6.0
_IN_SHORT_PAUSE = 1.0
_IN_SHOT = 0.25
_IN_ACTION = 0.3
_IN_EVENT = 0.2
_COPYING_BONUS = 0.15

FLASH_SECONDS = 0.7  # less than this of a neighbouring shot is seen as a flash
_SENTENCE_PAUSE_SECONDS = 0.6
_BREATH_SECONDS = 0.15


@dataclass(frozen=True)
class CutCosts:
    """Indexed by the frame that a cut comes before; the last entry is the video's end."""

    start: Floats
    end: Floats


def cut_costs(analysis: Analysis, frames: int) -> CutCosts:
    step = float(analysis.source.cut_step)
    times = np.arange(frames + 1) * step
    sensory = analysis.curves.sensory
    cost = _IN_SHOT + _IN_ACTION * np.interp(times * CURVE_RATE, np.arange(len(sensory)), sensory)

    def inside(start: float, end: float) -> slice:
        return slice(max(int(start / step + 1e-6) + 1, 0), int(np.ceil(end / step - 1e-6)))

    for event in analysis.events:
        cost[inside(event.start, event.end)] += _IN_EVENT
    cuts = np.unique([0, frames, *(min(round(s.start / step), frames) for s in analysis.shots)])
    cost[cuts] = 0

    for speech in analysis.speech:
        cost[inside(speech.start, speech.end)] += _IN_SPEECH
        cost[inside(speech.start - _BREATH_SECONDS, speech.end + _BREATH_SECONDS)] += _IN_SHOT
    for before, after in pairwise(analysis.speech):
        shortness = max(1 - (after.start - before.end) / _SENTENCE_PAUSE_SECONDS, 0)
        cost[inside(before.end - step, after.start + step)] += _IN_SHORT_PAUSE * shortness
    for line in analysis.subtitles:
        # Lines often follow without a gap, at times that fall between frames.
        cost[inside(line.start + step / 2, line.end - step / 2)] += _IN_SUBTITLE
    cost[[0, -1]] = 0

    start, end = cost.copy(), cost
    entry_points = np.round(np.array(analysis.entry_points) / step).astype(int).clip(0, frames)
    start[entry_points] = np.maximum(start[entry_points] - _COPYING_BONUS, 0)
    reach = round(FLASH_SECONDS / step)
    for cut in cuts[1:-1]:
        start[max(cut - reach, 0) : cut] += FLASH
        end[cut + 1 : cut + 1 + reach] += FLASH
    return CutCosts(start, end)
