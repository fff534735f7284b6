"""Robust background detection (Zhu et al., 2014).

Background is what shares much of its outline with the picture's border. Contrast with it marks
the foreground, and a least-squares problem makes the two agree across like neighbours.

Beyond the paper, superpixels also differ by their histograms, which holds a texture together,
and contrast counts for more near the middle.
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from skimreel.arrays import Floats, Pixels
from skimreel.maps.regions import Superpixels, distances, gaussian, lab_of, laplacian
from skimreel.maps.scaling import shrunk, stretched

_LONGEST_SIDE = 300
_SUPERPIXELS = 200
_HISTOGRAM_WEIGHT = 20  # in Lab, like the next two
_GEODESIC_SIGMA = 12
_NEIGHBOUR_SIGMA = 10
_CONNECTIVITY_SIGMA = 2
_SPATIAL_SIGMA = 0.4
_CENTRE_SIGMA = 0.25
_FOREGROUND_FROM = 1.5  # times the mean
_BACKGROUND_WEIGHT = 0.3
_LEAST_SMOOTHING = 0.02


def saliency(picture: Pixels) -> Floats:
    lab = lab_of(shrunk(picture, _LONGEST_SIDE))
    return saliency_of(lab, Superpixels.of(lab, _SUPERPIXELS))


def saliency_of(lab: Floats, regions: Superpixels) -> Floats:
    colours = distances(np.c_[regions.means(lab), _HISTOGRAM_WEIGHT * regions.colour_roots(lab)])
    near = regions.neighbours()
    noise = np.where(near, colours, colours.max()).min(axis=1).mean()
    steps = np.where(near, np.maximum(colours - noise, 1e-3), 0)
    belonging = gaussian(dijkstra(steps, directed=False), _GEODESIC_SIGMA)
    connectivity = belonging @ regions.sides().any(axis=0) / np.sqrt(belonging.sum(axis=1))
    background = 1 - gaussian(connectivity, _CONNECTIVITY_SIGMA)

    nearness = gaussian(distances(regions.centres()), _SPATIAL_SIGMA)
    contrast = stretched((colours * nearness) @ background, least_range=1)
    foreground = stretched(contrast * regions.centrality(_CENTRE_SIGMA), least_range=0.01)
    foreground[foreground < _FOREGROUND_FROM * foreground.mean()] = 0

    pull_down = _BACKGROUND_WEIGHT * background + 1e-6
    alike = regions.neighbours(hops=2) * gaussian(colours - noise, _NEIGHBOUR_SIGMA)
    smoothing = laplacian(alike + _LEAST_SMOOTHING * near)
    scores = np.linalg.solve(np.diag(pull_down + foreground) + smoothing, foreground)
    return stretched(scores, least_range=0.05)[regions.labels]
