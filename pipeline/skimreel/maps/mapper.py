"""One way to call every method, on pictures and on video."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from skimreel import plugins
from skimreel.arrays import Floats, Pixels
from skimreel.extras import needing
from skimreel.maps.networks import Networks
from skimreel.maps.options import METHODS
from skimreel.media.borders import inside_border
from skimreel.media.video import Video
from skimreel.media.windows import read_windows
from skimreel.scaling import fitted_size, resized

_FRAME_SIDE = 400


class Mapper:
    def __init__(self, method: str, networks: Networks) -> None:
        self.networks, self._sees_motion = networks, method == "gaze"
        with needing("maps"):
            self._saliency = plugins.load(METHODS, method).saliency
        if "networks" in inspect.signature(self._saliency).parameters:
            self._saliency = partial(self._saliency, networks=networks)

    def of_picture(self, picture: Pixels) -> Floats:
        """From 0 to 1, at the method's own size, or the picture's if it has a border."""
        return within_border(self._saliency, picture)

    def of_video(self, video: Video, ticks: Iterable[int]) -> Iterator[Floats]:
        """For each of some rising ticks of the networks' `tick_rate`."""
        if self._sees_motion:
            densities = map(self.networks.gaze_in, self.networks.windows(video, ticks))
            return (density / density.max() for density in densities)
        size = fitted_size(video.displayed_size, _FRAME_SIDE)
        windows = read_windows(video, ticks, 1, self.networks.tick_rate, size)
        return (self.of_picture(frames[0]) for frames in windows)


def within_border(saliency: Callable[[Pixels], Floats], picture: Pixels) -> Floats:
    """Bars or a frame would make all that they surround look like an object."""
    inside = inside_border(picture)
    if picture[inside].shape == picture.shape:
        return saliency(picture)
    whole = np.zeros(picture.shape[:2], np.float32)
    whole[inside] = resized(saliency(picture[inside]), whole[inside].shape)
    return whole
