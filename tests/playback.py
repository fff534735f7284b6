"""What a player makes of a file. It shares no code with skimreel."""

from dataclasses import dataclass

import av
import numpy as np

from tests.footage import BIT_WIDTH, BITS, BITS_LEFT, HEIGHT, PATCHES, WIDTH


@dataclass
class Playback:
    size: tuple[int, int]
    times: np.ndarray
    frames: list  # RGB, at the size of the test footage
    sound: np.ndarray | None  # mono, from time zero
    sample_rate: int
    chapters: list
    codecs: list

    @property
    def numbers(self):
        return [frame_number(frame) for frame in self.frames]

    @property
    def flashes(self):
        is_lit = np.array([frame[2:9, 2:9].mean() > 190 for frame in self.frames])
        return self.times[1:][is_lit[1:] & ~is_lit[:-1]]

    @property
    def beeps(self):
        rate = self.sample_rate
        tone = self.sound * np.exp(2j * np.pi * 1000 * np.arange(len(self.sound)) / rate)
        window = np.hanning(rate // 50)
        is_on = np.abs(np.convolve(tone, window / window.sum(), "same")) > 0.0125
        return np.flatnonzero(is_on[1:] & ~is_on[:-1]) / rate

    @property
    def sync_errors(self):
        beeps = self.beeps
        return np.array([np.abs(beeps - flash).min() for flash in self.flashes])


def play(path, *, size=(WIDTH, HEIGHT)):
    times, frames, chunks, rate = [], [], [], 0
    with av.open(f"file:{path}") as container:
        video = container.streams.video[0]
        video.codec_context.options = {
            "err_detect": "explode+bitstream+buffer",
            "flags": "+unaligned",
        }
        for frame in container.decode(video, *container.streams.audio):
            if isinstance(frame, av.VideoFrame):
                assert not frame.is_corrupt
                times.append(frame.time)
                frames.append(
                    frame.to_ndarray(width=size[0], height=size[1], format="rgb24", threads=1)
                )
            else:
                rate = frame.sample_rate
                chunks.append((frame.time, frame.to_ndarray().mean(axis=0)))
        sound = None
        if chunks:
            lead = round((chunks[0][0] - times[0]) * rate)
            sound = np.concatenate([np.zeros(max(lead, 0)), *(c for _, c in chunks)])[
                max(-lead, 0) :
            ]
        codecs = [
            s.codec_context.codec.canonical_name for s in container.streams if s.codec_context
        ]
        return Playback(
            (video.width, video.height),
            np.array(times) - times[0],
            frames,
            sound,
            rate,
            container.chapters(),
            codecs,
        )


def frame_number(pixels):
    code = pixels[2:6, BITS_LEFT : BITS_LEFT + BITS * BIT_WIDTH].mean(axis=(0, 2))
    return int((code.reshape(BITS, -1)[:, 2:-2].mean(axis=1) > 75) @ (1 << np.arange(BITS)))


def colour_error(pixels):
    patches = pixels[-10:-4].astype(float).mean(axis=0).reshape(len(PATCHES), -1, 3)
    return np.abs(patches[:, 10:-10].mean(axis=1) - PATCHES).max()
