"""How much a picture changes from one frame to the next."""

import numpy as np

from skimreel.arrays import Floats, Pixels

_NOISE_LEVELS = 4  # of 255: grain and compression change a pixel by less
_FAINT_CHANGE = 0.3
_VIOLENT_CHANGE = 30


def pixel_changes(frames: Pixels) -> Pixels:
    """Each pixel's change above the noise, between neighbouring frames."""
    before, after = frames[:-1], frames[1:]
    distance = np.maximum(before, after) - np.minimum(before, after)
    strongest = np.maximum(np.maximum(distance[..., 0], distance[..., 1]), distance[..., 2])
    return np.asarray(np.maximum(strongest, _NOISE_LEVELS) - np.uint8(_NOISE_LEVELS))


def motion_level(mean_change: Floats) -> Floats:
    """A mean pixel change on a fixed, logarithmic scale from 0 to 1."""
    level = np.log1p(mean_change / _FAINT_CHANGE) / np.log1p(_VIOLENT_CHANGE / _FAINT_CHANGE)
    return np.asarray(np.minimum(level, 1))
