"""Make videos from real footage and sound, with events at known times, in the `spans` layout.

    python tools/splice_events.py OUT --footage VIDEO... --beds SOUND... --effects SOUND...

In OUT/heard, an effect plays over the bed, and the picture gives nothing away. In OUT/seen, frozen
footage runs for a while, and the sound gives nothing away. Both have decoys: the camera pans over
the frozen picture, and the bed swells.
"""

import argparse
from pathlib import Path

import av
import numpy as np
from PIL import Image

from skimreel.media.probe import probe, scan_length
from skimreel.media.sound import read_recording
from skimreel.media.stills import read_stills

SECONDS, EVENT_SECONDS, FRAME_RATE, SAMPLE_RATE = 48, 3, 16, 16000
SIZE, MARGIN = (320, 180), 80
EFFECT_DB, SWELL_DB = (-3, 9), 6  # above the bed


def within(starts, times):
    return ((times[:, None] >= starts) & (times[:, None] < starts + EVENT_SECONDS)).any(axis=1)


def pictures(path, events, decoys, rng):
    video, times = probe(path), np.arange(SECONDS * FRAME_RATE) / FRAME_RATE
    first = rng.uniform(0, max(scan_length(video) - len(events) * EVENT_SECONDS, 0))
    shown = first + np.cumsum(within(events, times)) / FRAME_RATE
    panned = np.cumsum(within(decoys, times)) / (EVENT_SECONDS * FRAME_RATE)
    lefts = MARGIN * np.abs((panned + 1) % 2 - 1)
    stills = read_stills(video, shown, (SIZE[0] + MARGIN, SIZE[1]))
    for still, left in zip(stills, lefts, strict=True):
        yield Image.fromarray(still).resize(SIZE, box=(left, 0, left + SIZE[0], SIZE[1]))


def soundtrack(bed, effects, events, decoys, rng):
    count, length = SECONDS * SAMPLE_RATE, EVENT_SECONDS * SAMPLE_RATE
    sound = np.resize(np.roll(bed, -rng.integers(max(len(bed) - count, 1))), count)
    sound *= 0.03 / sound.std()
    for start in (decoys * SAMPLE_RATE).astype(int):
        sound[start : start + length] *= 10 ** (SWELL_DB * np.hanning(length) ** 0.5 / 20)
    for start in (events * SAMPLE_RATE).astype(int):
        effect = np.resize(np.trim_zeros(read_recording(rng.choice(effects), SAMPLE_RATE)), length)
        sound[start : start + length] += (
            effect * 0.03 / effect.std() * 10 ** (rng.uniform(*EFFECT_DB) / 20)
        )
    return sound.clip(-1, 1)


def write(path, frames, sound):
    with av.open(path, "w") as container:
        picture = container.add_stream("libx264", FRAME_RATE, {"preset": "veryfast", "crf": "20"})
        picture.width, picture.height = SIZE
        audio = container.add_stream("aac", SAMPLE_RATE, layout="mono")
        samples = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
        samples.sample_rate, samples.pts = SAMPLE_RATE, 0
        container.mux(audio.encode(samples) + audio.encode(None))
        for frame in frames:
            container.mux(picture.encode(av.VideoFrame.from_image(frame)))
        container.mux(picture.encode(None))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    for name in ("footage", "beds", "effects"):
        parser.add_argument(f"--{name}", nargs="+", type=Path, required=True)
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    beds = [read_recording(path, SAMPLE_RATE) for path in arguments.beds]
    for kind in ("heard", "seen"):
        (arguments.out / kind).mkdir(parents=True)
        for number, footage in enumerate(arguments.footage):
            slots = rng.permutation(8)[:4] * 6 + rng.uniform(0.5, 2.5, 4).round(1)
            events, decoys, none = np.sort(slots[:2]), slots[2:], np.zeros(0)
            seen, heard = (events, none) if kind == "seen" else (none, events)
            path = arguments.out / kind / f"{number:02}.mp4"
            sound = soundtrack(beds[number % len(beds)], arguments.effects, heard, decoys, rng)
            write(path, pictures(footage, seen, decoys, rng), sound)
            rows = [f"{start:g},{start + EVENT_SECONDS:g}\n" for start in events]
            Path(f"{path}.csv").write_text("".join(["start,end\n", *rows]))


if __name__ == "__main__":
    main()
