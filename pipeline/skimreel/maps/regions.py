"""Superpixels, their features, and the graph that joins them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from skimage.color import rgb2lab
from skimage.segmentation import slic

from skimreel.arrays import Flags, Floats, Integers, Pixels

_COMPACTNESS = 25
_SLIC_ROUNDS = 6
_SLIC_BLUR = 0.8  # pixels: or texture would fray the superpixels
_TINT_EDGES = (-12, 4, 20)


def lab_of(picture: Pixels) -> Floats:
    return np.asarray(rgb2lab(picture.astype(np.float32) / 255), np.float32)


@dataclass(frozen=True)
class Superpixels:
    labels: Integers  # for each pixel, from 0

    @classmethod
    def of(cls, lab: Floats, count: int) -> "Superpixels":
        # SLIC stretches its input to 0..1, so compactness is given on that scale.
        compactness = _COMPACTNESS / max(float(np.ptp(lab)), 1)
        labels = slic(
            lab, count, compactness, _SLIC_ROUNDS, _SLIC_BLUR, convert2lab=False, start_label=0
        )
        return cls(labels)

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.labels.ravel())

    def means(self, values: Floats | Pixels) -> Floats:
        """Of each channel, by superpixel."""
        channels = values.reshape(self.labels.size, -1).T
        return np.stack([np.bincount(self.labels.ravel(), c) / self.sizes for c in channels], 1)

    def medians(self, values: Floats) -> Floats:
        """Of values from 0 to 1, to the nearest 255th."""
        shares = self.histograms((values * 255 + 0.5).astype(int), 256)
        return np.asarray((shares.cumsum(axis=1) < 0.5).sum(axis=1) / 255)

    def histograms(self, bins: Integers, count: int, weights: Floats | None = None) -> Floats:
        """Each sums to one, unless it has no weight."""
        cells = (self.labels * count + bins).ravel()
        totals = np.bincount(
            cells, None if weights is None else weights.ravel(), len(self.sizes) * count
        )
        totals = totals.reshape(-1, count)
        return np.asarray(totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-9))

    def colour_roots(self, lab: Floats) -> Floats:
        """Square roots of Lab histograms, between which the plain distance is Hellinger's."""
        light, *tints = lab.transpose(2, 0, 1)
        red, yellow = (np.digitize(each, _TINT_EDGES) for each in tints)
        bins = (light / 12.6).astype(int).clip(0, 7) * 16 + red * 4 + yellow
        return np.sqrt(self.histograms(bins, 128))

    def centrality(self, sigma: float) -> Floats:
        return gaussian(np.linalg.norm(self.centres() - 0.5, axis=1), sigma)

    def centres(self) -> Floats:
        """Rows and columns, from 0 to 1."""
        return self.means(np.indices(self.labels.shape).transpose(1, 2, 0) / self.labels.shape)

    def sides(self) -> Flags:
        """For the top, bottom, left and right: which superpixels touch it."""
        labels = self.labels
        edges = labels[0], labels[-1], labels[:, 0], labels[:, -1]
        return np.stack([np.bincount(edge, minlength=len(self.sizes)) > 0 for edge in edges])

    def neighbours(self, *, hops: int = 1) -> Flags:
        """Those on the picture's border all count as neighbours of each other."""
        labels, touch = self.labels, np.zeros((len(self.sizes),) * 2, np.float32)
        touch[labels[1:], labels[:-1]] = touch[labels[:, 1:], labels[:, :-1]] = 1
        on_border = self.sides().any(axis=0)
        near = (np.linalg.matrix_power(touch + touch.T, hops) > 0) | np.outer(on_border, on_border)
        np.fill_diagonal(near, False)
        return np.asarray(near)


def distances(rows: Floats) -> Floats:
    squares = np.square(rows).sum(axis=1)
    return np.asarray(np.sqrt(np.maximum(squares[:, None] + squares - 2 * rows @ rows.T, 0)))


def gaussian(values: Floats, sigma: float) -> Floats:
    return np.asarray(np.exp(-0.5 * np.square(values / sigma)))


def laplacian(affinities: Floats) -> Floats:
    return np.asarray(np.diag(affinities.sum(axis=1)) - affinities)
