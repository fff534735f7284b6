"""Itti, Koch and Niebur (1998): centre against surround, in intensity, colour and orientation."""

import numpy as np
from scipy.ndimage import convolve, gaussian_filter, maximum_filter
from skimage.filters import gabor_kernel

from skimreel.arrays import Floats, Pixels
from skimreel.scaling import resized, resized_picture, stretched

_WIDTH = 320  # level 1 of the paper's pyramid, whose level 0 is 640 wide
_SCALES = [(centre, centre + gap) for centre in (2, 3, 4) for gap in (3, 4)]
_MAP_LEVEL = 4


def saliency(picture: Pixels) -> Floats:
    height = int(np.clip(_WIDTH * picture.shape[0] / picture.shape[1], 64, 1024))
    colours = resized_picture(picture, (_WIDTH, height)).astype(np.float32) / 255
    intensity = colours.mean(axis=2)
    # Hue cannot be seen in the dark.
    is_lit = intensity > intensity.max() / 10
    red, green, blue = colours.transpose(2, 0, 1) * is_lit / np.maximum(intensity, 1e-6)
    red_green = (red - (green + blue) / 2).clip(0) - (green - (red + blue) / 2).clip(0)
    blue_yellow = (blue - (red + green) / 2).clip(0) - (np.minimum(red, green) - blue).clip(0)

    levels = _pyramid(intensity)
    orientations = []
    for angle in np.arange(4) * np.pi / 4:
        kernel = gabor_kernel(0.25, angle, n_stds=2)
        kernel -= kernel.mean()
        edges = {n: np.abs(convolve(level, kernel)) for n, level in levels.items()}
        orientations.append(_normalised(_conspicuity(edges)))
    hues = _conspicuity(_pyramid(red_green)) + _conspicuity(_pyramid(blue_yellow))
    channels = _conspicuity(levels), hues, np.sum(orientations, axis=0)
    return stretched(gaussian_filter(np.sum([_normalised(each) for each in channels], axis=0), 1))


def _pyramid(channel: Floats) -> dict[int, Floats]:
    levels = {}
    for number in range(2, 9):
        levels[number] = channel = gaussian_filter(channel, 1)[::2, ::2]
    return levels


def _conspicuity(levels: dict[int, Floats]) -> Floats:
    contrasts = (np.abs(levels[c] - resized(levels[s], levels[c].shape)) for c, s in _SCALES)
    shape = levels[_MAP_LEVEL].shape
    return np.asarray(np.sum([resized(_normalised(each), shape) for each in contrasts], axis=0))


def _normalised(feature: Floats) -> Floats:
    """Promotes a map with one strong peak over one with many."""
    feature = stretched(feature, least_range=1e-2)
    peaks = feature[(feature == maximum_filter(feature, 5)) & (feature > 0.1) & (feature < 1)]
    return np.asarray(feature * (1 - (peaks.mean() if len(peaks) else 0)) ** 2)
