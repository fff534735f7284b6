"""Single pictures of a video."""

from collections.abc import Iterable, Iterator

from skimreel.arrays import Pixels
from skimreel.media.convert import Converter, progressive
from skimreel.media.demux import Demuxer
from skimreel.media.pictures import PictureReader
from skimreel.media.video import TIMESTAMP_TOLERANCE_SECONDS, Video


def read_stills(video: Video, times: Iterable[float], size: tuple[int, int]) -> Iterator[Pixels]:
    """The upright RGB picture on screen at each time. The times must not fall."""
    converter = Converter(video, size)
    with Demuxer(video) as demuxer:
        reader = PictureReader(demuxer)
        for seconds in times:
            yield converter.pixels(
                progressive(reader.at(seconds + TIMESTAMP_TOLERANCE_SECONDS).frame)
            )
