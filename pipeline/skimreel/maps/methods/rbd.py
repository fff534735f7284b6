"""Robust background detection (Zhu et al., 2014).

Background is what shares much of its outline with the picture's border. Contrast with it marks
the foreground, and a least-squares problem makes the two agree across like neighbours.
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from skimreel.arrays import Floats, Pixels
from skimreel.maps.regions import Superpixels, distances, lab_of, laplacian
from skimreel.maps.scaling import shrunk, stretched

_LONGEST_SIDE = 300
_SUPERPIXELS = 200
_GEODESIC_SIGMA = 7  # in Lab, like the next
_NEIGHBOUR_SIGMA = 14
_CONNECTIVITY_SIGMA = 1.4
_SPATIAL_SIGMA = 0.4
_BACKGROUND_WEIGHT = 2
_LEAST_SMOOTHING = 0.6


def saliency(picture: Pixels) -> Floats:
    lab = lab_of(shrunk(picture, _LONGEST_SIDE))
    return saliency_of(lab, Superpixels.of(lab, _SUPERPIXELS))


def saliency_of(lab: Floats, regions: Superpixels) -> Floats:
    colours, near = distances(regions.means(lab)), regions.neighbours()
    noise = np.where(near, colours, colours.max()).min(axis=1).mean()
    steps = np.where(near, np.maximum(colours - noise, 1e-3), 0)
    belonging = _gaussian(dijkstra(steps, directed=False), _GEODESIC_SIGMA)
    connectivity = belonging @ regions.sides().any(axis=0) / np.sqrt(belonging.sum(axis=1))
    background = 1 - _gaussian(connectivity, _CONNECTIVITY_SIGMA)

    nearness = _gaussian(distances(regions.centres()), _SPATIAL_SIGMA)
    foreground = stretched((colours * nearness) @ background, least_range=1)
    foreground[foreground < foreground.mean()] = 0

    pull_down = _BACKGROUND_WEIGHT * background + 1e-6
    alike = regions.neighbours(hops=2) * _gaussian(colours, _NEIGHBOUR_SIGMA)
    smoothing = laplacian(alike + _LEAST_SMOOTHING * near)
    scores = np.linalg.solve(np.diag(pull_down + foreground) + smoothing, foreground)
    return stretched(scores, least_range=0.05)[regions.labels]


def _gaussian(values: Floats, sigma: float) -> Floats:
    return np.asarray(np.exp(-0.5 * np.square(values / sigma)))
