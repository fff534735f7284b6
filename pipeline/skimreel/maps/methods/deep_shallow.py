"""Deep and shallow integration, after Zhang et al. (2017).

A deep network's coarse map is fused with RBD's by a shallow network, and then drawn to the
picture's edges by medians over superpixels of four sizes. It is not stretched, so a picture
without an object stays dark.
"""

import numpy as np

from skimreel.arrays import Floats, Pixels
from skimreel.maps.methods import rbd
from skimreel.maps.networks import Networks
from skimreel.maps.regions import Superpixels, lab_of
from skimreel.model import OBJECTS_SIZE
from skimreel.scaling import resized, resized_picture, shrunk

_LONGEST_SIDE = 300
_SUPERPIXELS = (100, 200, 300, 400)
_SURE = (0.05, 0.95)  # the networks learnt from imperfect masks, and never quite say 0 or 1


def saliency(picture: Pixels, networks: Networks) -> Floats:
    return stages(picture, networks)["deep-shallow"]


def stages(picture: Pixels, networks: Networks) -> dict[str, Floats]:
    lab = lab_of(shrunk(picture, _LONGEST_SIDE))
    scales = [Superpixels.of(lab, count) for count in _SUPERPIXELS]
    deep = networks.graph("deep")(pictures=resized_picture(picture, OBJECTS_SIZE)[None])["map"][0]
    crafted = rbd.saliency_of(lab, scales[1])
    fused = networks.graph("shallow")(deep=deep[None], rbd=resized(crafted, deep.shape)[None])
    by_pixel = resized(fused["map"][0], lab.shape)
    medians = [regions.medians(by_pixel)[regions.labels] for regions in scales]
    final = np.interp(np.mean(medians, axis=0), _SURE, (0, 1))
    return {"deep": deep, "rbd": crafted, "shallow": by_pixel, "deep-shallow": final}
