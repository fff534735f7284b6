"""Short runs of evenly spaced frames, around chosen moments."""

from collections.abc import Iterable, Iterator

import numpy as np

from skimreel.arrays import Pixels
from skimreel.media.convert import AVERAGING, Converter
from skimreel.media.demux import Demuxer
from skimreel.media.pictures import PictureReader
from skimreel.media.video import TIMESTAMP_TOLERANCE_SECONDS, Video


def read_windows(
    video: Video, ticks: Iterable[int], frames: int, rate: float, size: tuple[int, int]
) -> Iterator[Pixels]:
    """Frame `frames // 2` of each is the one at tick / rate seconds. The ticks must not fall."""
    converter = Converter(video, size, scaler=AVERAGING)
    with Demuxer(video) as demuxer:
        reader = PictureReader(demuxer, draft=True)
        known: dict[int, Pixels] = {}
        for middle in ticks:
            wanted = [max(middle + place - frames // 2, 0) for place in range(frames)]
            for tick in wanted:
                if tick not in known:
                    picture = reader.at(tick / rate + TIMESTAMP_TOLERANCE_SECONDS)
                    known[tick] = converter.pixels(picture.frame)
            known = {tick: known[tick] for tick in wanted}
            yield np.stack([known[tick] for tick in wanted])
