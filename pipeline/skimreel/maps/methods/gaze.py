"""Where people would look, by the model's gaze network."""

from skimreel.arrays import Floats, Pixels
from skimreel.maps.networks import Networks


def saliency(picture: Pixels, networks: Networks) -> Floats:
    density = networks.gaze_at(picture)
    return density / density.max()
