"""The reel's sound: cut to the sample, and faded at the joins."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack
from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import OutputContainer

from skimreel.arrays import Floats
from skimreel.media.demux import Demuxer
from skimreel.media.reel.pieces import Piece, forward_runs
from skimreel.media.sound import SoundFormat, SoundReader
from skimreel.media.video import AudioTrack

_BITS_PER_CHANNEL = 64_000
_DECLICK_SECONDS = 0.01


def add_sound_stream(
    container: OutputContainer, tracks: list[AudioTrack], *, is_webm: bool
) -> AudioStream:
    keeps_its_rate = not is_webm and all(track.sample_rate == 44100 for track in tracks)
    channels = max(min(track.channels or 2, 2) for track in tracks)
    target = SoundFormat(44100 if keeps_its_rate else 48000, channels)
    stream: AudioStream
    if is_webm:
        stream = container.add_stream("libopus", target.sample_rate)
    else:
        stream = container.add_stream("aac", target.sample_rate, {"aac_coder": "fast"})
    stream.layout = target.layout
    stream.bit_rate = _BITS_PER_CHANNEL * target.channels
    return stream


def sound_packets(
    stream: AudioStream, pieces: list[Piece], fade_seconds: float
) -> "Generator[list[av.Packet[Any]], None, None]":
    target = SoundFormat(stream.sample_rate, stream.channels)
    written = 0
    for samples in _samples(pieces, target, fade_seconds):
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32), "fltp", target.layout)
        frame.sample_rate, frame.time_base = target.sample_rate, Fraction(1, target.sample_rate)
        frame.pts = written
        written += frame.samples
        yield stream.encode(frame)
    yield stream.encode(None)


def _samples(pieces: list[Piece], target: SoundFormat, fade_seconds: float) -> Iterator[Floats]:
    rate = target.sample_rate
    declick = _DECLICK_SECONDS * rate
    fading_out: Floats = np.zeros((target.channels, 0))
    for run in forward_runs(pieces):
        with ExitStack() as stack:
            reader = SoundReader(stack.enter_context(Demuxer(run[0].video)), target)
            if fade_seconds:
                handles = SoundReader(stack.enter_context(Demuxer(run[0].video)), target)
            for piece in run:
                first = round(piece.start * rate)
                # Rounding the reel's own clock, and not each length, keeps errors from adding up.
                count = round(piece.reel_end * rate) - round(piece.reel_start * rate)
                fading_out = fading_out[:, : count // 2]
                fade = fading_out.shape[1]
                runs_on = bool(fade_seconds) and piece is not pieces[-1]
                for done in range(0, count, rate):
                    places = np.arange(done, min(done + rate, count))
                    gain = _ramp(places / max(fade, declick))
                    if not runs_on:
                        gain *= _ramp((count - 1 - places) / declick)
                    samples = reader.read(first + done, len(places)) * gain
                    overlap = places[places < fade]
                    samples[:, : len(overlap)] += fading_out[:, overlap] * _ramp(
                        1 - overlap / max(fade, 1)
                    )
                    yield samples
                if runs_on:
                    fading_out = handles.read(first + count, round(fade_seconds * rate))


def _ramp(progress: Floats) -> Floats:
    """Two of these, crossed, keep the power even."""
    return np.sin(np.pi / 2 * np.minimum(progress, 1))
