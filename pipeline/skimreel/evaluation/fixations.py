"""Where viewers looked."""

from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Flags, Floats, Integers

GAZE_BLUR = 0.03  # of a picture's width: about one degree of visual angle


@dataclass(frozen=True)
class Fixations:
    points: Floats  # x and y, from 0 to 1
    viewers: Integers

    def __getitem__(self, chosen: Flags) -> "Fixations":
        return Fixations(self.points[chosen], self.viewers[chosen])

    def inside(self) -> "Fixations":
        return self[np.asarray(((self.points >= 0) & (self.points < 1)).all(axis=1))]


def density(points: Floats, shape: tuple[int, int], aspect: float) -> Floats:
    """A Gaussian for each point, on a grid over a picture whose width / height is `aspect`."""
    across, down = (
        np.exp(-0.5 * np.square(((np.arange(cells) + 0.5) / cells - places[:, None]) / blur))
        for cells, places, blur in (
            (shape[1], points[:, 0], GAZE_BLUR),
            (shape[0], points[:, 1], GAZE_BLUR * aspect),
        )
    )
    return np.asarray(down.T @ across)
