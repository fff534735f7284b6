"""All that was perceived of a video, and the form of a cue that reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from skimreel.arrays import Floats
from skimreel.model import Manifest
from skimreel.records import Line, Span
from skimreel.saliency.listening import SILENCE_DB, Heard
from skimreel.saliency.motion import motion_level
from skimreel.saliency.series import curve_length, moving_mean, on_curve
from skimreel.saliency.watching import Seen

_QUIETEST_REFERENCE_DB = -50  # so that hiss is not the measure of all things


@dataclass(frozen=True)
class Evidence:
    """The properties are curves that several cues share."""

    seen: Seen
    heard: Heard | None
    lines: list[Line]
    shots: list[Span]
    dissolves: list[float]
    manifest: Manifest

    @property
    def length(self) -> int:
        return curve_length(self.shots[-1].end)

    @property
    def sound(self) -> Heard:
        """For audio cues, which run only if there is any."""
        assert self.heard
        return self.heard

    @property
    def level_db(self) -> Floats:
        return self.sound.level_db.ravel()[: self.length]

    @cached_property
    def above_usual_db(self) -> Floats:
        sustained_db = 10 * np.log10(moving_mean(10 ** (self.level_db / 10), 9) + 1e-12)
        is_heard = self.level_db > SILENCE_DB
        usual_db = np.median(sustained_db[is_heard]) if is_heard.any() else 0
        return np.asarray(sustained_db - max(usual_db, _QUIETEST_REFERENCE_DB))

    @cached_property
    def motion(self) -> Floats:
        rate, change = self.seen.clip.frame_rate, self.seen.change.ravel().copy()
        cuts = np.ceil(np.array([shot.start for shot in self.shots[1:]]) * rate - 0.02).astype(int)
        cuts = cuts[(cuts > 0) & (cuts < len(change) - 1)]
        change[cuts] = np.minimum(change[cuts - 1], change[cuts + 1])
        # A change lies between its frame and the one before.
        level = motion_level(moving_mean(np.append(change[1:], change[-1]), 3))
        return on_curve(level, rate, self.length)


@dataclass(frozen=True)
class Cue:
    """A layer is the weighted mean of the cues that add, which the others scale down or lift."""

    layer: Literal["audio", "visual", "semantic"]
    curve: Callable[[Evidence], Floats]  # from 0 to 1, on a scale that is the same for every video
    weight: float
    role: Literal["adds", "scales", "lifts"] = "adds"
