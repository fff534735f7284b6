"""Resizing pictures and maps, and stretching maps to their full range."""

import numpy as np
from PIL import Image

from skimreel.arrays import Floats, Pixels


def fitted_size(size: tuple[int, int], longest_side: int, least_side: int = 2) -> tuple[int, int]:
    width, height = (max(round(side * longest_side / max(size)), least_side) for side in size)
    return width, height


def shrunk(picture: Pixels, longest_side: int) -> Pixels:
    """No side falls under 16 pixels, which filters and superpixels need."""
    size = picture.shape[1], picture.shape[0]
    return resized_picture(picture, fitted_size(size, min(longest_side, max(size)), 16))


def resized_picture(picture: Pixels, size: tuple[int, int]) -> Pixels:
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.BILINEAR))


def resized(values: Floats, shape: tuple[int, ...]) -> Floats:
    image = Image.fromarray(values.astype(np.float32))
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def stretched(values: Floats, *, least_range: float = 1e-6) -> Floats:
    """From 0 to 1. Differences under `least_range` are noise, and are not blown up."""
    return np.asarray((values - values.min()) / max(float(np.ptp(values)), least_range))
