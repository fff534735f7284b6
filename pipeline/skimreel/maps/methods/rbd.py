"""Robust background detection (Zhu et al., 2014).

Background is what shares much of its outline with the picture's border. Contrast with it marks
the foreground, and a least-squares problem makes the two agree across like neighbours.

The comments mark where this goes beyond the paper.
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from skimreel.arrays import Floats, Pixels
from skimreel.maps.regions import Superpixels, distances, gaussian, lab_of, laplacian
from skimreel.scaling import shrunk, stretched

_LONGEST_SIDE = 300
_SUPERPIXELS = 200
_COLOUR_HISTOGRAM_WEIGHT = 25  # in Lab, like the next two
_SLOPE_HISTOGRAM_WEIGHT = 45
_LIKENESS_SIGMA = 12
_SIDE_WEIGHTS = (1, 0.3, 1, 1)  # people and things often stand on the lower edge
_CONNECTIVITY_SIGMA = 2
_SPATIAL_SIGMA = 0.5
_CENTRE_SIGMA = 0.3
_FOREGROUND_FROM = 1.5  # times the mean
_BACKGROUND_WEIGHT = 0.5
_LEAST_SMOOTHING = 0.02
_ROUNDS = 3


def saliency(picture: Pixels) -> Floats:
    lab = lab_of(shrunk(picture, _LONGEST_SIDE))
    return saliency_of(lab, Superpixels.of(lab, _SUPERPIXELS))


def saliency_of(lab: Floats, regions: Superpixels) -> Floats:
    apart, near = distances(_looks(lab, regions)), regions.neighbours()
    noise = np.where(near, apart, apart.max()).min(axis=1).mean()
    geodesic = dijkstra(np.where(near, np.maximum(apart - noise, 1e-3), 0), directed=False)
    background = _background(geodesic, regions)

    # With the geodesic distance, a shade of the background counts for less than a thing on it.
    nearness = gaussian(distances(regions.centres()), _SPATIAL_SIGMA)
    contrast = stretched((np.sqrt(apart * geodesic) * nearness) @ background, least_range=1)
    contrast *= regions.centrality(_CENTRE_SIGMA)  # photographs favour the middle

    alike = gaussian(apart - noise, _LIKENESS_SIGMA)
    costs = laplacian(regions.neighbours(hops=2) * alike + _LEAST_SMOOTHING * near)
    costs += np.diag(_BACKGROUND_WEIGHT * background + 1e-6)
    scores = _optimised(contrast, costs)
    # Contrast then counts only as far as it looks like the object that was found.
    for _ in range(_ROUNDS - 1):
        inside, outside = (alike @ side / (side.sum() + 1e-9) for side in (scores, 1 - scores))
        scores = _optimised(contrast * inside / (inside + outside), costs)
    return scores[regions.labels]


def _looks(lab: Floats, regions: Superpixels) -> Floats:
    """Histograms hold a texture together, and tell a sharp subject from a blur of its colour."""
    octaves = np.log2(1 + np.hypot(*np.gradient(lab[..., 0]))).astype(int).clip(0, 5)
    return np.column_stack(
        [
            regions.means(lab),
            _COLOUR_HISTOGRAM_WEIGHT * regions.colour_roots(lab),
            _SLOPE_HISTOGRAM_WEIGHT * np.sqrt(regions.histograms(octaves, 6)),
        ]
    )


def _background(geodesic: Floats, regions: Superpixels) -> Floats:
    belonging = gaussian(geodesic, _LIKENESS_SIGMA)
    on_border = (regions.sides().T * _SIDE_WEIGHTS).max(axis=1)
    connectivity = belonging @ on_border / np.sqrt(belonging.sum(axis=1))
    return 1 - gaussian(connectivity, _CONNECTIVITY_SIGMA)


def _optimised(contrast: Floats, costs: Floats) -> Floats:
    foreground = stretched(contrast, least_range=0.01)
    foreground[foreground < _FOREGROUND_FROM * foreground.mean()] = 0
    return stretched(np.linalg.solve(costs + np.diag(foreground), foreground), least_range=0.05)
