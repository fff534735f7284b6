"""How a reel's pictures are to look."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from skimreel.arrays import Pixels
from skimreel.media.convert import SHARED_COLOUR, converted_colour
from skimreel.media.video import Colour, Video

Retouch = Callable[[list[Pixels], float], list[Pixels]]
"""Crops or paints the 4:2:0 planes of the picture that the source shows at a time."""


@dataclass(frozen=True)
class Rendering:
    size: tuple[int, int] | None = None  # before `height` scales it; None: the video's own
    height: int | None = None
    quality: int | None = None
    fade_seconds: float = 0
    retouch: Retouch | None = None
    frame_rate: Fraction | None = None  # given for a montage, which fits videos to one format
    may_copy: bool = True
    may_use_gpu: bool = False

    @property
    def keeps_the_picture(self) -> bool:
        changes = self.size, self.height, self.quality, self.fade_seconds, self.retouch
        return self.may_copy and not any(changes)

    def size_for(self, video: Video) -> tuple[int, int]:
        size = self.size or video.displayed_size
        scale = self.height / size[1] if self.height else 1
        # 4:2:0 holds even sizes only.
        width, height = (max(round(side * scale) // 2 * 2, 2) for side in size)
        return width, height

    def colour_for(self, video: Video) -> Colour:
        if self.frame_rate:
            return SHARED_COLOUR
        return converted_colour(video, is_resized=bool(self.size or self.height))
