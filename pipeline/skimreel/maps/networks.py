"""Running a model's spatial networks."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Floats, Pixels, correlation
from skimreel.graph import Graph, graph_of
from skimreel.media.video import Video
from skimreel.media.windows import read_windows
from skimreel.model import GraphName, Model
from skimreel.scaling import resized_picture
from skimreel.settings import Device

_STRIDE = 32
_MOST_ASPECT = 4
_SAME_SHOT_CORRELATION = 0.35


@dataclass(frozen=True)
class Networks:
    model: Model
    device: Device = "cpu"

    def graph(self, name: GraphName) -> Graph:
        return graph_of(self.model, name, self.device)

    @property
    def tick_rate(self) -> float:
        return self.model.manifest.gaze.frame_rate

    def gaze_at(self, picture: Pixels) -> Floats:
        """A density, which sums to one."""
        frame = resized_picture(picture, self._size(picture.shape[1] / picture.shape[0]))
        return self.gaze_in(frame[None].repeat(self.model.manifest.gaze.frames, axis=0))

    def gaze_in(self, window: Pixels) -> Floats:
        frames = _within_one_shot(window)[None]
        return np.asarray(self.graph("gaze")(frames=frames)["gaze"][0])

    def windows(self, video: Video, ticks: Iterable[int]) -> Iterator[Pixels]:
        """What `gaze_in` needs to see, for each of some rising ticks of `tick_rate`."""
        frames = self.model.manifest.gaze.frames
        return read_windows(video, ticks, frames, self.tick_rate, self._size(video.aspect))

    def _size(self, aspect: float) -> tuple[int, int]:
        gaze = self.model.manifest.gaze
        if not gaze.keeps_shape:
            return gaze.size
        stretch = math.sqrt(np.clip(aspect, 1 / _MOST_ASPECT, _MOST_ASPECT))
        cells = math.sqrt(math.prod(gaze.size)) / _STRIDE
        return _STRIDE * round(cells * stretch), _STRIDE * round(cells / stretch)


def _within_one_shot(window: Pixels) -> Pixels:
    """Frames beyond a cut give way to the last one on this side of it."""
    greens, middle = window[:, ::4, ::4, 1].astype(np.float32), len(window) // 2
    places = np.arange(len(window))
    for place in range(1, len(window)):
        if correlation(greens[place - 1], greens[place]) < _SAME_SHOT_CORRELATION:
            places = np.maximum(places, place) if place <= middle else np.minimum(places, place - 1)
    return window[places]
