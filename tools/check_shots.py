"""Splice real footage at known points, and score the shots found, beside PySceneDetect's.

    python tools/check_shots.py FOOTAGE... [--scenedetect COMMAND] [--seed N]

Each piece of footage must be one unbroken shot of at least 4 s. Joins are cuts, fades through
black and dissolves. A third of the cuts go to another view of the same footage, and a fifth of
the shots hold a flash. A cut counts only on its exact frame, a gradual join anywhere within it.
"""

import argparse
import csv
import subprocess
import tempfile
from itertools import islice
from pathlib import Path

import av
import numpy as np
from PIL import Image

import skimreel

SIZE, RATE, JOINS = (480, 270), 25, 200


def load(path):
    with av.open(str(path)) as container:
        skip = max(round(container.streams.video[0].average_rate / RATE), 1)
        frames = islice(container.decode(video=0), 0, 150 * skip, skip)
        return [frame.to_image(width=640, height=360, threads=1) for frame in frames]


def shot(footage, rng):
    length = rng.integers(60, 100)
    start = rng.integers(0, max(len(footage) - length, 1))
    zoom = rng.uniform(0.45, 1)
    left, top = rng.random(2) * (1 - zoom) * (640, 360)
    box = left, top, left + 640 * zoom, top + 360 * zoom
    frames = [
        each.resize(SIZE, Image.Resampling.BILINEAR, box) for each in footage[start:][:length]
    ]
    frames = np.array(frames, np.float32)
    if rng.random() < 0.2:
        frames[len(frames) // 2 :][: rng.integers(1, 4)] += rng.uniform(80, 200)
    return frames


def splice(path, sources, rng):
    """Returns the first and last frame at which each boundary may be reported."""
    boundaries, written, source = [], 0, 0
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "libx264", RATE, {"preset": "veryfast"}, width=SIZE[0], height=SIZE[1]
        )
        current = shot(sources[source], rng)
        for join in [*rng.choice(["cut", "fade", "dissolve"], JOINS, p=[0.76, 0.12, 0.12]), "end"]:
            if join != "cut" or rng.random() > 1 / 3:
                source = (source + rng.integers(1, len(sources))) % len(sources)
            following, span = shot(sources[source], rng), rng.integers(8, 22)
            ramp = np.linspace(0, 1, span, dtype=np.float32)[:, None, None, None]
            end = written + len(current)
            if join == "fade":
                current[-span:] *= 1 - ramp
                following[:span] *= ramp
            elif join == "dissolve":
                current[-span:] += ramp * (following[:span] - current[-span:])
                following = following[span:]
            reach = {"cut": (0, 0), "fade": (span, span), "dissolve": (span, 0)}.get(join)
            boundaries += [(end - reach[0], end + reach[1])] if reach else []
            for pixels in current.clip(0, 255).astype(np.uint8):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            written, current = end, following
        container.mux(stream.encode(None))
    return boundaries


def score(name, found, boundaries):
    hits = [any(first <= frame <= last for frame in found) for first, last in boundaries]
    cuts = [hit for hit, (first, last) in zip(hits, boundaries, strict=True) if first == last]
    print(
        f"{name:24} F1 {2 * sum(hits) / (len(found) + len(hits)):.3f}"
        f"  precision {sum(hits) / len(found):.3f}  cuts {sum(cuts)}/{len(cuts)}"
        f"  gradual {sum(hits) - sum(cuts)}/{len(hits) - len(cuts)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", nargs="+", type=Path)
    parser.add_argument("--scenedetect")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "spliced.mp4")
        sources = [load(path) for path in arguments.footage]
        boundaries = splice(video, sources, np.random.default_rng(arguments.seed))
        shots = skimreel.analyze(video).shots[1:]
        score("skimreel", [round(each.start * RATE) for each in shots], boundaries)
        for detector in ("detect-adaptive", "detect-content") if arguments.scenedetect else ():
            listing = ["list-scenes", "--skip-cuts", "--filename", "scenes.csv"]
            subprocess.run(
                [arguments.scenedetect, "-q", "-i", video, "-o", folder, detector, *listing],
                check=True,
            )
            with Path(folder, "scenes.csv").open() as file:
                starts = [int(row["Start Frame"]) - 1 for row in csv.DictReader(file)]
            score(detector, starts[1:], boundaries)


if __name__ == "__main__":
    main()
