"""Frequency-tuned saliency (Achanta et al., 2009): each colour's distance from the mean one."""

import numpy as np
from scipy.ndimage import gaussian_filter

from skimreel.arrays import Floats, Pixels
from skimreel.maps.regions import lab_of
from skimreel.scaling import shrunk, stretched


def saliency(picture: Pixels) -> Floats:
    lab = lab_of(shrunk(picture, 800))
    away = gaussian_filter(lab, (1, 1, 0)) - lab.mean(axis=(0, 1), dtype=float)
    return stretched(np.linalg.norm(away, axis=2), least_range=1)
