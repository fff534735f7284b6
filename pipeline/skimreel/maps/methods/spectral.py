"""The spectral residual (Hou and Zhang, 2007): what the log spectrum has beyond its trend."""

import numpy as np
from scipy.ndimage import gaussian_filter, uniform_filter

from skimreel.arrays import Floats, Pixels
from skimreel.scaling import shrunk, stretched


def saliency(picture: Pixels) -> Floats:
    grey = shrunk(picture, 64).mean(axis=2)
    spectrum = np.fft.fft2(grey - grey.mean())
    log_amplitude = np.log(np.abs(spectrum) + 1)
    residual = log_amplitude - uniform_filter(log_amplitude, 3, mode="wrap")
    whitened = np.exp(residual) * spectrum / (np.abs(spectrum) + 1)
    return stretched(gaussian_filter(np.abs(np.fft.ifft2(whitened)) ** 2, 2.5))
