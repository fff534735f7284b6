"""The level above the soundtrack's usual one, and above its surroundings."""

import numpy as np

from skimreel.arrays import Floats
from skimreel.saliency.evidence import Cue, Evidence
from skimreel.saliency.series import smoothed

_RANGE_DB = (-10, 15)
_SURROUNDINGS_SECONDS = 20


def _loudness(evidence: Evidence) -> Floats:
    above_usual = evidence.above_usual_db
    # The ear adapts: a bang in a quiet scene draws more attention than a long, loud tune.
    surroundings = smoothed(np.maximum(above_usual, _RANGE_DB[0]), _SURROUNDINGS_SECONDS)
    return np.interp(above_usual - surroundings / 2, _RANGE_DB, (0, 1))


CUE = Cue("audio", _loudness, 2)
