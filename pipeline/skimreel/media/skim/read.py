"""One pass over a video, which gives small clips and sound on one clock."""

from array import array
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain

import av
import numpy as np

from skimreel.arrays import Flags, Floats
from skimreel.media.demux import Demuxer
from skimreel.media.skim.damage import Losses
from skimreel.media.skim.lanes import Lanes
from skimreel.media.skim.sampling import Clip, Sampler
from skimreel.media.skim.shrinking import Shrinker, Thumbnails
from skimreel.media.sound import Sound, SoundDecoder, SoundFormat, lay_out
from skimreel.media.subtitles import packet_lines
from skimreel.media.video import Video
from skimreel.model import SAMPLE_RATE, ClipFormat
from skimreel.records import Line

_SOUND_BLOCK_SECONDS = 8


@dataclass(frozen=True)
class SoundBlock:
    first_second: int
    samples: Floats  # a row for each second; seconds that are in no block are silent


@dataclass(frozen=True)
class Packets:
    """The coded frames, in the order of the file."""

    seconds: Floats
    sizes: Floats
    is_key: Flags


@dataclass(frozen=True)
class Ending:
    duration: float
    damage: list[str]
    subtitles: list[Line]
    packets: Packets
    is_seekable: bool


Item = Clip | Thumbnails | SoundBlock | Ending


def read(
    video: Video,
    clip_format: ClipFormat,
    middle_sizes: list[tuple[int, int]],
    *,
    fast: bool = False,
) -> Generator[Item, None, None]:
    """Everything that analysis needs, in the order of the file. An Ending comes last."""
    shrinker = partial(Shrinker, video, clip_format, middle_sizes)
    with (
        Demuxer(video, with_subtitles=True) as demuxer,
        Lanes(demuxer, shrinker, fast=fast) as pictures,
    ):
        sampler, blocks, losses = Sampler(video, clip_format), _Blocks(), Losses(video)
        stream, target = demuxer.sound_stream, SoundFormat(SAMPLE_RATE, 1)
        sound = SoundDecoder(stream, video.origin_seconds, target) if stream else None
        lines: list[Line] = []
        coded = array("d")
        for packet in chain(demuxer, [None]):
            if not packet or packet.stream_index == video.stream_index:
                if packet and (seconds := demuxer.packet_seconds(packet)) is not None:
                    coded.extend((seconds, packet.size, packet.is_keyframe))
                    losses.picture.note(seconds, seconds)
                for look in pictures.decode(packet):
                    yield from sampler.add(look)
            elif packet.stream_index == video.subtitle_stream_index:
                with suppress(av.FFmpegError):
                    lines += packet_lines(packet, demuxer.packet_seconds(packet))
            if sound and stream and (not packet or packet.stream_index == stream.index):
                for run in sound.decode(packet):
                    losses.sound.note(run.start_sample / SAMPLE_RATE, run.end_sample / SAMPLE_RATE)
                    yield from blocks.add([run])
        times, sizes, keys = np.frombuffer(coded).reshape(-1, 3).T
        yield from sampler.finish(
            float(times[-16:].max(initial=0)) if fast else 0, losses.sound.reached
        )
        yield from blocks.add([], is_last=True)

        damage = losses.describe(sampler.duration)
        if demuxer.is_damaged:
            damage.append("some of its pictures or timestamps are damaged")
        # Broadcast recordings begin and end in the middle of a packet.
        if sound and sound.failed_packets > 2:
            damage.append("some of its sound is damaged")
        packets, is_seekable = Packets(times, sizes, keys > 0), not demuxer.restater.was_needed
        yield Ending(round(sampler.duration, 6), damage, lines, packets, is_seekable)


class _Blocks:
    """Cuts sound into blocks of whole seconds."""

    def __init__(self) -> None:
        self._sounds: deque[Sound] = deque()
        self._next_second = 0

    def add(self, sounds: list[Sound], *, is_last: bool = False) -> Iterator[SoundBlock]:
        self._sounds.extend(sounds)
        while self._sounds:
            first = max(self._next_second, self._sounds[0].start_sample // SAMPLE_RATE)
            start, count = first * SAMPLE_RATE, _SOUND_BLOCK_SECONDS * SAMPLE_RATE
            if self._sounds[-1].end_sample < start + count and not is_last:
                return
            yield SoundBlock(first, lay_out(self._sounds, start, count, 1).reshape(-1, SAMPLE_RATE))
            self._next_second = first + _SOUND_BLOCK_SECONDS
