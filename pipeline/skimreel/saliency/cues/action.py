"""The 3D pathway's estimate of how much the subjects move, without the camera's motion."""

import numpy as np

from skimreel.arrays import Floats
from skimreel.saliency.evidence import Cue, Evidence
from skimreel.saliency.series import on_curve


def _action(evidence: Evidence) -> Floats:
    if (action := evidence.seen.action) is None:
        return evidence.motion
    rate = action.shape[1] / evidence.seen.clip.seconds
    return np.asarray(np.minimum(on_curve(action.ravel(), rate, evidence.length), evidence.motion))


CUE = Cue("visual", _action, 0.6)
