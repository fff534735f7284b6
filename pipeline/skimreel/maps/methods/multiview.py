"""Multi-view graph optimisation, after Xiao et al. (2019).

Each view of the superpixels gives a graph with Laplacian L_v. For seeds y, the saliency s and
the views' weights w, which sum to one, are solved for in turn to minimise

    sum_v w_v^beta s' L_v s + mu |s - y|^2   for s,   and   sum_v c_v w_v^beta s' L_v s   for w

A fixed cost c_v holds back the views whose links often cross an outline. The seeds are first each
side of the border, and then what is central and unlike all four.
"""

from collections.abc import Collection

import numpy as np
from skimage.feature import local_binary_pattern

from skimreel.arrays import Flags, Floats, Pixels
from skimreel.maps.regions import Superpixels, distances, lab_of, laplacian
from skimreel.scaling import shrunk, stretched

VIEW_COSTS = {"rgb": 8, "lab": 1.5, "lab-histogram": 1, "lbp": 2, "hog": 4}

_LONGEST_SIDE = 300
_SUPERPIXELS = 200
_SIGMA_SQUARED = 0.1
_BETA = 4
_NEAREST = 4  # the likest superpixels in a view are linked too, among those within three hops
_FAR = 3  # times the mean distance of linked superpixels: the unit in which sigma is given
_FIT = 0.01  # mu, as a share of the mean degree
_ROUNDS = 3
_CENTRE_SIGMA = 0.3
_SEEDS_FROM = 1.3  # times the mean


def saliency(picture: Pixels, *, views: Collection[str] = VIEW_COSTS) -> Floats:
    picture = shrunk(picture, _LONGEST_SIDE)
    lab = lab_of(picture)
    regions = Superpixels.of(lab, _SUPERPIXELS)
    near, in_reach = regions.neighbours(hops=2), regions.neighbours(hops=3)
    features = _features(picture, lab, regions)
    graphs = np.stack([_graph(features[view], near, in_reach) for view in views])
    costs = np.array([VIEW_COSTS[view] for view in views], float)
    unlike = 1 - np.apply_along_axis(stretched, 0, _ranked(graphs, costs, regions.sides().T))
    foreground = unlike.prod(axis=1) * regions.centrality(_CENTRE_SIGMA)
    scores = _ranked(graphs, costs, (foreground > _SEEDS_FROM * foreground.mean())[:, None])[:, 0]
    return stretched(scores)[regions.labels] * (np.ptp(features["lab"], axis=0).max() > 2)


def _features(picture: Pixels, lab: Floats, regions: Superpixels) -> dict[str, Floats]:
    light = lab[..., 0]
    patterns = local_binary_pattern(light.astype(np.uint8), 8, 1, "nri_uniform").astype(int)
    down, across = np.gradient(light)
    directions = (np.arctan2(down, across) % np.pi / np.pi * 8).astype(int) % 8
    return {
        "rgb": regions.means(picture),
        "lab": regions.means(lab),
        "lab-histogram": regions.colour_roots(lab),
        "lbp": np.sqrt(regions.histograms(patterns, 59)),
        "hog": np.sqrt(regions.histograms(directions, 8, np.hypot(down, across))),
    }


def _graph(features: Floats, near: Flags, in_reach: Flags) -> Floats:
    apart = distances(features)
    ranks = np.where(in_reach, apart, np.inf).argsort(axis=1).argsort(axis=1)
    links = near | ((ranks < _NEAREST) | (ranks.T < _NEAREST)) & in_reach
    affinities = links * np.exp(-apart / (_FAR * apart[links].mean() + 1e-9) / _SIGMA_SQUARED)
    return laplacian(affinities / max(affinities.sum(axis=1).mean(), 1e-9))


def _ranked(graphs: Floats, costs: Floats, seeds: Flags) -> Floats:
    """For each column of seeds, how strongly each superpixel belongs with them."""
    roughness = np.ones(len(graphs))
    for _ in range(_ROUNDS):
        weights = np.maximum(costs * roughness, 1e-12) ** (1 / (1 - _BETA))
        mixed = np.tensordot(weights**_BETA / (weights**_BETA).sum(), graphs, 1)
        scores = np.linalg.solve(mixed + _FIT * np.eye(len(mixed)), _FIT * seeds)
        roughness = (graphs @ scores * scores).sum(axis=(1, 2))
    return np.asarray(scores)
