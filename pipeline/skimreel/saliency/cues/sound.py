"""The audio network's saliency."""

import numpy as np

from skimreel.arrays import Floats
from skimreel.saliency.evidence import Cue, Evidence
from skimreel.saliency.series import on_curve

_AUDIBLE_DB = (-25, -5)  # about the usual level: the network hears every second at full volume


def _sound(evidence: Evidence) -> Floats:
    audibility = np.interp(evidence.above_usual_db, _AUDIBLE_DB, (0, 1))
    return np.asarray(audibility * on_curve(evidence.sound.saliency[:, 0], 1, evidence.length))


CUE = Cue("audio", _sound, 1)
