"""Decoding sound onto the clock of the pictures."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream

from skimreel.arrays import Floats
from skimreel.media.container import open_container
from skimreel.media.demux import Demuxer

# Containers round timestamps, so packets are appended until they stray further than this.
_MOST_STRAY_SECONDS = 0.03
_RUN_UP_SECONDS = 0.5


@dataclass(frozen=True)
class SoundFormat:
    sample_rate: int
    channels: int

    @property
    def layout(self) -> str:
        return "mono" if self.channels == 1 else "stereo"


@dataclass(frozen=True)
class Sound:
    start_sample: int
    samples: Floats  # channels x samples

    @property
    def end_sample(self) -> int:
        return self.start_sample + int(self.samples.shape[1])


class _Run:
    """Frames of one format that follow each other without a gap."""

    def __init__(self, first: AudioFrame, seconds: float, target: SoundFormat) -> None:
        self.kind = _kind(first)
        self.end_seconds = seconds
        self._next_sample = round(seconds * target.sample_rate)
        self._fifo = av.AudioFifo()
        self._resampler = av.AudioResampler("fltp", target.layout, target.sample_rate)

    def add(self, frame: AudioFrame) -> list[Sound]:
        frame.pts = None
        self._fifo.write(frame)
        self.end_seconds += frame.samples / frame.sample_rate
        # Converting a second at a time costs far less than converting each packet.
        return self._convert([self._fifo.read()]) if self._fifo.samples > frame.sample_rate else []

    def finish(self) -> list[Sound]:
        rest = self._fifo.read()
        return self._convert([rest, None] if rest else [None])

    def _convert(self, frames: Iterable[AudioFrame | None]) -> list[Sound]:
        sounds = []
        for frame in frames:
            for converted in self._resampler.resample(frame):
                samples = np.clip(np.nan_to_num(converted.to_ndarray()), -1, 1, dtype=np.float32)
                sounds.append(Sound(self._next_sample, samples))
                self._next_sample += converted.samples
        return sounds


def _kind(frame: AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


class SoundDecoder:
    """Turns packets into sound of one format, placed by their timestamps."""

    def __init__(self, stream: AudioStream, origin_seconds: float, target: SoundFormat) -> None:
        self.failed_packets = 0
        self._codec = stream.codec_context
        self._tick = float(stream.time_base or 0)
        self._origin_seconds = origin_seconds
        self._target = target
        self._run: _Run | None = None

    def decode(self, packet: "av.Packet[Any] | None") -> list[Sound]:
        """The sound that a packet completes; None ends the stream."""
        sounds: list[Sound] = []
        try:
            for frame in self._codec.decode(packet):
                sounds += self._place(frame)
            if packet is None:
                sounds += self.end_run()
        except (av.FFmpegError, OSError, ValueError):
            self.failed_packets += 1
        return sounds

    def _place(self, frame: AudioFrame) -> list[Sound]:
        run = self._run
        if frame.pts is not None:
            seconds = frame.pts * self._tick - self._origin_seconds
        else:
            seconds = run.end_seconds if run else 0
        if (
            run
            and run.kind == _kind(frame)
            and abs(seconds - run.end_seconds) < _MOST_STRAY_SECONDS
        ):
            return run.add(frame)
        sounds = self.end_run()
        self._run = _Run(frame, seconds, self._target)
        return sounds + self._run.add(frame)

    def end_run(self) -> list[Sound]:
        """Give what is held back. The next packet is placed by its own timestamp."""
        run, self._run = self._run, None
        return run.finish() if run else []


def lay_out(sounds: deque[Sound], start_sample: int, count: int, channels: int) -> Floats:
    """A stretch of the sounds, silent where there is none. Sounds that are used up are removed."""
    stretch = np.zeros((channels, count), np.float32)
    end_sample = start_sample + count
    for sound in sounds:
        first, last = max(sound.start_sample, start_sample), min(sound.end_sample, end_sample)
        if first < last:
            piece = sound.samples[:, first - sound.start_sample : last - sound.start_sample]
            stretch[:, first - start_sample : last - start_sample] = piece
    while sounds and sounds[0].end_sample <= end_sample:
        sounds.popleft()
    return stretch


class SoundReader:
    """Gives stretches of the soundtrack, asked for in order, and decodes little besides."""

    def __init__(self, demuxer: Demuxer, target: SoundFormat) -> None:
        self._demuxer = demuxer
        self._target = target
        self._sounds: deque[Sound] = deque()
        self._wanted_from = -float("inf")
        self._supply = self._decode(demuxer.sound_stream) if demuxer.sound_stream else iter(())

    def read(self, start_sample: int, count: int) -> Floats:
        # A decoder needs a run-up before its output is right.
        self._wanted_from = start_sample / self._target.sample_rate - _RUN_UP_SECONDS
        self._demuxer.seek_towards(self._wanted_from - _RUN_UP_SECONDS)
        while not self._sounds or self._sounds[-1].end_sample < start_sample + count:
            if not (sound := next(self._supply, None)):
                break
            self._sounds.append(sound)
        return lay_out(self._sounds, start_sample, count, self._target.channels)

    def _decode(self, stream: AudioStream) -> Iterator[Sound]:
        decoder = SoundDecoder(stream, self._demuxer.video.origin_seconds, self._target)
        for packet in self._demuxer:
            if packet.stream_index != stream.index:
                continue
            seconds = self._demuxer.packet_seconds(packet)
            length = float((packet.duration or 0) * packet.time_base)
            if seconds is None or seconds + length >= self._wanted_from:
                yield from decoder.decode(packet)
            else:
                yield from decoder.end_run()
        yield from decoder.decode(None)


def read_recording(path: Path, sample_rate: int) -> Floats:
    """All of a short sound file, in mono."""
    with open_container(path) as container:
        stream = container.streams.audio[0]
        decoder = SoundDecoder(stream, 0, SoundFormat(sample_rate, 1))
        packets = [packet for packet in container.demux(stream) if packet.size]
        sounds = [sound for packet in [*packets, None] for sound in decoder.decode(packet)]
    return np.concatenate([np.zeros(0, np.float32), *(sound.samples[0] for sound in sounds)])
