"""Subtitles that say what the others do not."""

import numpy as np

from skimreel.arrays import Floats
from skimreel.saliency.dialogue import distinctiveness
from skimreel.saliency.evidence import Cue, Evidence
from skimreel.saliency.series import curve_slice, smoothed


def _dialogue(evidence: Evidence) -> Floats:
    curve = np.zeros(evidence.length)
    for line, score in zip(evidence.lines, distinctiveness(evidence.lines), strict=True):
        curve[curve_slice(line)] = np.maximum(curve[curve_slice(line)], score)
    return smoothed(curve, 0.5)


CUE = Cue("semantic", _dialogue, 0.5, "lifts")
